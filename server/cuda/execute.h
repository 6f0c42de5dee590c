#pragma once

#include "ir/launch.h"

namespace slanglens::cuda {

struct DeviceOptions {
    uint32_t device = 0;
    /// As in CompileOptions.
    std::vector<std::string> includeFolders;
    bool fastMath = false;
};

/// Compiles the module and runs a launch of an entry that is not a host function. A failure of NVRTC, the driver or the
/// GPU is a finding, and leaves `memory` as it was. Calls must not overlap.
ir::LaunchResult execute(const ir::Module& module, const ir::Launch& launch, ir::Memory& memory,
                         const ir::LaunchOptions& options, const DeviceOptions& device);

/// A kernel has crashed, or is still running past its deadline. CUDA recovers from neither, so this process should
/// report its result and leave by `_Exit`.
bool needsNewProcess();

} // namespace slanglens::cuda
