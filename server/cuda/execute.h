#pragma once

#include "cuda/compile.h"
#include "ir/launch.h"

#include <memory>

namespace slanglens::cuda {

struct DeviceOptions {
    uint32_t device = 0;
    /// As in CompileOptions.
    std::vector<std::string> includeFolders;
    bool fastMath = false;
    /// Told when a launch pauses to compile, and when it goes on. That time is not held against its deadline.
    std::function<void(bool isCompiling)> onCompile = [](bool) {};
};

/// A module's code for one GPU. A thread stops at a fault, and `execute` then builds the code that describes faults.
struct Executable {
    DeviceOptions options;
    Source source;
    /// Its diagnostics also say if there is no such GPU.
    Compiled compiled;
    /// That code, once it has been needed.
    mutable std::unique_ptr<Executable> describing;
};

Executable build(const ir::Module& module, const DeviceOptions& device);

/// Runs a launch of an entry that is not a host function. A failure of the build, the driver or the kernel is a
/// finding, and leaves `memory` as it was. Calls must not overlap.
ir::LaunchResult execute(const ir::Module& module, const Executable& executable, const ir::Launch& launch,
                         ir::Memory& memory, const ir::LaunchOptions& options);

struct Timings {
    /// After a finding there are no times.
    Diagnostics findings;
    uint64_t warmUps = 0;
    std::vector<double> milliseconds;
};

/// Launches it many times, each from the values in `memory`, and stops early to keep to the deadline.
Timings timeLaunches(const ir::Module& module, const Executable& executable, const ir::Launch& launch,
                     ir::Memory& memory, std::chrono::steady_clock::time_point deadline);

/// The driver did not start, or a kernel has crashed or is still running past its deadline. CUDA recovers from none of
/// these, so this process should report its result and leave by `_Exit`.
bool needsNewProcess();

} // namespace slanglens::cuda
