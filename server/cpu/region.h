#pragma once

#include "cpu/program.h"

namespace slanglens::cpu {

class Shadow;

/// All that a pointer made from one allocation, global or variable may reach.
struct Region {
    RegionId id = 0;
    /// An allocation has Uniform storage and is writable.
    ir::Storage storage = ir::Storage::Constant;
    bool isWritable = false;
    /// Null for private memory, which is at `privateOffset` in the strand's registers.
    std::byte* bytes = nullptr;
    uint64_t size = 0;
    uint32_t privateOffset = 0;

    /// In a checked run: a bit for each byte, set once it is written, if the region starts unwritten.
    std::byte* written = nullptr;
    /// In a checked run: the last accesses to each element, if there can be a race.
    Shadow* shadow = nullptr;

    bool isAllocation() const { return id != 0 && id < firstLocalRegion; }
    bool isPrivate() const { return storage == ir::Storage::Private; }
    bool isWatched() const { return written || shadow; }
    bool contains(uint64_t offset, uint32_t length) const { return length <= size && offset <= size - length; }
};

/// One thread's access to one scalar, inside a region.
struct Access {
    const Region& region;
    uint64_t offset;
    /// Across the gang.
    uint32_t lane;
    uint32_t site;
    Scalar scalar;
    /// The scalar's, which a step knows at compile time.
    uint32_t size;

    uint64_t address() const { return addressOf(region.id) + offset; }
};

} // namespace slanglens::cpu
