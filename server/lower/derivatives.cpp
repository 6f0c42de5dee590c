// Declares derivatives, and gives automatic differentiation the user's own rules where a derivative reaches them.

#include "lower/module.h"

#include <algorithm>

namespace slanglens::lower {
namespace {

constexpr size_t maxOrder = 8;

bool isPairOf(const ir::Type& pair, TypeId primal) {
    return pair.role == ir::StructRole::Pair && pair.fields[0].type == primal;
}

/// Drops a derivative, or adds a zero one.
ValueId fit(Emitter& out, ValueId value, TypeId type) {
    if (!value || type == voidType || out.typeOf(value) == type)
        return value;
    if (isPairOf(out.shapeOf(value), type))
        return out.member(value, 0);
    if (isPairOf(out.module()[type], out.typeOf(value)))
        return out.construct(type, {value});
    unsupported("the custom derivative or substitute of '", out.function().name,
                "' has a signature that cannot be used");
}

bool isPointer(const ir::Parameter& parameter) { return parameter.direction != ir::Direction::In; }

TypeId valueType(const ir::Module& module, const ir::Parameter& parameter) {
    return isPointer(parameter) ? module[parameter.type].element : parameter.type;
}

bool passesAlike(const ir::Parameter& left, const ir::Parameter& right) {
    return left.type == right.type && left.direction == right.direction;
}

/// The body of a function that hands its arguments on to `callee`. Either of the two may lack the other's `this`.
void forwardTo(Emitter& out, FunctionId callee) {
    const std::vector<ir::Parameter> given = out.function().parameters;
    const std::vector<ir::Parameter> taken = out.module()[callee].parameters;
    Values arguments;
    std::vector<std::pair<ValueId, size_t>> results;
    for (const ir::Parameter& parameter : taken) {
        const TypeId type = valueType(out.module(), parameter);
        const size_t fromEnd = taken.size() - arguments.size();
        const ValueId source =
            fromEnd <= given.size() ? ValueId{static_cast<uint32_t>(given.size() - fromEnd)} : ValueId{};
        if (source && passesAlike(given[source.index], parameter)) {
            arguments.push_back(source);
            continue;
        }
        const bool isAddress = source && isPointer(given[source.index]);
        if (isAddress)
            results.emplace_back(source, arguments.size());
        const ValueId value = out.expect(fit(out, isAddress ? out.load(source) : source, type), type);
        arguments.push_back(isPointer(parameter) ? out.spill(value) : value);
    }
    const ValueId result = out.call(callee, arguments);
    for (const auto& [address, index] : results) {
        const ValueId value = isPointer(taken[index]) ? out.load(arguments[index]) : arguments[index];
        out.store(address, fit(out, value, out.pointeeOf(address)));
    }
    out.returnValue(fit(out, result, out.function().result));
}

} // namespace

/// The function itself if it has the wanted signature, or else one that does and calls it.
FunctionId ModuleLowering::adapt(FunctionId function, ir::Function wanted) {
    if (wanted.result == module[function].result &&
        std::ranges::equal(wanted.parameters, module[function].parameters, passesAlike))
        return function;
    wanted.origin = module[function].origin;
    const FunctionId id = module.addFunction(std::move(wanted));
    Emitter out(module, id);
    forwardTo(out, function);
    return id;
}

FunctionId ModuleLowering::withoutDerivative(FunctionId function) {
    if (const auto known = detached_.find(function.index); known != detached_.end())
        return known->second;
    const ir::Function& callee = module[function];
    ir::Function wrapper{callee.name, originOf({}), callee.parameters, callee.result};
    wrapper.isResultDifferentiable = callee.isResultDifferentiable;
    wrapper.differentiability = ir::Differentiability::AsZero;
    const FunctionId id = module.addFunction(std::move(wrapper));
    Emitter out(module, id);
    forwardTo(out, function);
    return detached_[function.index] = id;
}

FunctionId ModuleLowering::declareDerivative(const Callee& callee) {
    if (callee.errorType)
        unsupported("'", displayName(*callee.decl), "' throws, so it cannot be differentiated");
    // A requirement and what meets it may differ in which parameters carry derivatives.
    if (const Callee& implementation = implementationOf(callee); &implementation != &callee)
        return adapt(instanceOf(implementation), signatureOf(callee));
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
    return adapt(instanceOf(callee), signatureOf(calleeOf(primal.target(), derivatives)));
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
        const auto follow = [&](FunctionId ir::Function::* link, DeclRef linked, Derivatives derivatives,
                                bool consumesMode) {
            if (!(module[id].*link)) {
                const FunctionId function = linkedFunction(callee, linked, derivatives);
                module[id].*link = function;
                lowerPendingBodies();
            }
            reachWithDerivatives(module[id].*link, {modes.begin() + consumesMode, modes.end()}, true);
        };
        static constexpr sema::Derivative forward[] = {sema::Derivative::Forward};
        static constexpr sema::Derivative backward[] = {sema::Derivative::Backward};
        if (modes[0] == ir::Mode::Backward && info.backward)
            return follow(&ir::Function::customBackward, info.backward, backward, true);
        if (modes[0] == ir::Mode::Forward && info.forward)
            return follow(&ir::Function::customForward, info.forward, forward, true);
        if (info.primalSubstitute)
            return follow(&ir::Function::primalSubstitute, info.primalSubstitute, {}, false);
        // With no backward rule, the forward one may be transposed.
        if (info.forward)
            follow(&ir::Function::customForward, info.forward, forward, false);
    }
    for (const auto& call : callsOf(module[id]))
        reachWithDerivatives(call.first, modes);
}

void ModuleLowering::prepareDerivatives() {
    bool isDifferentiated = false;
    for (uint32_t next = 0; next < module.functions.size() && diagnostics.empty(); ++next) {
        if (!module.functions[next].derivativeOf)
            continue;
        isDifferentiated = true;
        site = instances_[next].site;
        attempt([&] { reachWithDerivatives({next}, {}); });
    }
    if (isDifferentiated)
        attempt([&] { types.linkDifferentials(); });
}

} // namespace slanglens::lower
