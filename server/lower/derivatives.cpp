// Declares derivatives, and gives automatic differentiation the user's own rules where a derivative reaches them.

#include "lower/body.h"
#include "lower/module.h"

#include <algorithm>

namespace slanglens::lower {
namespace {

constexpr size_t maxOrder = 8;

bool passesAlike(const ir::Parameter& left, const ir::Parameter& right) {
    return left.type == right.type && left.direction == right.direction;
}

} // namespace

/// The instance of `actual` if it has the signature of `wanted`, or else a function that does and calls it.
FunctionId ModuleLowering::adapt(const Callee& actual, const Callee& wanted) {
    const FunctionId function = instanceOf(actual);
    ir::Function adapter = signatureOf(wanted);
    if (adapter.result == module[function].result &&
        std::ranges::equal(adapter.parameters, module[function].parameters, passesAlike))
        return function;
    adapter.origin = module[function].origin;
    const FunctionId id = module.addFunction(std::move(adapter));
    BodyLowering(*this, id, wanted.target()).lowerAdapter(wanted, actual);
    return id;
}

FunctionId ModuleLowering::declareDerivative(const Callee& callee) {
    if (callee.errorType)
        unsupported("'", displayName(*callee.decl), "' throws, so it cannot be differentiated");
    // A requirement and what meets it may differ in which parameters carry derivatives.
    if (const Callee& implementation = implementationOf(callee); &implementation != &callee)
        return adapt(implementation, callee);
    const Derivatives inner = Derivatives(callee.derivatives).first(callee.derivatives.size() - 1);
    // A function that is only declared may still have a derivative.
    if (inner.empty() && !callee.primitive && !sema::bodyOf(program, callee.decl)) {
        const sema::DerivativeInfo& info = sema::derivativeInfoOf(program, callee.decl);
        if (const DeclRef rule = callee.derivatives[0] == sema::Derivative::Forward ? info.forward : info.backward)
            return linkedFunction(callee, rule, callee.derivatives);
    }
    const FunctionId primal = instanceOf(calleeOf(callee.target(), inner));
    ir::Function function = signatureOf(callee);
    function.derivativeOf = primal;
    function.mode = callee.derivatives.back() == sema::Derivative::Forward ? ir::Mode::Forward : ir::Mode::Backward;
    function.name = concat(module[primal].name, function.mode == ir::Mode::Forward ? "_fwd_diff" : "_bwd_diff");
    const FunctionId id = module.addFunction(std::move(function));
    instances_[id.index] = {&callee, {}, site, depth_};
    return id;
}

/// A custom derivative or a substitute of `primal`, with the signature that `derivatives` give it.
FunctionId ModuleLowering::linkedFunction(const Callee& primal, DeclRef linked, Derivatives derivatives) {
    const Callee& callee = implementationOf(calleeOf(sema::substitute(program, linked, primal.target())));
    return adapt(callee, calleeOf(primal.target(), derivatives));
}

void ModuleLowering::reachWithDerivatives(FunctionId id, const Modes& modes, bool isRule) {
    const auto spell = [](ir::Mode mode) { return mode == ir::Mode::Forward ? 'f' : 'b'; };
    if (modes.size() > maxOrder || !reached_.insert(concat(id.index, join(modes, "", spell))).second)
        return;
    if (module[id].derivativeOf) {
        Modes deeper{module[id].mode};
        deeper.insert(deeper.end(), modes.begin(), modes.end());
        return reachWithDerivatives(module[id].derivativeOf, deeper);
    }
    if (modes.empty() || (module[id].differentiability != ir::Differentiability::Derived && !isRule))
        return;

    if (const auto instance = instances_.find(id.index); instance != instances_.end()) {
        const Callee& callee = *instance->second.callee;
        site = instance->second.site;
        depth_ = instance->second.depth;
        const sema::DerivativeInfo info = sema::derivativeInfoOf(program, callee.decl);
        const auto follow = [&](FunctionId ir::Function::* link, DeclRef linked, Derivatives derivatives) {
            if (!(module[id].*link)) {
                const FunctionId function = linkedFunction(callee, linked, derivatives);
                module[id].*link = function;
                lowerPendingBodies();
            }
            reachWithDerivatives(module[id].*link, {modes.begin() + std::ssize(derivatives), modes.end()}, true);
        };
        static constexpr sema::Derivative forward[] = {sema::Derivative::Forward};
        static constexpr sema::Derivative backward[] = {sema::Derivative::Backward};
        if (info.primalSubstitute)
            return follow(&ir::Function::primalSubstitute, info.primalSubstitute, {});
        if (modes[0] == ir::Mode::Backward && info.backward)
            return follow(&ir::Function::customBackward, info.backward, backward);
        if (modes[0] == ir::Mode::Forward && info.forward)
            return follow(&ir::Function::customForward, info.forward, forward);
    }
    for (const auto& call : callsOf(module[id]))
        reachWithDerivatives(call.first, modes);
}

void ModuleLowering::prepareDerivatives() {
    bool isDifferentiated = false;
    // A `dzero` or `dadd` may bring more derivatives and more types.
    for (uint32_t next = 0; next < module.functions.size() && diagnostics.empty();) {
        for (; next < module.functions.size() && diagnostics.empty(); ++next) {
            if (!module.functions[next].derivativeOf)
                continue;
            isDifferentiated = true;
            site = instances_[next].site;
            attempt([&] { reachWithDerivatives({next}, {}); });
        }
        if (!isDifferentiated)
            return;
        attempt([&] { linkDifferentials(); });
        lowerPendingBodies();
    }
}

} // namespace slanglens::lower
