#pragma once

// What a compiled kernel takes of a multiprocessor, and how many of its threads then fit there.

#include <cstdint>
#include <optional>
#include <string_view>

namespace slanglens::cuda {

/// Shared memory is for each block, and the rest for each thread.
struct Resources {
    uint32_t registers = 0;
    uint32_t stackBytes = 0;
    uint32_t spillStoreBytes = 0;
    uint32_t spillLoadBytes = 0;
    uint32_t sharedBytes = 0;
};

/// From what was compiled for `Target::Resources`. Nothing if it does not describe that kernel.
std::optional<Resources> readResources(std::string_view report, std::string_view symbol);

struct Occupancy {
    /// On one multiprocessor. With no blocks, the kernel cannot be launched so.
    uint32_t blocks = 0;
    uint32_t warps = 0;
    uint32_t maxWarps = 0;
    /// What keeps another block out: "warps", "blocks", "registers" or "shared memory".
    std::string_view limit;
};

/// Nothing for an architecture whose limits are not known.
std::optional<Occupancy> occupancyOf(const Resources& resources, uint32_t blockThreads, std::string_view architecture);

} // namespace slanglens::cuda
