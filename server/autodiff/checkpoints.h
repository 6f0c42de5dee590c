#pragma once

#include "autodiff/outline.h"

namespace slanglens::autodiff {

/// How the reverse sweep comes by a primal value.
enum class Recovery : uint8_t {
    Unneeded,
    Kept,       ///< still in scope, or saved by the forward sweep
    Recomputed, ///< from its operands, or from the number of its loop's trip
};

/// Chooses the set of values to keep that takes the fewest bytes, such that the `needed` ones follow from them.
std::vector<Recovery> planRecovery(const Module& module, const Function& function, const Outline& outline,
                                   std::span<const ValueId> needed);

} // namespace slanglens::autodiff
