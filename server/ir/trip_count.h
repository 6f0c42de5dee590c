#pragma once

#include "ir/ir.h"

#include <functional>
#include <optional>

namespace slanglens::ir {

/// The constant that a value from before the loop has, or that a Variable holds when the loop starts.
using ConstantBeforeLoop = std::function<std::optional<uint64_t>(ValueId)>;

/// The most times that a loop's region can start, if following its counters shows that within `limit` times.
/// `locals` is from `localVariables`.
std::optional<uint32_t> countTrips(const Module& module, const Function& function, ValueId loop,
                                   std::span<const ValueId> locals, const ConstantBeforeLoop& before, uint32_t limit);

} // namespace slanglens::ir
