#include "sema/inference.h"

#include "sema/checker.h"
#include "sema/conformance.h"
#include "sema/numeric.h"

#include <algorithm>

namespace slanglens::sema {
namespace {

bool isNonEmpty(Program& program, const Type* pack) {
    if (pack->is(TypeKind::Pack))
        return std::ranges::any_of(
            pack->arguments, [&](const Type* element) { return !isPack(element) || isNonEmpty(program, element); });
    if (pack->is(TypeKind::Expand))
        return isNonEmpty(program, expandedPack(pack));
    return !pack->is(TypeKind::Parameter) ||
           std::ranges::count(constraintsAbout(program, pack), ConstraintKind::NonEmpty, &Constraint::kind);
}

bool areEqual(Program& program, const Type* a, const Type* b) {
    if (a->is(TypeKind::Pack) && !isPack(b))
        return std::ranges::all_of(a->arguments, [&](const Type* element) { return areEqual(program, element, b); });
    if (isPack(a) && !isPack(b))
        a = makeType(program, TypeKind::Each, {a});
    if (isValueArgument(a) && a->isGeneric) {
        const Type* pack = a->is(TypeKind::Query) ? a->element() : a;
        if (pack->is(TypeKind::Parameter))
            for (const Constraint& stated : constraintsOf(program, pack->decl->parent))
                if (stated.subject == a && stated.bound == b)
                    return true;
        return a == b;
    }
    return canonical(program, a) == canonical(program, b);
}

bool holds(Program& program, const Constraint& constraint, Decl* scope) {
    if (constraint.subject->hasError || (constraint.bound && constraint.bound->hasError))
        return true;
    switch (constraint.kind) {
    case ConstraintKind::Conforms: return conformsTo(program, constraint.subject, constraint.bound);
    case ConstraintKind::Equals: return areEqual(program, constraint.subject, constraint.bound);
    case ConstraintKind::HasDifferential:
        return constraint.subject->isGeneric || differentialOf(program, constraint.subject);
    case ConstraintKind::NonEmpty: return isNonEmpty(program, constraint.subject);
    case ConstraintKind::Converts:
        return Checker(program, scope, Checker::KeepAssumptions{})
            .isConvertible(constraint.bound, constraint.subject, !constraint.isImplicit);
    }
    return false;
}

} // namespace

Inference::Inference(Program& program, DeclRef partial)
    : program_(program), decl_(partial.decl), firstOwn_(decl_->parent->generics.size()),
      arguments_(partial.arguments.begin(), partial.arguments.end()) {
    arguments_.resize(firstOwn_);
    arguments_.resize(firstOwn_ + ownGenerics(decl_).size());
    bindings_.resize(arguments_.size(), Binding::Open);
}

bool Inference::give(Types arguments) {
    const auto own = ownGenerics(decl_);
    const size_t given = arguments.size();
    auto packsLeft = static_cast<size_t>(
        std::ranges::count_if(own, [](const Decl* parameter) { return parameter->has(Modifier::Pack); }));
    for (Decl* parameter : own) {
        if (arguments.empty())
            break;
        const bool takesPack = parameter->has(Modifier::Pack);
        // Several packs share the arguments equally.
        if (takesPack && arguments.size() % packsLeft != 0)
            break;
        const Types taken = arguments.first(takesPack ? arguments.size() / packsLeft-- : 1);
        for (const Type* argument : taken) {
            const bool wantsValue = parameter->kind == DeclKind::ValueParameter;
            if (argument->hasError || argument->is(TypeKind::Pack) || isValueArgument(argument) == wantsValue)
                continue;
            explain_ = [=] {
                return concat("'", parameter->name, "' takes a ", wantsValue ? "value" : "type", ", and '",
                              show(argument), "' is not one");
            };
            return false;
        }
        arguments_[parameter->index] = takesPack ? packType(program_, taken) : taken[0];
        bindings_[parameter->index] = Binding::Given;
        arguments = arguments.subspan(taken.size());
    }
    if (arguments.empty())
        return true;
    explain_ = [decl = decl_, given] {
        return concat("'", decl->name, "' takes ", counted(ownGenerics(decl).size(), "generic argument"), ", not ",
                      given);
    };
    return false;
}

bool Inference::isOwn(const Type* type) const {
    return type->is(TypeKind::Parameter) && type->decl->parent == decl_ && type->decl->index < arguments_.size();
}

void Inference::bind(const Type* parameter, const Type* actual, Binding strength) {
    const Type*& bound = arguments_[parameter->decl->index];
    Binding& binding = bindings_[parameter->decl->index];
    if (actual->is(TypeKind::InitializerList) || actual->is(TypeKind::None))
        return;
    if (strength == Binding::Convertible && binding == strength && bound != actual) {
        if (const Type* common = commonNumericType(program_, bound, actual))
            bound = common;
        else if (bound->is(TypeKind::NullPointer) || conformsTo(program_, bound, actual))
            bound = actual;
    } else if (strength > binding || (strength == binding && knownInteger(bound) == 1 && strength != Binding::Given)) {
        bound = actual;
        binding = strength;
    }
}

void Inference::unifyShapes(const Type* pattern, const Type* actual, bool mayConvert) {
    if (pattern->kind == actual->kind) {
        unify(pattern->element(), actual->element(), mayConvert);
        for (size_t index = 1; index < pattern->arguments.size(); ++index)
            unify(pattern->arguments[index], actual->arguments[index], false);
    } else if (mayConvert && !isShaped(actual)) {
        unify(pattern->element(), actual, true);
        if (pattern->is(TypeKind::Vector) && isOwn(pattern->arguments[1]))
            bind(pattern->arguments[1], integerType(program_, 1), Binding::Guessed);
    }
}

void Inference::unifyExpansion(const Type* pattern, const Type* actual) {
    for (Decl* parameter : ownGenerics(decl_)) {
        if (!parameter->has(Modifier::Pack) || !mentions(pattern, parameter))
            continue;
        TypeList elements;
        for (const Type* element : elementsOf(program_, actual)) {
            Inference round(program_, {decl_, arguments_});
            round.unify(pattern->element(), isPack(element) ? makeType(program_, TypeKind::Each, {element}) : element,
                        false);
            const Type* found = round.arguments_[parameter->index];
            if (!found)
                return;
            elements.push_back(isPack(element) ? makeType(program_, TypeKind::Expand, {found}) : found);
            for (Decl* other : ownGenerics(decl_))
                if (!other->has(Modifier::Pack) && round.arguments_[other->index])
                    bind(parameterType(program_, other), round.arguments_[other->index], Binding::Exact);
        }
        bind(parameterType(program_, parameter), packType(program_, elements), Binding::Exact);
    }
}

void Inference::unify(const Type* pattern, const Type* actual, bool mayConvert) {
    if (!pattern->isGeneric)
        return;
    if (isOwn(pattern))
        return bind(pattern, actual, mayConvert && !isPack(pattern) ? Binding::Convertible : Binding::Exact);
    switch (pattern->kind) {
    case TypeKind::Vector:
    case TypeKind::Matrix: return unifyShapes(pattern, actual, mayConvert);
    case TypeKind::Each: return unify(pattern->element(), actual, false);
    case TypeKind::Expand: return unifyExpansion(pattern, actual);
    case TypeKind::Associated:
    case TypeKind::Parameter: return;
    case TypeKind::Pack: {
        Types elements = elementsOf(program_, actual);
        const auto packs = static_cast<size_t>(std::ranges::count_if(pattern->arguments, isPack));
        if (elements.size() + packs < pattern->arguments.size())
            return;
        // Several packs share equally what the other elements leave.
        const size_t share = packs ? (elements.size() + packs - pattern->arguments.size()) / packs : 0;
        for (const Type* part : pattern->arguments) {
            unify(part, isPack(part) ? packType(program_, elements.first(share)) : elements[0], false);
            elements = elements.subspan(isPack(part) ? share : 1);
        }
        return;
    }
    case TypeKind::Operation:
        // N + 1 against 4.
        if (pattern->op == Operator::Add && knownInteger(pattern->arguments[1]) && knownInteger(actual) &&
            isOwn(pattern->element()))
            bind(pattern->element(), integerType(program_, actual->value - pattern->arguments[1]->value),
                 Binding::Guessed);
        return;
    default: break;
    }
    if (pattern->is(TypeKind::Nominal) && pattern->decl != actual->decl && mayConvert) {
        if (const Facet* facet = findInterface(program_, actual, pattern->decl))
            actual = facet->interface ? facet->interface : facet->self;
        else if (isLibraryType(pattern, NAME("Optional")) && isOwn(pattern->element()))
            return bind(pattern->element(), actual, Binding::Guessed);
    }
    if (pattern->kind != actual->kind || pattern->decl != actual->decl)
        return;
    for (size_t index = 0; index < std::min(pattern->arguments.size(), actual->arguments.size()); ++index)
        unify(pattern->arguments[index], actual->arguments[index], false);
    // An unsized array has the members of the sized ones.
    if (pattern->is(TypeKind::Array) && pattern->arguments.size() > actual->arguments.size() &&
        decl_->kind == DeclKind::Extension)
        unify(pattern->arguments[1], integerType(program_, 0), false);
}

void Inference::widenToConform(const Constraint& constraint) {
    const Type*& bound = arguments_[constraint.subject->decl->index];
    if (bindings_[constraint.subject->decl->index] != Binding::Convertible || constraint.bound->isGeneric)
        return;
    if (!bound->is(TypeKind::Scalar) || conformsTo(program_, bound, constraint.bound))
        return;
    for (const Scalar wider : {bound->scalar, Scalar::I32, Scalar::U32, Scalar::F32}) {
        const Type* candidate = scalarType(program_, wider);
        const bool isImplicit = wider >= bound->scalar && !(bound->is(Scalar::Bool) && isFloat(wider));
        if (isImplicit && conformsTo(program_, candidate, constraint.bound)) {
            bound = candidate;
            return;
        }
    }
}

void Inference::learnFromConstraints() {
    for (const Constraint& constraint : std::vector(constraintsOf(program_, decl_))) {
        if (constraint.kind == ConstraintKind::Conforms && isOwn(constraint.subject) && !constraint.isOptional)
            widenToConform(constraint);
        if (!constraint.bound || isValueArgument(constraint.subject))
            continue;
        const auto isKnown = [&](const Type* type) {
            return std::ranges::none_of(ownGenerics(decl_), [&](Decl* parameter) {
                return !arguments_[parameter->index] && mentions(type, parameter);
            });
        };
        if (constraint.kind == ConstraintKind::Equals && isKnown(constraint.bound) && isOwn(constraint.subject) &&
            !isPack(constraint.subject))
            bind(constraint.subject, substitute(program_, constraint.bound, {decl_, arguments_}), Binding::Exact);
        if (isKnown(constraint.bound) && constraint.kind != ConstraintKind::Conforms)
            continue;
        if (!constraint.bound->isGeneric || !isKnown(constraint.subject))
            continue;
        const Type* subject = substitute(program_, constraint.subject, {decl_, arguments_});
        if (constraint.kind == ConstraintKind::Equals)
            unify(constraint.bound, subject, false);
        else if (const Facet* facet = findInterface(program_, subject, constraint.bound->decl);
                 facet && facet->interface)
            if (!isKnown(constraint.bound) ||
                !conformsTo(program_, subject, substitute(program_, constraint.bound, {decl_, arguments_})))
                unify(constraint.bound, facet->interface, false);
    }
}

bool Inference::fillDefaults() {
    for (Decl* parameter : ownGenerics(decl_)) {
        const Type*& argument = arguments_[parameter->index];
        if (argument)
            continue;
        const Type* fallback = parameter->has(Modifier::Pack) ? packType(program_, {}) : defaultOf(program_, parameter);
        const bool isReady = fallback && std::ranges::none_of(ownGenerics(decl_), [&](Decl* other) {
                                 return !arguments_[other->index] && mentions(fallback, other);
                             });
        if (!isReady) {
            explain_ = [=] {
                return concat("the generic argument '", parameter->name, "' of '", parameter->parent->name,
                              "' is not given and cannot be inferred");
            };
            return false;
        }
        argument = substitute(program_, fallback, {decl_, arguments_});
        learnFromConstraints();
    }
    return true;
}

DeclRef Inference::solve(bool checksConstraints) {
    // Each round may settle the argument that the next needs.
    for (ptrdiff_t open = -1; checksConstraints && open != 0 && open != std::ranges::count(arguments_, nullptr);) {
        open = std::ranges::count(arguments_, nullptr);
        learnFromConstraints();
    }
    if (!fillDefaults())
        return {};
    const DeclRef solved{decl_, keep(program_, arguments_)};
    if (const auto broken = checksConstraints ? brokenConstraint(program_, solved) : std::nullopt) {
        explain_ = [constraint = *broken] { return describeBroken(constraint); };
        return {};
    }
    return solved;
}

std::optional<Constraint> brokenConstraint(Program& program, DeclRef reference) {
    for (Constraint constraint : std::vector(constraintsOf(program, reference.decl))) {
        const bool isAboutThis = reference.decl->kind == DeclKind::Interface &&
                                 mentions(constraint.subject, reference.decl->generics.back());
        if (constraint.isOptional || (isAboutThis && reference.arguments.size() < reference.decl->generics.size()))
            continue;
        constraint.subject = substitute(program, constraint.subject, reference);
        constraint.bound = substitute(program, constraint.bound, reference);
        if (!holds(program, constraint, reference.decl))
            return constraint;
    }
    return std::nullopt;
}

std::string describeBroken(const Constraint& constraint) {
    const std::string subject = concat("'", show(constraint.subject), "'");
    switch (constraint.kind) {
    case ConstraintKind::Conforms: return concat(subject, " does not conform to '", show(constraint.bound), "'");
    case ConstraintKind::Equals: return concat(subject, " must be '", show(constraint.bound), "'");
    case ConstraintKind::Converts: return concat("'", show(constraint.bound), "' does not convert to ", subject);
    case ConstraintKind::HasDifferential: return subject + " is not differentiable";
    case ConstraintKind::NonEmpty: break;
    }
    return "the pack of generic arguments must not be empty";
}

} // namespace slanglens::sema
