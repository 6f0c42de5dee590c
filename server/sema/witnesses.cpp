// Finds what meets each requirement of an interface. The requirement is written out as a call on the conforming type,
// so a witness is whatever ordinary overload resolution would call.

#include "sema/checker.h"
#include "sema/conformance.h"
#include "sema/derivatives.h"
#include "sema/inference.h"

#include <algorithm>

namespace slanglens::sema {

struct Witness {
    /// What to run, in terms of the clone's generic parameters; empty if nothing meets the requirement.
    DeclRef target;
    Decl* clone = nullptr;
    /// What the user wrote to meet it.
    Decl* written = nullptr;
};

namespace {

/// The requirement as a member of `origin`, where `outer` gives its interface's arguments.
Decl* cloneRequirement(Program& program, DeclRef outer, Decl* origin) {
    Decl* requirement = resolve(program, outer.decl);
    Decl* clone = synthesize(program.arena, requirement->kind, requirement->name, origin,
                             origin->span ? origin->span : requirement->span);
    clone->modifiers = requirement->modifiers;
    clone->direction = requirement->direction;
    Decl* generic = requirement->kind == DeclKind::Accessor ? requirement->parent : requirement;
    std::vector<Decl*> own;
    TypeList arguments(outer.arguments.begin(), outer.arguments.end());
    for (Decl* parameter : ownGenerics(generic)) {
        Decl* copy = own.emplace_back(synthesize(program.arena, parameter->kind, parameter->name, clone, clone->span));
        copy->modifiers = parameter->modifiers;
        copy->type = resolve(program, parameter)->type;
    }
    setGenerics(program, clone, own);
    for (Decl* parameter : own)
        arguments.push_back(parameterType(program, parameter));
    const DeclRef renamed{requirement, keep(program, arguments)};
    for (Constraint constraint : constraintsOf(program, generic)) {
        constraint.subject = substitute(program, constraint.subject, renamed);
        constraint.bound = substitute(program, constraint.bound, renamed);
        addConstraint(program, constraint, clone->state->constraints);
    }
    clone->type = substitute(program, requirement->type, renamed);
    clone->errorType = substitute(program, requirement->errorType, renamed);
    clone->thisType = substitute(program, requirement->thisType, renamed);
    for (const Decl* parameter : requirement->parameters) {
        Decl* copy = addParameter(program, clone, parameter->name, substitute(program, parameter->type, renamed));
        copy->modifiers = parameter->modifiers;
        copy->direction = parameter->direction;
    }
    clone->state->requirement = renamed;
    return clone;
}

Expr* useAccessor(Checker& checker, Decl* clone, const Decl* storage, const Operand& self) {
    ExprList indices = checker.parameterValues();
    const bool isSetter = clone->name == NAME("set");
    Expr* newValue = isSetter ? indices.back() : nullptr;
    indices.resize(indices.size() - isSetter);
    Expr* place = storage->kind == DeclKind::Subscript
                      ? checker.makeIndex(checker.valueOf(self), indices, clone->span)
                      : checker.valueOf(checker.memberOf(self, storage->name, clone->span, clone->span));
    return isSetter ? checker.makeAssign(place, newValue, clone->span) : place;
}

Expr* useRequirement(Program& program, Checker& checker, Decl* clone, const Type* conformer, bool givesGenerics) {
    Decl* requirement = clone->state->requirement.decl;
    // The requirement itself, and those that it might be met by in turn, are no answer.
    checker.admits = [requirement](const Decl* decl) {
        return !decl->isRequirement() || (decl != requirement && decl->syntax->body && decl->has(Modifier::Override));
    };
    const Span span = clone->span;
    if (clone->kind == DeclKind::Constructor)
        return checker.construct(conformer, checker.parameterValues(), span);
    const Operand self =
        clone->thisType ? Checker::asOperand(checker.makeThis(span)) : Checker::asOperand(conformer, span);
    if (clone->kind == DeclKind::Accessor)
        return useAccessor(checker, clone, requirement->parent, self);
    Operand callee = checker.memberOf(self, clone->name, span, span);
    if (givesGenerics) {
        const Types own = identityRef(program, clone).arguments.last(ownGenerics(clone).size());
        callee.genericArguments.emplace(own.begin(), own.end());
    }
    return clone->errorType ? checker.makeForwardingTry(callee, span)
                            : checker.makeCall(callee, checker.parameterValues(), span);
}

/// The function that the clone only passes its arguments on to, if that has the same signature.
DeclRef forwardedTo(Program& program, Decl* clone, const Expr* call) {
    if (!call || call->kind != ExprKind::Call || call->target.decl->kind != clone->kind ||
        call->target.decl->isRequirement())
        return {};
    const Signature mine = signatureOf(program, identityRef(program, clone));
    const Signature theirs = signatureOf(program, call->target);
    const auto isSame = [](const SignatureParameter& a, const SignatureParameter& b) {
        return a.type == b.type && a.direction == b.direction && a.isNoDiff == b.isNoDiff;
    };
    const bool matches = mine.result == theirs.result && mine.isResultNoDiff == theirs.isResultNoDiff &&
                         mine.hasThis == theirs.hasThis && clone->errorType == call->target.decl->errorType &&
                         std::ranges::equal(mine.parameters, theirs.parameters, isSame);
    return matches ? call->target : DeclRef();
}

/// Filling a struct field by field meets no user's constructor requirement, unless every field has an initializer.
bool isMadeUpConstructor(Program& program, const Decl* requirement, const Expr* use) {
    if (requirement->kind != DeclKind::Constructor || requirement->module->isLibrary ||
        use->kind != ExprKind::Aggregate || !isStruct(use->type))
        return false;
    return !requirement->parameters.empty() ||
           std::ranges::any_of(fieldsOf(program, use->type->decl),
                               [](const Decl* field) { return field->syntax && !field->syntax->value; });
}

Witness findFunctionWitness(Program& program, DeclRef requirement, Decl* origin) {
    Witness witness{.clone = cloneRequirement(program, requirement, origin)};
    Decl* clone = witness.clone;
    const bool isGeneric = !ownGenerics(clone).empty() && clone->kind == DeclKind::Function;
    for (int attempt = isGeneric ? 0 : 1; attempt < 2 && !witness.target; ++attempt) {
        const Expr* use = nullptr;
        synthesizeBody(program, clone, [&](Checker& checker) {
            Expr* value = useRequirement(program, checker, clone, conformerOf(requirement), attempt == 0);
            use = value;
            return value;
        });
        while (use->kind == ExprKind::Try || use->kind == ExprKind::Assign)
            use = use->operands[0];
        witness.written = use->target.decl;
        const bool dropsResult =
            clone->kind == DeclKind::Function && clone->type->is(TypeKind::Void) && !use->type->is(TypeKind::Void);
        if (clone->state->body->body.hasErrors || dropsResult || isMadeUpConstructor(program, requirement.decl, use))
            continue;
        witness.target = forwardedTo(program, clone, use);
        if (!witness.target)
            witness.target = identityRef(program, clone);
        Decl* callee =
            use->kind == ExprKind::Storage ? accessorOf(program, witness.written, clone->name) : witness.written;
        if (callee && callee->isCallable())
            assumeDerivatives(clone, derivativeInfoOf(program, callee));
        else
            assumeDerivatives(clone, {.isForward = true, .isBackward = true});
    }
    return witness;
}

/// `requirement` has the arguments of its interface, in terms of the generic parameters of `origin`.
const Witness& findWitness(Program& program, DeclRef requirement, Decl* origin) {
    const Type* key = intern(program, {.kind = TypeKind::Constant,
                                       .decl = requirement.decl,
                                       .value = origin->kind == DeclKind::Namespace,
                                       .arguments = requirement.arguments});
    if (const auto known = program.witnesses.find(key); known != program.witnesses.end())
        return *known->second;
    Witness* witness = program.arena.make<Witness>();
    program.witnesses[key] = witness;
    return *witness = findFunctionWitness(program, requirement, origin);
}

DeclRef findConstant(Program& program, DeclRef requirement) {
    for (const Member& member : lookupMember(program, conformerOf(requirement), requirement.decl->name)) {
        const Decl* decl = member.reference.decl;
        if (!decl->isRequirement() && (decl->kind == DeclKind::EnumCase ||
                                       (decl->kind == DeclKind::Variable && decl->storage == Storage::Constant)))
            return member.reference;
    }
    for (const Facet& facet : facetsOf(program, conformerOf(requirement)))
        for (Decl* parameter : facet.container.decl->generics)
            if (parameter->kind == DeclKind::ValueParameter && parameter->name == requirement.decl->name)
                return {parameter, facet.container.arguments};
    return {};
}

bool hasDefault(const Decl* requirement) {
    return requirement->syntax && (requirement->syntax->body || requirement->syntax->value);
}

bool isDifferentialMethod(const Decl* requirement) {
    return requirement->module->isLibrary && requirement->parent->name == NAME("IDifferentiable");
}

class ConformanceValidator {
public:
    ConformanceValidator(Program& program, Decl* container, const Facet& facet, Span span)
        : program_(program), container_(container), facet_(facet), span_(span), sink_(sinkFor(container)) {}

