#pragma once

#include "ir/ir.h"

namespace slanglens::cuda {

/// For code in which a Fault ends its thread: drops each Guard, and all that only tells faults apart. What is left of
/// the checks compiles in a fraction of the time. Instructions keep their ids.
void stopAtFaults(ir::Function& function);

} // namespace slanglens::cuda
