#include "cuda/resources.h"

#include "base/text.h"

#include <algorithm>
#include <charconv>

namespace slanglens::cuda {
namespace {

struct Multiprocessor {
    std::string_view architecture;
    uint32_t warps;
    uint32_t blocks;
    uint32_t sharedKibibytes;
    /// Shared memory is given out in these steps, and the system takes some for each block.
    uint32_t sharedStep = 128;
    uint32_t sharedReserved = 1024;
};

constexpr Multiprocessor multiprocessors[] = {
    {"sm_70", 64, 32, 96, 256, 0}, {"sm_72", 64, 32, 96, 256, 0}, {"sm_75", 32, 16, 64, 256, 0},
    {"sm_80", 64, 32, 164},        {"sm_86", 48, 16, 100},        {"sm_87", 48, 16, 164},
    {"sm_88", 48, 16, 100},        {"sm_89", 48, 24, 100},        {"sm_90", 64, 32, 228},
    {"sm_100", 64, 32, 228},       {"sm_101", 48, 24, 228},       {"sm_103", 64, 32, 228},
    {"sm_110", 48, 24, 228},       {"sm_120", 48, 24, 100},       {"sm_121", 48, 24, 100},
};

constexpr uint32_t warpThreads = 32;
/// Each scheduler has its own registers, and gives them to a warp in steps.
constexpr uint32_t schedulers = 4;
constexpr uint32_t schedulerRegisters = 16384;
constexpr uint32_t registerStep = 256;

/// At least one step.
uint32_t roundUp(uint32_t amount, uint32_t step) { return std::max((amount + step - 1) / step, 1U) * step; }

/// The 8 of "8 bytes smem". The assembler leaves some figures out when they are 0.
uint32_t numberBefore(std::string_view text, std::string_view unit) {
    uint32_t number = 0;
    if (const size_t end = text.find(unit); end != std::string_view::npos)
        std::from_chars(text.data() + text.rfind(' ', end - 1) + 1, text.data() + end, number);
    return number;
}

} // namespace

std::optional<Resources> readResources(std::string_view report, std::string_view symbol) {
    const size_t start = report.find(concat("Function properties for ", symbol, '\n'));
    const size_t used = report.find(" registers", start);
    if (used == std::string_view::npos)
        return std::nullopt;
    const std::string_view text = report.substr(start, report.find('\n', used) - start);
    return Resources{numberBefore(text, " registers"), numberBefore(text, " bytes stack frame"),
                     numberBefore(text, " bytes spill stores"), numberBefore(text, " bytes spill loads"),
                     numberBefore(text, " bytes smem")};
}

std::optional<Occupancy> occupancyOf(const Resources& resources, uint32_t blockThreads, std::string_view architecture) {
    const std::string_view family = architecture.substr(0, architecture.find_last_not_of("af") + 1);
    const Multiprocessor* found = std::ranges::find(multiprocessors, family, &Multiprocessor::architecture);
    if (found == std::end(multiprocessors))
        return std::nullopt;
    const uint32_t blockWarps = roundUp(blockThreads, warpThreads) / warpThreads;
    const uint32_t warpRegisters = roundUp(resources.registers * warpThreads, registerStep);
    const uint32_t blockShared = roundUp(resources.sharedBytes + found->sharedReserved, found->sharedStep);
    using Limit = std::pair<uint32_t, std::string_view>;
    const Limit limits[] = {{found->warps / blockWarps, "warps"},
                            {found->blocks, "blocks"},
                            {schedulerRegisters / warpRegisters * schedulers / blockWarps, "registers"},
                            {found->sharedKibibytes * 1024 / blockShared, "shared memory"}};
    const auto [blocks, limit] = std::ranges::min(limits, {}, &Limit::first);
    return Occupancy{blocks, blocks * blockWarps, found->warps, limit};
}

} // namespace slanglens::cuda
