#pragma once

#include "base/diagnostic.h"
#include "ir/ir.h"

namespace slanglens::autodiff {

/// Gives a body to each function that has `derivativeOf`, innermost first. Reports what cannot be differentiated.
Diagnostics differentiate(ir::Module& module);

} // namespace slanglens::autodiff
