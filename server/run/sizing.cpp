#include "run/sizing.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace slanglens::run {
namespace {

constexpr uint64_t maxBlockThreads = 1024;

uint64_t divideRoundingUp(uint64_t count, uint64_t each) { return (count + each - 1) / each; }

/// The side of a square or cube of at most `threads`, as a power of two.
uint64_t sideOf(uint64_t threads, uint64_t axes) {
    return uint64_t{1} << (std::bit_width(std::max<uint64_t>(threads, 1)) - 1) / std::max<uint64_t>(axes, 1);
}

} // namespace

void Sizing::give(Symbol symbol, uint64_t length) {
    given_[symbol] = length;
    uint64_t& shared = lengths_[usage_.representative(symbol)];
    shared = std::max(shared, length);
}

std::optional<uint64_t> Sizing::decided(Symbol symbol) const {
    const auto found = lengths_.find(usage_.representative(symbol));
    return found == lengths_.end() ? std::nullopt : std::optional(found->second);
}

void Sizing::decide(Symbol symbol, uint64_t length) { lengths_.emplace(usage_.representative(symbol), length); }

uint64_t Sizing::length(Symbol symbol) {
    if (const auto given = given_.find(symbol); given != given_.end())
        return given->second;
    const SymbolClass& found = usage_.classOf(symbol);
    const uint64_t wanted = found.hint != 0 ? found.hint : found.isAnchored ? usualLength_ : 1;
    decide(symbol, std::max(std::min(wanted, found.atMost), found.atLeast));
    return *decided(symbol);
}

/// The number of threads along the axis, if what is already decided says.
std::optional<uint64_t> Sizing::givenExtent(const AxisUsage& axis) {
    const bool isBoundKnown = axis.bound && std::ranges::any_of(axis.bound->factors, [&](Symbol factor) {
                                  return decided(factor).has_value();
                              });
    return isBoundKnown ? extent(axis) : decided(axis.global);
}

uint64_t Sizing::extent(const AxisUsage& axis) {
    if (!axis.bound && usage_.classOf(axis.global).hint > waveSize)
        decide(axis.global, usualLength_); // a guard against a large constant needs no more threads than any other
    if (!axis.bound)
        return length(axis.global);
    double product = axis.bound->scale;
    for (const Symbol factor : axis.bound->factors)
        product *= static_cast<double>(length(factor));
    return static_cast<uint64_t>(std::clamp(std::round(product), 1.0, 0x1p40));
}

/// `share` is this axis's part of a block that works together, or 0 if the threads work alone.
uint64_t Sizing::blockAlong(const AxisUsage& axis, uint32_t blocks, uint64_t share, uint64_t largest) {
    if (!axis.usesThread)
        return 1;
    if (axis.fixedBlock != 0)
        return axis.fixedBlock;
    if (const std::optional<uint64_t> threads = decided(axis.thread))
        return *threads;
    if (const uint64_t room = usage_.classOf(axis.thread).atMost; share != 0)
        return room <= maxBlockThreads ? std::bit_floor(room) : share;
    if (!axis.usesGlobal)
        return length(axis.thread);
    const uint64_t threads = std::max<uint64_t>(extent(axis), 1);
    if (blocks != 0)
        return divideRoundingUp(threads, blocks);
    uint64_t size = std::min(threads, largest);
    // With no guard, a thread too many would index past the end.
    while (!axis.bound && threads % size != 0)
        --size;
    return size;
}

ir::Dim3 Sizing::chooseBlock(const std::optional<ir::Dim3>& grid, uint32_t maxThreads) {
    const auto axes = static_cast<uint64_t>(std::ranges::count(usage_.axes, true, &AxisUsage::usesThread));
    const uint64_t together =
        std::max<uint64_t>(std::min(usage_.sharedLength, maxThreads), usage_.usesWaves ? waveSize : 0);
    const uint64_t largest = axes == 3 ? 8 : sideOf(256, axes);
    ir::Dim3 block{};
    uint64_t room = maxBlockThreads;
    const bool widensX =
        axes > 1 && together >= waveSize && usage_.countsWarpsAlongX && sideOf(together, axes) < waveSize;
    for (size_t i = 0; i < block.size(); ++i) {
        const uint64_t share = !widensX ? sideOf(together, axes)
                               : i == 0 ? waveSize
                                        : sideOf(together / waveSize, axes - 1);
        const uint64_t size = blockAlong(usage_.axes[i], grid ? (*grid)[i] : 0, together ? share : 0, largest);
        block[i] = static_cast<uint32_t>(std::clamp<uint64_t>(size, 1, i == 2 ? std::min<uint64_t>(room, 64) : room));
        room /= block[i];
    }
    return block;
}

uint64_t Sizing::gridAlong(const AxisUsage& axis, uint32_t blockSize) {
    if (!axis.usesBlock)
        return 1;
    if (!axis.usesGlobal)
        return axis.usesThread && !decided(axis.block) ? std::min<uint64_t>(usage_.classOf(axis.block).atMost, 2)
                                                       : length(axis.block);
    if (const std::optional<uint64_t> threads = givenExtent(axis))
        return divideRoundingUp(*threads, blockSize);
    return decided(axis.block).value_or(1);
}

void Sizing::chooseGeometry(std::optional<ir::Dim3>& grid, std::optional<ir::Dim3>& block, uint32_t maxThreads) {
    if (!block)
        block = chooseBlock(grid, maxThreads);
    ir::Dim3 blocks{};
    for (size_t i = 0; i < blocks.size(); ++i) {
        const AxisUsage& axis = usage_.axes[i];
        blocks[i] =
            grid ? (*grid)[i] : static_cast<uint32_t>(std::clamp<uint64_t>(gridAlong(axis, (*block)[i]), 1, INT32_MAX));
        if (axis.usesGlobal)
            decide(axis.global, uint64_t{blocks[i]} * (*block)[i]);
        decide(axis.thread, (*block)[i]);
        decide(axis.block, blocks[i]);
    }
    grid = blocks;
}

} // namespace slanglens::run
