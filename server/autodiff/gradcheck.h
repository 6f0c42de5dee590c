#pragma once

// Passes for comparing derivatives with finite differences. The order is: lower, widenToDouble, differentiate,
// holdDetached, simplify.

#include "base/diagnostic.h"
#include "ir/ir.h"

namespace slanglens::autodiff {

/// Makes every float a double: in values, parameters, globals and the elements of tensors and buffers. A bit cast goes
/// through the narrow type. Reports code that depends on how floats lie in memory.
Diagnostics widenToDouble(ir::Module& module);

/// The uniforms that a launch of a holding function binds.
struct HeldValues {
    /// A Buffer of F64, with `perThread` elements for each thread of the grid.
    ir::GlobalId log;
    /// A U32. Values past that many are neither recorded nor replayed.
    ir::GlobalId perThread;
    /// A Bool: false to record, true to replay.
    ir::GlobalId isReplay;
    /// A Buffer of one U32, raised to the most values that a thread wanted to hold.
    ir::GlobalId needed;
};

/// Changes `function`, whose derivative is to be checked, so that each value at which that derivative stops can keep
/// what it had in an earlier run: a `detach`, a `no_diff` argument or field, a call that is not differentiable, a bit
/// cast.
HeldValues holdDetached(ir::Module& module, ir::FunctionId function);

} // namespace slanglens::autodiff