    void run() {
        if (facet_.container.decl->module->isLibrary && facet_.container.decl->name == NAME("IDifferentiable"))
            validateDifferential(program_, container_, span_);
        const size_t before = sink_.failures;
        for (Decl* requirement : facet_.container.decl->members)
            if (requirement->kind == DeclKind::AssociatedType)
                checkAssociatedType(requirement);
        if (sink_.failures != before)
            return;
        if (const auto broken = brokenConstraint(program_, facet_.container))
            sink_.add(Code::UnmetRequirement, span_, describeBroken(*broken));
        for (Decl* requirement : facet_.container.decl->members) {
            if (requirement->kind == DeclKind::Variable &&
                !findConstant(program_, {requirement, facet_.container.arguments}) && !hasDefault(requirement))
                missing(requirement);
            else if (requirement->isCallable())
                checkFunction(requirement);
            else if (requirement->kind == DeclKind::Property || requirement->kind == DeclKind::Subscript)
                for (Decl* accessor : requirement->members)
                    checkFunction(accessor);
        }
    }

private:
    void missing(Decl* requirement) {
        Decl* shown = requirement->kind == DeclKind::Accessor ? requirement->parent : requirement;
        const std::string accessor = shown == requirement ? "" : concat("the '", requirement->name, "' of ");
        Report& report = sink_.add(Code::UnmetRequirement, span_,
                                   concat(quoted(facet_.self), " lacks ", accessor, "'",
                                          show(program_, {shown, facet_.container.arguments}), "', which ",
                                          quoted(facet_.interface), " requires"));
        report.notes.emplace_back(requirement->span, "required here");
    }

