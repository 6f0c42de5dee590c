#pragma once

#include "cpu/program.h"

namespace slanglens::cpu {

/// Compiles an entry for one launch, whose arguments and extents become constants. Throws a Refusal if it cannot run.
Program compile(const ir::Module& module, const ir::Launch& launch, const ir::LaunchOptions& options);

} // namespace slanglens::cpu
