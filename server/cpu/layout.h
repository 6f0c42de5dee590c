#pragma once

#include "cpu/program.h"

namespace slanglens::cpu {

/// One scalar of a value, and where it lies in the value's memory.
struct Leaf {
    uint32_t offset = 0;
    Scalar scalar = Scalar::U32;
};

/// The leaves of a tensor and of a buffer. The data comes first in both.
constexpr uint32_t firstStrideLeaf = 1;
constexpr uint32_t firstSizeLeaf = firstStrideLeaf + ir::maxTensorRank;
constexpr uint32_t rankLeaf = firstSizeLeaf + ir::maxTensorRank;
constexpr uint32_t countLeaf = 1;

/// A pointer is a U64 and a string a U32.
Scalar scalarOf(const ir::Module& module, ir::TypeId type);
uint64_t registerCount(const ir::Module& module, ir::TypeId type);
/// How many leaves come before the member's.
uint32_t firstLeafOf(const ir::Module& module, ir::TypeId aggregate, uint32_t member);
std::vector<Leaf> leavesOf(const ir::Module& module, ir::TypeId type);

/// The bits of the scalar at `at`, zero-extended.
uint64_t loadBits(const std::byte* at, Scalar scalar);

} // namespace slanglens::cpu
