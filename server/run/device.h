#pragma once

#include "run/bind.h"

namespace slanglens::run {

struct Device {
    /// None for the CPU executor.
    std::optional<uint32_t> gpu;
    /// For inline CUDA.
    std::vector<std::string> includeFolders;
    bool fastMath = false;

    /// "cpu", or "cuda:0 (NVIDIA ...)".
    std::string name() const;
};

/// From "auto", "cpu", "cuda" or "cuda:N". A GPU that is not there is a Failure at `range`.
Device chooseDevice(std::string_view wanted, const SourceRange& range);

struct ExecutionOptions {
    double seconds = 0;
    bool sanitize = true;
};

/// A host function runs on the CPU, and the kernels that it dispatches on the device.
ir::LaunchResult execute(const ir::Module& module, Binding& binding, const Device& device,
                         const ExecutionOptions& options);

/// Compiles ahead for a GPU, so that the time limit is the kernel's alone.
void prepare(const ir::Module& module, const Device& device);

} // namespace slanglens::run
