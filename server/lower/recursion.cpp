#include "lower/module.h"

namespace slanglens::lower {
namespace {

/// Finds a cycle of calls by depth-first search.
class RecursionFinder {
public:
    explicit RecursionFinder(const ir::Module& module) : module_(module), states_(module.functions.size()) {}

    /// The calls that lead from an entry around the cycle, the last of which closes it.
    std::vector<std::pair<FunctionId, OriginId>> path;

    bool reachesCycle(FunctionId id) {
        if (states_[id.index] != State::Unseen)
            return states_[id.index] == State::OnPath;
        states_[id.index] = State::OnPath;
        const ir::Function& function = module_[id];
        std::vector<std::pair<FunctionId, OriginId>> calls = callsOf(function);
        if (function.derivativeOf) {
            const ir::Function& primal = module_[function.derivativeOf];
            const FunctionId custom = function.mode == ir::Mode::Forward ? primal.customForward : primal.customBackward;
            calls.emplace_back(custom ? custom : function.derivativeOf, OriginId{});
        }
        for (const auto& call : calls) {
            path.push_back(call);
            if (reachesCycle(call.first))
                return true;
            path.pop_back();
        }
        states_[id.index] = State::Finished;
        return false;
    }

private:
    enum class State : uint8_t { Unseen, OnPath, Finished };
    const ir::Module& module_;
    std::vector<State> states_;
};

} // namespace

void ModuleLowering::reportRecursion() {
    RecursionFinder finder(module);
    for (uint32_t index = 0; index < module.functions.size(); ++index) {
        if (!finder.reachesCycle({index}))
            continue;
        site = instances_.contains(index) ? instances_[index].site : module.functions[index].origin;
        for (const auto& [callee, origin] : finder.path)
            if (origin && !module[origin].isLibrary)
                site = origin;
        diagnostics.emplace_back(Code::Unsupported, module.userRange(site),
                                 concat("'", module[finder.path.back().first].name,
                                        "' calls itself, directly or through other functions; recursion cannot run"));
        return;
    }
}

} // namespace slanglens::lower