    void checkAssociatedType(Decl* requirement) {
        if (!ownGenerics(requirement).empty())
            return;
        const DeclRef reference{requirement, facet_.container.arguments};
        const auto written = lookupMember(program_, facet_.self, requirement->name);
        if (namedType(program_, reference)->hasError) {
            if (written.empty() || written[0].reference.decl->isRequirement())
                missing(requirement);
            ++sink_.failures;
        } else if (const auto broken = brokenConstraint(program_, reference)) {
            const bool isWritten = !written.empty() && written[0].reference.decl->parent == container_;
            sink_.add(Code::UnmetRequirement, isWritten ? written[0].reference.decl->span : span_,
                      describeBroken(*broken));
        }
    }

    void checkFunction(Decl* requirement) {
        const Witness& witness = findWitness(program_, {requirement, facet_.container.arguments}, container_);
        Decl* written = witness.written && witness.written->parent == container_ ? witness.written : nullptr;
        if (!witness.target) {
            const auto& reports = witness.clone->state->body->sink.reports;
            if (hasDefault(requirement) || isDifferentialMethod(requirement) ||
                (reports.empty() && witness.clone->state->body->body.hasErrors))
                return;
            if (const auto namesakes = membersNamed(program_, container_, requirement->name);
                !written && namesakes.size() == 1 && !ownGenerics(requirement).empty() &&
                namesakes[0]->parameters.size() == requirement->parameters.size())
                written = namesakes[0];
            if (!written || !written->isCallable())
                return missing(requirement);
            sink_.add(Code::UnmetRequirement, written->span,
                      concat("'", written->name, "' does not match '",
                             show(program_, {requirement, facet_.container.arguments}), "' of ",
                             quoted(facet_.interface)));
            return;
        }
        if (!written || written->kind != DeclKind::Function)
            return;
        if (hasDefault(requirement) && !written->has(Modifier::Override) && !requirement->module->isLibrary)
            sink_.add(Code::UnmetRequirement, written->span,
                      concat("'", written->name, "' replaces a default of ", quoted(facet_.interface),
                             ", so it needs 'override'"));
        const DerivativeInfo wanted = isDifferentialMethod(requirement) && !container_->module->isLibrary
                                          ? DerivativeInfo{.isForward = true}
                                          : derivativeInfoOf(program_, requirement);
        if (((wanted.isBackward && !derivativeInfoOf(program_, written).isBackward) ||
             (wanted.isForward && !hasForwardDerivative(program_, written))) &&
            !requirement->attribute(NAME("MaybeDifferentiable")))
            sink_.add(
                Code::NotDifferentiable, written->span,
                concat("'", written->name, "' must be [Differentiable], as ", quoted(facet_.interface), " requires"));
    }

