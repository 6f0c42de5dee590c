#pragma once

#include "base/diagnostic.h"
#include "ir/ir.h"

namespace slanglens::autodiff {

struct Options {
    /// Functions to differentiate from their bodies, as though they had no custom derivatives.
    std::vector<ir::FunctionId> ignoredCustom;
};

/// Gives a body to each function that has `derivativeOf`, innermost first. Reports what cannot be differentiated.
Diagnostics differentiate(ir::Module& module, const Options& options = {});

} // namespace slanglens::autodiff
