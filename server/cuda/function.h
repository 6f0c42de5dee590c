#pragma once

#include "cuda/program.h"

namespace slanglens::cuda {

/// The definition of a `__device__` function named as `callee` is. Fills in the rest of `callee`.
std::string emitFunction(Program& program, ir::FunctionId function, Callee& callee);

std::string emitKernel(Program& program, const ir::Entry& entry);

} // namespace slanglens::cuda
