// Which functions exist: callees and their instances.

#include "lower/body.h"
#include "lower/module.h"

#include <algorithm>
#include <utility>

namespace slanglens::lower {
namespace {

using sema::DeclKind;
using sema::Direction;

constexpr uint32_t maxInstantiationDepth = 256;
constexpr size_t maxFunctions = 200'000;

template <class Value>
void appendBytes(std::string& key, Value value) {
    key.append(reinterpret_cast<const char*>(&value), sizeof(Value[1]));
}

/// Whether every value of this constrained type inside the function holds the type that one of its inputs does. That
/// is so if one input alone has it, or if it is an associated type, whose values all come from one object.
bool isFixedByInput(const sema::Decl& function, const sema::Decl* parameter, SemaType argument) {
    const syntax::Decl* owner = parameter->parent->syntax;
    const bool isConstrained =
        !parameter->syntax || !parameter->syntax->bases.empty() || (owner && !owner->constraints.empty());
    if (!isConstrained || parameter->parent->kind == DeclKind::Struct)
        return false;
    int exact = 0;
    int other = 0;
    const auto count = [&](SemaType type, Direction direction) {
        if (type && direction != Direction::Out && sema::mentions(type, parameter))
            ++(type->is(sema::TypeKind::Parameter) ? exact : other);
    };
    if (function.kind != DeclKind::Constructor)
        count(function.thisType, function.direction);
    for (const sema::Decl* input : function.parameters)
        count(input->type, input->direction);
    return argument->is(sema::TypeKind::Associated) ? exact + other > 0 : exact == 1 && other == 0;
}

std::optional<size_t> openedArgument(const Callee& callee) {
    if (callee.decl->isRequirement() && isUnion(callee.arguments[conformerPosition(*callee.decl)]))
        return conformerPosition(*callee.decl);
    for (size_t position = 0; position < callee.arguments.size(); ++position) {
        const SemaType argument = callee.arguments[position];
        if (isUnion(argument) && isFixedByInput(*callee.decl, callee.decl->generics[position], argument))
            return position;
    }
    return std::nullopt;
}

void spreadPacks(Callee& callee) {
    for (const sema::SignatureParameter& parameter : std::exchange(callee.signature.parameters, {})) {
        callee.declaredTypes.push_back(parameter.type);
        const bool isPack = parameter.type->is(sema::TypeKind::Pack);
        for (const SemaType type : isPack ? parameter.type->arguments : sema::Types(&parameter.type, 1))
            callee.signature.parameters.push_back({parameter.name, type, parameter.direction, parameter.isNoDiff});
    }
}

ir::Direction directionOf(Direction direction, bool isReference) {
    if (isReference || direction == Direction::Ref)
        return ir::Direction::Ref;
    return direction == Direction::Out     ? ir::Direction::Out
           : direction == Direction::InOut ? ir::Direction::InOut
                                           : ir::Direction::In;
}

} // namespace

std::string displayName(const sema::Decl& decl) {
    const sema::Decl* owner = decl.parent;
    if (owner && owner->kind == DeclKind::Extension)
        owner = owner->type ? owner->type->decl : nullptr;
    const bool isMember = owner && owner->name && owner->kind != DeclKind::Namespace && !owner->isCallable() &&
                          owner->kind != DeclKind::TypeParameter && owner->kind != DeclKind::ConstantBuffer;
    return isMember ? concat(displayName(*owner), '.', decl.name) : concat(decl.name);
}

std::vector<std::pair<FunctionId, OriginId>> callsOf(const ir::Function& function) {
    std::vector<std::pair<FunctionId, OriginId>> calls;
    for (const ir::Instruction& instruction : function.instructions)
        if (instruction.op == Op::Call)
            calls.emplace_back(ir::calleeOf(instruction), instruction.origin);
    return calls;
}

std::string ModuleLowering::keyOf(DeclRef reference) {
    std::string key;
    appendBytes(key, reference.decl);
    for (const SemaType argument : reference.arguments)
        appendBytes(key, argument);
    return key;
}

const Callee& ModuleLowering::calleeOf(DeclRef function, Derivatives derivatives) {
    std::string key = keyOf(function);
    for (const sema::Derivative derivative : derivatives)
        appendBytes(key, derivative);
    if (const auto known = calleesByKey_.find(key); known != calleesByKey_.end())
        return *known->second;

    function.decl = sema::resolve(program, sema::definitionOf(program, function.decl));
    Callee callee{function.decl,
                  {function.arguments.begin(), function.arguments.end()},
                  {derivatives.begin(), derivatives.end()},
                  sema::signatureOf(program, function, derivatives)};
    spreadPacks(callee);
    if (function.decl->kind == DeclKind::Accessor && function.decl->name == NAME("ref"))
        callee.signature.result =
            sema::intern(program, {.kind = sema::TypeKind::Pointer, .arguments = {&callee.signature.result, 1}});
    if (function.decl->errorType)
        callee.errorType = sema::substitute(program, function.decl->errorType, function);
    const syntax::Attribute* primitive = function.decl->attribute(NAME("__primitive"));
    if (primitive && !primitive->arguments.empty() && function.decl->module->isLibrary)
        callee.primitive = primitive->arguments[0]->name;
    const sema::DerivativeInfo& info = sema::derivativeInfoOf(program, function.decl);
    const bool hasRule = info.forward || info.backward || info.primalSubstitute;
    callee.isDifferentiable = info.isForward || info.isBackward || info.isAssumed || hasRule;
    callee.isInPlace = callee.primitive && !hasRule && derivatives.empty();
    callee.opened = openedArgument(callee);
    return *(calleesByKey_[std::move(key)] = &callees_.emplace_back(std::move(callee)));
}

const Callee& ModuleLowering::callOperatorOf(SemaType type) {
    const auto found = std::ranges::find(type->decl->members, NAME("operator()"), &sema::Decl::name);
    if (found == type->decl->members.end() || !types.membersOf(type).empty())
        unsupported("only a lambda that captures nothing can become a value of a function type");
    return calleeOf({*found, type->arguments});
}

const Callee& ModuleLowering::implementationOf(const Callee& callee) {
    if (!callee.decl->isRequirement())
        return callee;
    if (!callee.implementation) {
        const DeclRef met = sema::resolveRequirement(program, callee.target());
        if (!met)
            unsupported("'", sema::show(sema::conformerOf(callee.target())), "' has no '", displayName(*callee.decl),
                        "' that can run");
        callee.implementation = &calleeOf(met, callee.derivatives);
    }
    return *callee.implementation;
}

/// A function that throws has two more parameters, for whether it did and for the error.
ir::Function ModuleLowering::signatureOf(const Callee& callee, std::span<const Refinement> refinements) {
    const auto carriesDerivative = [&](SemaType type, bool isNoDiff) {
        return !isNoDiff && sema::differentialOf(program, type);
    };
    ir::Function function{.name = displayName(*callee.decl), .origin = originOf(callee.decl->span)};
    for (const sema::SignatureParameter& parameter : callee.signature.parameters) {
        const Refinement refinement = refinements.empty() ? Refinement{} : refinements[function.parameters.size()];
        const TypeId type = refinement.type ? refinement.type : types.stored(parameter.type);
        const ir::Direction direction = directionOf(parameter.direction, refinement.isReference);
        function.parameters.push_back({std::string(parameter.name.text()),
                                       direction == ir::Direction::In ? type : module.pointerTo(type), direction,
                                       carriesDerivative(parameter.type, parameter.isNoDiff)});
    }
    if (callee.errorType) {
        function.parameters.push_back({"failed", module.pointerTo(boolType), ir::Direction::Out});
        function.parameters.push_back({"error", module.pointerTo(types.stored(callee.errorType)), ir::Direction::Out});
    }
    function.result = types.lower(callee.signature.result);
    function.isResultDifferentiable = carriesDerivative(callee.signature.result, callee.signature.isResultNoDiff);
    function.differentiability = callee.isDifferentiable ? ir::Differentiability::Derived : ir::Differentiability::None;
    return function;
}

FunctionId ModuleLowering::instanceOf(const Callee& callee, std::span<const Refinement> refinements) {
    std::string key;
    appendBytes(key, &callee);
    for (uint32_t index = 0; index < refinements.size(); ++index) {
        const Refinement& refinement = refinements[index];
        if (refinement.type || refinement.known || refinement.isReference)
            append(key, index, ':', refinement.type.index, ':', refinement.known.value_or(UINT32_MAX),
                   refinement.isReference ? '&' : ';');
    }
    if (const auto known = instancesByKey_.find(key); known != instancesByKey_.end())
        return known->second;
    const FunctionId id = callee.derivatives.empty() ? declareInstance(callee, refinements) : declareDerivative(callee);
    return instancesByKey_[std::move(key)] = id;
}

FunctionId ModuleLowering::declareInstance(const Callee& callee, std::span<const Refinement> refinements) {
    if (depth_ >= maxInstantiationDepth || module.functions.size() >= maxFunctions)
        pastLimit("calls are nested more than ", maxInstantiationDepth, " deep or need more than ", maxFunctions,
                  " functions",
                  callee.arguments.empty()
                      ? ""
                      : concat("; '", displayName(*callee.decl), "' may be instantiating itself without end"));
    ir::Function function = signatureOf(callee, refinements);
    const sema::DerivativeInfo& info = sema::derivativeInfoOf(program, callee.decl);
    if (info.isAssumed && !info.forward && !info.backward && !info.primalSubstitute)
        function.differentiability = ir::Differentiability::AsZero;
    function.prefersRecompute = callee.decl->attribute(NAME("PreferRecompute")) != nullptr;
    function.prefersCheckpoint = callee.decl->attribute(NAME("PreferCheckpoint")) != nullptr;
    function.isNoInline = callee.decl->attribute(NAME("noinline")) != nullptr;
    const FunctionId id = module.addFunction(std::move(function));
    instances_[id.index] = {&callee, {refinements.begin(), refinements.end()}, site, depth_ + 1};
    pending_.push_back(id);
    return id;
}

/// Newest first, so that endless instantiation meets the limit on depth before it spreads.
void ModuleLowering::lowerPendingBodies() {
    while (!pending_.empty()) {
        const FunctionId id = pending_.back();
        pending_.pop_back();
        const Instance instance = instances_[id.index];
        site = instance.site;
        depth_ = instance.depth;
        attempt([&] {
            BodyLowering(*this, id, instance.callee->target()).lowerFunction(*instance.callee, instance.refinements);
        });
    }
}

TypeId ModuleLowering::functionValueType(const Callee& callee) {
    TypeId& type = functionTypes_[&callee];
    if (!type) {
        type = module.structType("Function", {});
        functionsByType_[type.index] = &callee;
    }
    return type;
}

const Callee* ModuleLowering::functionOfType(TypeId type) const {
    const auto found = functionsByType_.find(type.index);
    return found == functionsByType_.end() ? nullptr : found->second;
}

} // namespace slanglens::lower
