#pragma once

#include "autodiff/activity.h"
#include "base/diagnostic.h"

namespace slanglens::autodiff {

/// Emits the function once, and then its reverse sweep. Gives the adjoint of each input that has one.
std::vector<ValueId> emitReverseMode(Builder& out, const ActiveFunction& active, std::span<const ValueId> inputs,
                                     ValueId outputAdjoints, Diagnostics& diagnostics);

} // namespace slanglens::autodiff