    Program& program_;
    Decl* container_;
    const Facet& facet_;
    Span span_;
    Sink& sink_;
};

} // namespace

Expr* Checker::makeForwardingTry(const Operand& callee, Span span) {
    tried_ = span;
    Expr* call = makeCall(callee, parameterValues(), span);
    return call->kind == ExprKind::Call && call->target.decl->errorType ? make(ExprKind::Try, call->type, span, {call})
                                                                        : call;
}

DeclRef resolveRequirement(Program& program, DeclRef requirement) {
    if (requirement.decl->kind == DeclKind::Variable) {
        const DeclRef found = findConstant(program, requirement);
        return found || !hasDefault(requirement.decl) ? found : requirement;
    }
    Decl* interface = enclosingType(requirement.decl->parent);
    const Types outer = requirement.arguments.first(interface->generics.size());
    const Facets& facets = facetsOf(program, conformerOf(requirement));
    const auto facet = std::ranges::find_if(facets, [&](const Facet& candidate) {
        return candidate.container.decl == interface && std::ranges::equal(candidate.container.arguments, outer);
    });
    if (facet != facets.end()) {
        // Looked up on the concrete type, so that its extensions count too.
        const Witness& witness = findWitness(program, {requirement.decl, keep(program, outer)},
                                             (facet->origin ? facet->origin.decl : interface)->module->root);
        if (witness.target)
            return substitute(program, witness.target, {witness.clone, requirement.arguments.subspan(outer.size())});
    }
    if (isDifferentialMethod(requirement.decl))
        return synthesizeDifferentialMethod(program, requirement);
    return hasDefault(requirement.decl) ? requirement : DeclRef();
}

void validateConformances(Program& program, Decl* container) {
    const Type* self = selfType(program, container);
    if (self->hasError || container->syntax->bases.empty() || container->syntax->isBroken ||
        container->syntax->isForward)
        return;
    const Checker scope(program, container);
    for (const Facet& facet : facetsOf(program, self)) {
        if (facet.origin.decl != container || facet.self != self ||
            (isEnum(self) && facet.container.decl->module->isLibrary))
            continue;
        const auto& bases = basesOf(program, container);
        const auto base = std::ranges::find_if(
            bases, [&](const Base& written) { return findInterface(program, written.type, facet.container.decl); });
        ConformanceValidator(program, container, facet, base == bases.end() ? container->span : base->span).run();
    }
}

} // namespace slanglens::sema
