#include "run/custom_rules.h"

namespace slanglens::run {

using ir::FunctionId;
using ir::Mode;

std::vector<CustomRule> customRulesOf(const ir::Module& module, Mode mode) {
    std::vector<CustomRule> rules;
    for (uint32_t i = 0; i < module.functions.size(); ++i) {
        const ir::Function& function = module.functions[i];
        const FunctionId rule =
            mode == Mode::Backward && function.customBackward ? function.customBackward : function.customForward;
        if (rule && module[rule].origin && !module[module[rule].origin].isLibrary)
            rules.push_back({{i}, rule});
    }
    return rules;
}

std::vector<CustomRule> findCulprits(const std::vector<CustomRule>& rules, const RuleTrial& without) {
    std::vector<CustomRule> untestable;
    std::vector<FunctionId> testable;
    for (const CustomRule& rule : rules) {
        const std::optional<Agreement> agreement = without({rule.function});
        if (agreement == Agreement::Agrees)
            return {rule};
        if (agreement)
            testable.push_back(rule.function);
        else
            untestable.push_back(rule);
    }
    if (testable.size() < 2 || without(testable) != Agreement::Agrees)
        return untestable.size() == 1 ? untestable : std::vector<CustomRule>();
    // Several are wrong: each shows it when it is the only one left.
    std::vector<CustomRule> culprits;
    for (const CustomRule& rule : rules) {
        std::vector<FunctionId> others = testable;
        if (std::erase(others, rule.function) != 0 && without(others) == Agreement::Differs)
            culprits.push_back(rule);
    }
    return culprits;
}

} // namespace slanglens::run
