#pragma once

#include "ir/launch.h"

namespace slanglens::cpu {

/// Runs a launch with CUDA's semantics. No program can make it touch memory that is not its own.
ir::LaunchResult execute(const ir::Module& module, const ir::Launch& launch, ir::Memory& memory,
                         const ir::LaunchOptions& options);

} // namespace slanglens::cpu
