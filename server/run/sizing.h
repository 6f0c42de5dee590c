#pragma once

// Chooses the length of each class of indices, and from those the grid and the block.

#include "base/map.h"
#include "run/usage.h"

namespace slanglens::run {

class Sizing {
public:
    /// `usualLength` is for a class that nothing else decides.
    Sizing(const Usage& usage, uint64_t usualLength) : usage_(usage), usualLength_(usualLength) {}

    /// A size or an integer that the user gave. Call it before all else.
    void give(Symbol symbol, uint64_t length);
    /// Fills in whichever is missing. Call it before length(), since the threads decide the lengths that they index.
    void chooseGeometry(std::optional<ir::Dim3>& grid, std::optional<ir::Dim3>& block, uint32_t maxThreads);
    uint64_t length(Symbol symbol);

private:
    std::optional<uint64_t> decided(Symbol symbol) const;
    void decide(Symbol symbol, uint64_t length);
    std::optional<uint64_t> givenExtent(const AxisUsage& axis);
    uint64_t extent(const AxisUsage& axis);
    ir::Dim3 chooseBlock(const std::optional<ir::Dim3>& grid, uint32_t maxThreads);
    uint64_t blockAlong(const AxisUsage& axis, uint32_t blocks, uint64_t share, uint64_t largest);
    uint64_t gridAlong(const AxisUsage& axis, uint32_t blockSize);

    const Usage& usage_;
    uint64_t usualLength_;
    Map<Symbol, uint64_t> given_;
    /// By representative.
    Map<Symbol, uint64_t> lengths_;
};

} // namespace slanglens::run
