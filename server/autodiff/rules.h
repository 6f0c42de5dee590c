#pragma once

#include "autodiff/shapes.h"

namespace slanglens::autodiff {

/// Whether a pure instruction's result has a derivative with respect to that operand, given that both hold floats.
bool dependsOn(Op op, size_t position);

/// `seed` times the derivative of a scalar instruction by one of its operands. Both modes use it, since a product of
/// scalars is its own transpose. `primal` is asked for no value that the rule can do without.
ValueId applyRule(Builder& out, const Function& function, ValueId value, size_t position, ValueId seed,
                  const std::function<ValueId(ValueId)>& primal);

} // namespace slanglens::autodiff
