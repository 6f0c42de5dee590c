#pragma once

// How an entry uses its arguments, read from its simplified IR. Inference builds on it.

#include "run/layout.h"

#include <deque>
#include <optional>

namespace slanglens::run {

/// An index or a size: a dimension, an integer argument, a thread index, a loop counter. Those that the code compares,
/// or uses one for the other, fall into one class and get one length.
using Symbol = uint32_t;

constexpr uint32_t waveSize = 32;

struct SymbolClass {
    /// It holds a size, an argument, a thread index or loaded data, so its length is free to be chosen.
    bool isAnchored = false;
    /// From indices that are constants.
    uint64_t atLeast = 1;
    /// From arrays that it indexes and from [MaxIters].
    uint64_t atMost = UINT64_MAX;
    /// The constant that it is compared with, or 0.
    uint64_t hint = 0;
};

/// `scale` times some sizes and integer arguments.
struct Product {
    std::vector<Symbol> factors;
    double scale = 1;
};

/// An argument or a part of one. The elements of an array share one; a DiffTensorView has none for its two halves.
struct Input {
    ir::TypeId type;
    std::vector<Input*> members;

    bool isUsed = false;
    bool isRead = false;
    bool isWritten = false;
    bool isAccumulated = false;
    /// Every index is a constant or a global thread index.
    bool isOnePerThread = true;
    /// The most dimensions that the code indexes, and the most whose size it asks.
    uint32_t rank = 0;
    uint32_t askedRank = 0;
    std::array<Symbol, ir::maxTensorRank> dimensions{};

    /// For an integer, or the integers in a tensor.
    Symbol value = 0;
    bool isIndex = false;
    /// The first positive constant that it is tested for, as a mode is.
    std::optional<int64_t> comparedWith;
};

struct AxisUsage {
    Symbol thread = 0;
    Symbol block = 0;
    /// block index * block size + thread index
    Symbol global = 0;
    bool usesThread = false;
    bool usesBlock = false;
    bool usesGlobal = false;
    /// The block size, where the code has it as a constant.
    uint32_t fixedBlock = 0;
    /// What the global index is compared with.
    std::optional<Product> bound;
};

struct Usage {
    /// One for each of argumentsOf().
    std::vector<Input*> arguments;
    std::array<AxisUsage, 3> axes;
    bool usesWaves = false;
    /// It finds its warp or its lane from the thread index along x, so that a block needs whole warps there.
    bool countsWarpsAlongX = false;
    /// The length of the longest shared array with a computed index, or 0.
    uint32_t sharedLength = 0;

    Symbol representative(Symbol symbol) const;
    const SymbolClass& classOf(Symbol symbol) const { return classes[representative(symbol)]; }

    std::deque<Input> inputs;
    std::vector<Symbol> parents;
    std::vector<SymbolClass> classes;
};

Usage analyzeUsage(const ir::Module& module, uint32_t entry);

} // namespace slanglens::run
