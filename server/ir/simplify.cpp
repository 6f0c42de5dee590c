#include "ir/simplify.h"

#include "ir/analysis.h"
#include "ir/passes.h"

namespace slanglens::ir {
namespace {

constexpr int maxRounds = 5;
/// A function is copied to its callers while that adds no more instructions than this.
constexpr size_t maxInlineGrowth = 4000;
/// One this small costs about as much as the call.
constexpr size_t alwaysInlineSize = 100;

std::vector<FunctionId> reachedFunctions(const Module& module) {
    std::vector<FunctionId> roots;
    for (const Entry& entry : module.entries)
        roots.push_back(entry.function);
    return calleesFirst(module, roots);
}

std::vector<size_t> countCalls(const Module& module, std::span<const FunctionId> callers) {
    std::vector<size_t> counts(module.functions.size());
    for (const FunctionId caller : callers)
        forEachInstruction(module[caller], module[caller].body, [&](ValueId, const Instruction& instruction) {
            if (instruction.op == Op::Call)
                ++counts[instruction.immediate];
        });
    return counts;
}

void dropUnreachedFunctions(Module& module) {
    std::vector<FunctionId> renumbered(module.functions.size());
    std::deque<Function> kept;
    for (const FunctionId id : reachedFunctions(module)) {
        renumbered[id.index] = {static_cast<uint32_t>(kept.size())};
        Function& function = kept.emplace_back(std::move(module[id]));
        function.customForward = function.customBackward = function.primalSubstitute = function.derivativeOf = {};
        for (Instruction& instruction : function.instructions)
            if (instruction.op == Op::Call)
                instruction.immediate = renumbered[instruction.immediate].index;
    }
    module.functions = std::move(kept);
    for (Type& type : module.types)
        type.dzero = type.dadd = {};
    for (Entry& entry : module.entries)
        entry.function = renumbered[entry.function.index];
}

} // namespace

void simplifyBody(Module& module, FunctionId function, Stage stage) {
    bool mayFindMore = true;
    for (int round = 0; round < maxRounds && mayFindMore; ++round) {
        splitVariables(module, function, stage);
        mayFindMore = propagateValues(module, function, stage);
        removeDeadCode(module, function);
    }
}

void simplify(Module& module) {
    const std::vector<FunctionId> order = reachedFunctions(module);
    const std::vector<size_t> calls = countCalls(module, order);
    const auto shouldInline = [&](FunctionId id) {
        const Function& callee = module[id];
        const size_t size = callee.instructions.size();
        // A finding in the library is reported on the user's call, which only inlining records.
        if (module.isLibrary(callee.origin))
            return true;
        return !callee.isNoInline && (size <= alwaysInlineSize || size * (calls[id.index] - 1) <= maxInlineGrowth);
    };
    for (const FunctionId function : order) {
        inlineCalls(module, function, shouldInline);
        simplifyBody(module, function, Stage::Final);
    }
    dropUnreachedFunctions(module);
}

} // namespace slanglens::ir
