#pragma once

#include "cuda/execute.h"
#include "run/bind.h"

namespace slanglens::run {

struct Device {
    /// None for the CPU executor.
    std::optional<uint32_t> gpu;
    /// The code for that GPU, built before the time limit starts.
    cuda::Executable executable;

    /// "cpu", or "cuda:0 (NVIDIA ...)".
    std::string name() const;
};

/// From "auto", "cpu", "cuda" or "cuda:N". A GPU that is not there is a Failure at `range`.
Device chooseDevice(std::string_view wanted, const SourceRange& range);

struct ExecutionOptions {
    double seconds = 0;
    bool sanitize = true;
    bool measureCosts = false;
    bool isOrdered = false;
    ir::ProbeLog* probes = nullptr;
    std::function<void(double)> onProgress;
};

std::chrono::steady_clock::time_point deadlineAfter(double seconds);

/// A host function runs on the CPU, and the kernels that it dispatches on the device.
ir::LaunchResult execute(const ir::Module& module, Binding& binding, const Device& device,
                         const ExecutionOptions& options);

/// Whether a run with these findings came to its end, so that its results mean something.
bool isFinished(const Diagnostics& findings);

} // namespace slanglens::run
