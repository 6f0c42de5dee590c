#pragma once

// Finds the custom derivative that makes a gradient wrong.

#include "run/differences.h"

namespace slanglens::run {

/// A derivative that the user wrote.
struct CustomRule {
    ir::FunctionId function;
    ir::FunctionId rule;
};

std::vector<CustomRule> customRulesOf(const ir::Module& module, ir::Mode mode);

/// How the gradient fares once the rules of these functions give way to generated ones; nothing if those cannot be
/// made.
using RuleTrial = std::function<std::optional<Agreement>(std::vector<ir::FunctionId> ignored)>;

/// Empty if the fault cannot be pinned on any.
std::vector<CustomRule> findCulprits(const std::vector<CustomRule>& rules, const RuleTrial& without);

} // namespace slanglens::run
