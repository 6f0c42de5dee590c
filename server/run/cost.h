#pragma once

#include "cuda/resources.h"
#include "run/emit.h"

namespace slanglens::run {

struct KernelCost {
    /// As in a launch: "square", "square.bwd".
    std::string name;
    cuda::Resources resources;
    /// The block that the occupancy is for.
    uint32_t blockThreads = 0;
    std::optional<cuda::Occupancy> occupancy;
};

struct Costs {
    std::string architecture;
    std::vector<KernelCost> kernels;
    Diagnostics diagnostics;
};

/// Of the kernels that `emit` gives, with NVRTC and no GPU. A kernel's block is that of its [numthreads], or else
/// `blockThreads` unless that is 0, or else that of its first `@run` line with one, or else 256.
Costs measureCosts(const Job& job, const EmitOptions& options, uint32_t blockThreads);

} // namespace slanglens::run
