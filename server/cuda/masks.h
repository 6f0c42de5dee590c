#pragma once

#include "ir/ir.h"

namespace slanglens::cuda {

/// Replaces each ActiveMask with a mask that the program keeps itself, by a ballot at each branch. CUDA's
/// `__activemask()` would not do: it names the lanes that happen to run together, which need not rejoin after a branch.
/// Instructions keep their ids.
void resolveActiveMasks(ir::Module& module);

} // namespace slanglens::cuda
