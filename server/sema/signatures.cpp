// Works out the types in a declaration's header, on demand.

#include "sema/checker.h"
#include "sema/conformance.h"

#include <algorithm>

namespace slanglens::sema {
namespace {

bool isNoDiffType(const syntax::Expr* type) { return type && type->kind == syntax::ExprKind::NoDiff; }

void resolveVariable(Program& program, Decl* decl) {
    const syntax::Decl& syntax = *decl->syntax;
    Checker checker(program, decl);
    decl->type = syntax.type ? checker.checkType(*syntax.type) : nullptr;
    const bool isUnsized =
        decl->type && decl->type->is(TypeKind::Array) && decl->type->arguments.size() == 1 && syntax.value;
    if (!decl->type || isUnsized) {
        Expr* value = syntax.value ? checker.checkExpr(*syntax.value) : nullptr;
        decl->type = checker.checkInitializer(syntax, decl->type, value);
        decl->state->initializer = value;
        decl->state->valueStage = Stage::Done;
    }
    if (!syntax.bitWidth || decl->type->hasError)
        return;
    const int64_t width = knownInteger(checker.checkConstant(*syntax.bitWidth)).value_or(1);
    if (syntax.bitWidth->kind == syntax::ExprKind::Float)
        checker.error(Code::InvalidDeclaration, syntax.bitWidth->span, "the width of a bit field must be an integer");
    else if (!decl->type->is(TypeKind::Scalar) || !isInteger(decl->type->scalar))
        checker.error(Code::InvalidDeclaration, decl->span, "a bit field must have an integer type");
    else if (width < 0 || width > int64_t{8} * byteSize(decl->type->scalar))
        checker.error(Code::InvalidDeclaration, decl->span, quoted(decl->type), " cannot hold ", width, " bits");
    else
        decl->bitWidth = static_cast<uint8_t>(width);
}

Direction directionOfThis(const Decl* function) {
    const auto isMarked = [&](Name name) {
        return function->attribute(name) || (function->kind == DeclKind::Accessor && function->parent->attribute(name));
    };
    if (isMarked(NAME("__ref")) || function->has(Modifier::Ref))
        return Direction::Ref;
    const bool mutatesByDefault = function->kind == DeclKind::Accessor && function->name != NAME("get");
    return isMarked(NAME("mutating")) || (mutatesByDefault && !isMarked(NAME("nonmutating"))) ? Direction::InOut
                                                                                              : Direction::In;
}

void resolveFunction(Program& program, Decl* decl) {
    Checker checker(program, decl);
    Decl* container = decl->kind == DeclKind::Accessor ? decl->parent->parent : decl->parent;
    const Type* self = isTypeContainer(container) ? selfType(program, container) : program.error;
    if (isInstanceMember(decl) || decl->kind == DeclKind::Constructor) {
        decl->thisType = self;
        decl->direction = decl->isCallable() ? directionOfThis(decl) : Direction::In;
    }
    if (decl->kind == DeclKind::Accessor) {
        const Type* stored = resolve(program, decl->parent)->type;
        const bool isSetter = decl->name == NAME("set");
        decl->type = isSetter ? program.voidType : stored;
        if (decl->parent->has(Modifier::NoDiff))
            decl->modifiers.add(Modifier::NoDiff);
        for (Decl* parameter : decl->parameters) {
            const bool isIndex = parameter->index < decl->parent->parameters.size();
            if (!isIndex && parameter->syntax && parameter->syntax->type)
                continue;
            const Decl* model = isIndex ? decl->parent->parameters[parameter->index] : decl->parent;
            parameter->type = model->type;
            parameter->direction = isIndex ? model->direction : Direction::In;
            if (model->has(Modifier::NoDiff))
                parameter->modifiers.add(Modifier::NoDiff);
            parameter->state->signature = Stage::Done;
        }
    } else if (decl->kind == DeclKind::Constructor) {
        decl->type = self;
    } else {
        decl->type = decl->syntax->type ? checker.checkType(*decl->syntax->type) : program.voidType;
    }
    for (Decl* parameter : decl->parameters)
        resolve(program, parameter);
    if (decl->syntax && decl->syntax->errorType)
        decl->errorType = checker.checkType(*decl->syntax->errorType);
}

void resolveEnum(Program& program, Decl* decl) {
    decl->type = scalarType(program, Scalar::I32);
    for (const Base& base : basesOf(program, decl))
        if (base.type->is(TypeKind::Scalar) && !isFloat(base.type->scalar))
            decl->type = base.type;
}

void resolveHeader(Program& program, Decl* decl) {
    const syntax::Expr* written = decl->syntax ? decl->syntax->type : nullptr;
    if (isNoDiffType(written))
        decl->modifiers.add(Modifier::NoDiff);
    switch (decl->kind) {
    case DeclKind::Function:
    case DeclKind::Constructor:
    case DeclKind::Subscript:
    case DeclKind::Property:
    case DeclKind::Accessor: return resolveFunction(program, decl);
    case DeclKind::Variable: return resolveVariable(program, decl);
    case DeclKind::Enum: return resolveEnum(program, decl);
    case DeclKind::Error: decl->type = program.error; return;
    case DeclKind::EnumCase:
        decl->type = decl->parent->kind == DeclKind::Enum ? selfType(program, decl->parent) : program.error;
        return;
    case DeclKind::ValueParameter:
        decl->type = written ? Checker(program, decl->parent).checkType(*written) : scalarType(program, Scalar::I32);
        return;
    case DeclKind::Parameter: decl->direction = directionOf(decl->modifiers); [[fallthrough]];
    case DeclKind::TypeAlias:
    case DeclKind::Extension: decl->type = written ? Checker(program, decl).checkType(*written) : program.error; return;
    case DeclKind::Struct:
    case DeclKind::AssociatedType: decl->type = written ? Checker(program, decl).checkType(*written) : nullptr; return;
    default: return;
    }
}

const Type* checkBound(Checker& checker, const syntax::Expr& syntax) {
    const Type* bound = checker.checkType(syntax);
    if (isInterface(bound) || bound->hasError || bound->is(TypeKind::Parameter))
        return bound;
    const bool meansValue = bound->is(TypeKind::Scalar);
    return checker
        .error(Code::InvalidDeclaration, syntax.span, quoted(bound),
               " is not an interface, so it cannot be a constraint",
               meansValue ? "; for a generic value, write 'let' before the name" : "")
        ->type;
}

/// A constraint on each element of a pack is kept as one on the pack.
const Type* checkSubject(Checker& checker, const syntax::Expr& syntax) {
    const Type* subject = checker.checkGenericArgument(syntax);
    return subject->is(TypeKind::Each) ? subject->element() : subject;
}

void addWhereClause(Program& program, Checker& checker, const syntax::Constraint& written,
                    std::vector<Constraint>& out) {
    Constraint constraint{
        .isOptional = written.isOptional, .isImplicit = written.isImplicit, .span = written.left->span};
    if (written.kind == syntax::ConstraintKind::Predicate) {
        const syntax::Expr& call = *written.left;
        if (call.kind != syntax::ExprKind::Call || call.arguments.size() != 1 ||
            (call.left->name != NAME("nonempty") && call.left->name != NAME("__hasDiffTypeInfo"))) {
            checker.error(Code::InvalidDeclaration, call.span,
                          "a constraint has the form 'T : I', 'T == U', 'T(U)' or 'nonempty(P)'");
            return;
        }
        constraint.kind = ConstraintKind::NonEmpty;
        constraint.subject = checkSubject(checker, *call.arguments[0]);
        if (call.left->name != NAME("nonempty"))
            constraint.kind = ConstraintKind::HasDifferential;
        else if (!isPack(constraint.subject) && !constraint.subject->hasError)
            checker.error(Code::InvalidDeclaration, call.span, "'nonempty' takes a pack");
    } else {
        constraint.subject = checkSubject(checker, *written.left);
        constraint.kind = written.kind == syntax::ConstraintKind::Conforms ? ConstraintKind::Conforms
                          : written.kind == syntax::ConstraintKind::Equals ? ConstraintKind::Equals
                                                                           : ConstraintKind::Converts;
        constraint.bound = constraint.kind == ConstraintKind::Conforms ? checkBound(checker, *written.right)
                                                                       : checker.checkGenericArgument(*written.right);
        if (constraint.kind == ConstraintKind::Equals && isInterface(constraint.bound))
            constraint.bound = checker
                                   .error(Code::InvalidDeclaration, written.right->span,
                                          "a type cannot equal an interface; write ':' to make it conform")
                                   ->type;
    }
    addConstraint(program, constraint, out);
}

/// Runs `work` once. An answer given while it runs is partial.
template <class Work>
void once(Program& program, Stage& stage, Work work) {
    program.partialAnswers += stage == Stage::Working;
    if (stage != Stage::Pending)
        return;
    stage = Stage::Working;
    work();
    stage = Stage::Done;
}

/// Reads the bases of `base` in turn. False if the chain grows too long.
bool inherit(Program& program, Decl* heir, Decl* base) {
    const DepthGuard guard(program);
    if (program.depth >= limit::definitionDepth)
        return false;
    basesOf(program, base);
    const uint32_t depth = base->state->inheritanceDepth + 1;
    if (depth <= limit::inheritanceDepth)
        heir->state->inheritanceDepth = std::max<uint8_t>(heir->state->inheritanceDepth, depth);
    return depth <= limit::inheritanceDepth;
}

bool defines(const Decl* decl) {
    const syntax::Decl& syntax = *decl->syntax;
    return decl->isCallable()                 ? syntax.body != nullptr
           : decl->kind == DeclKind::Variable ? syntax.value != nullptr
                                              : !syntax.isForward || syntax.type;
}

} // namespace

void addConstraint(Program& program, Constraint constraint, std::vector<Constraint>& out) {
    if (constraint.subject == constraint.bound)
        return;
    // An equality rewrites its subject, so the subject must be the side that is unknown, or the longer path.
    const bool isReversed = constraint.kind == ConstraintKind::Equals && isAbstract(constraint.bound) &&
                            (!isAbstract(constraint.subject) || (constraint.subject->is(TypeKind::Parameter) &&
                                                                 mentions(constraint.bound, constraint.subject->decl)));
    if (isReversed && !isValueArgument(constraint.subject))
        std::swap(constraint.subject, constraint.bound);
    program.reduced.erase(constraint.subject);
    program.facets.erase(constraint.subject);
    out.push_back(constraint);
}

Direction directionOf(syntax::Modifiers modifiers) {
    if (modifiers.has(Modifier::Ref))
        return Direction::Ref;
    if (modifiers.has(Modifier::ConstRef))
        return Direction::ConstRef;
    return !modifiers.has(Modifier::Out) ? Direction::In
           : modifiers.has(Modifier::In) ? Direction::InOut
                                         : Direction::Out;
}

Decl* resolve(Program& program, Decl* decl) {
    DeclState& state = *decl->state;
    if (state.signature == Stage::Done)
        return decl;
    // A type's header may name its members, and looking up any name inside the type needs that header.
    if (Decl* container = state.signature == Stage::Pending ? enclosingType(decl->parent) : nullptr) {
        if (container->state->constraintStage == Stage::Pending)
            constraintsOf(program, container);
        if (container->state->baseStage == Stage::Pending && container->state->constraintStage != Stage::Working)
            basesOf(program, container);
    }
    if (state.signature == Stage::Working && !decl->type && (decl->kind != DeclKind::Struct || decl->syntax->type)) {
        sinkFor(decl).add(Code::RecursiveDefinition, decl->span,
                          concat("the type of '", decl->name, "' depends on itself"));
        decl->type = program.error;
    }
    for (Decl* parameter : decl->parameters)
        if (state.signature == Stage::Working && !parameter->type)
            parameter->type = program.error;
    once(program, state.signature, [&] {
        const DepthGuard guard(program);
        if (guard.isExceeded())
            decl->type = program.error;
        else
            resolveHeader(program, decl);
    });
    return decl;
}

const std::vector<Constraint>& constraintsOf(Program& program, Decl* decl) {
    std::vector<Constraint>& constraints = decl->state->constraints;
    if (!decl->syntax)
        return constraints;
    once(program, decl->state->constraintStage, [&] {
        Checker checker(program, decl);
        const auto addBounds = [&](const Decl* bounded, const Type* subject) {
            for (const syntax::Expr* bound : bounded->syntax->bases)
                constraints.push_back({.subject = subject, .bound = checkBound(checker, *bound), .span = bound->span});
        };
        if (decl->kind == DeclKind::TypeParameter)
            return addBounds(decl, parameterType(program, decl));
        for (Decl* parameter : ownGenerics(decl))
            addBounds(parameter, parameterType(program, parameter));
        if (decl->kind == DeclKind::AssociatedType)
            addBounds(decl, makeType(program, TypeKind::Associated, identityRef(program, decl)));
        for (const syntax::Constraint* written : decl->syntax->constraints)
            addWhereClause(program, checker, *written, constraints);
        for (const Decl* member : decl->members)
            if (member->kind == DeclKind::Constraint && decl->kind == DeclKind::Interface)
                for (const syntax::Constraint* written : member->syntax->constraints)
                    addWhereClause(program, checker, *written, constraints);
    });
    return constraints;
}

std::vector<Constraint> optionalConstraints(Program& program, Decl* scope) {
    std::vector<Constraint> found;
    for (; scope; scope = scope->parent)
        std::ranges::copy_if(constraintsOf(program, scope), std::back_inserter(found), &Constraint::isOptional);
    return found;
}

const std::vector<Base>& basesOf(Program& program, Decl* decl) {
    std::vector<Base>& bases = decl->state->bases;
    if (!decl->syntax || decl->syntax->bases.empty() || !isTypeContainer(decl))
        return bases;
    once(program, decl->state->baseStage, [&] {
        Checker checker(program, decl);
        for (const syntax::Expr* written : decl->syntax->bases) {
            const Type* type = checker.checkType(*written);
            if (type->is(TypeKind::Nominal)) {
                const bool isWorking = type->decl->state->baseStage == Stage::Working;
                if (isWorking && (isStruct(type) || decl->kind == DeclKind::Interface))
                    type =
                        checker
                            .error(Code::RecursiveDefinition, written->span, "'", decl->name, "' inherits from itself")
                            ->type;
                else if (type->decl->kind == decl->kind && !inherit(program, decl, type->decl))
                    type = checker
                               .error(Code::LimitExceeded, written->span, "'", decl->name,
                                      "' inherits through more than ", limit::inheritanceDepth, " bases")
                               ->type;
            }
            bases.push_back({type, written->span});
        }
    });
    return bases;
}

const Type* defaultOf(Program& program, Decl* parameter) {
    const syntax::Decl* syntax = parameter->syntax;
    const syntax::Expr* written = !syntax                                      ? nullptr
                                  : parameter->kind == DeclKind::TypeParameter ? syntax->type
                                                                               : syntax->value;
    if (written)
        once(program, parameter->state->valueStage,
             [&] { parameter->state->value = Checker(program, parameter->parent).checkGenericArgument(*written); });
    return parameter->state->value;
}

const Type* caseValueOf(Program& program, Decl* enumCase) {
    if (enumCase->state->valueStage == Stage::Working)
        sinkFor(enumCase).add(Code::RecursiveDefinition, enumCase->span,
                              concat("the value of '", enumCase->name, "' depends on itself"));
    once(program, enumCase->state->valueStage, [&] {
        Decl* owner = resolve(program, enumCase->parent);
        if (owner->kind != DeclKind::Enum)
            return;
        Checker checker(program, enumCase);
        if (const syntax::Expr* written = enumCase->syntax->value) {
            enumCase->state->value = checker.requireConstant(checker.convert(checker.checkExpr(*written), owner->type));
            return;
        }
        // Counts from the nearest case above whose value is written or known.
        const bool isFlags = owner->attribute(NAME("Flags"));
        const Type* value = integerType(program, isFlags);
        int64_t steps = 0;
        if (enumCase->index == UINT32_MAX)
            for (size_t position = 0; position < owner->members.size(); ++position)
                if (owner->members[position]->kind == DeclKind::EnumCase)
                    owner->members[position]->index = static_cast<uint32_t>(position);
        for (size_t above = enumCase->index; above-- > 0;) {
            Decl* previous = owner->members[above];
            steps += previous->kind == DeclKind::EnumCase;
            if (previous->kind == DeclKind::EnumCase && (previous->state->value || previous->syntax->value)) {
                value = caseValueOf(program, previous);
                break;
            }
        }
        const bool startsFlags = isFlags && knownInteger(value) == 0;
        const Type* operands[] = {startsFlags ? integerType(program, 1) : value,
                                  integerType(program, steps - startsFlags)};
        enumCase->state->value = foldOperation(program, {.kind = TypeKind::Operation,
                                                         .scalar = owner->type->scalar,
                                                         .op = isFlags ? Operator::ShiftLeft : Operator::Add,
                                                         .arguments = operands});
    });
    return enumCase->state->value ? enumCase->state->value : program.error;
}

std::span<Decl* const> fieldsOf(Program& program, Decl* structDecl) {
    std::vector<Decl*>& fields = structDecl->state->fields;
    if (structDecl->state->isSynthesized)
        return fields;
    once(program, structDecl->state->fieldStage, [&] {
        std::vector<Decl*> found;
        if (const Type* base =
                baseStruct(program, makeType(program, TypeKind::Nominal, identityRef(program, structDecl)))) {
            found.push_back(synthesize(program.arena, DeclKind::Variable, NAME("$base"), structDecl, structDecl->span));
            found.back()->storage = Storage::Field;
            found.back()->type = base;
        }
        for (Decl* member : structDecl->members)
            if (member->kind == DeclKind::Variable && member->storage == Storage::Field)
                found.push_back(member);
        for (Decl* field : found) {
            field->index = static_cast<uint32_t>(fields.size());
            fields.push_back(field);
        }
        for (Decl* field : found)
            if (field->state->signature == Stage::Pending)
                resolve(program, field);
    });
    return fields;
}

bool haveSameParameters(Program& program, Decl* a, Decl* b) {
    if (a->parameters.size() != b->parameters.size() || a->generics.size() != b->generics.size())
        return false;
    const DeclRef renamed{resolve(program, b), identityRef(program, resolve(program, a)).arguments};
    const auto isSame = [&](const Type* mine, const Type* theirs) {
        return mine == substitute(program, theirs, renamed);
    };
    return std::ranges::equal(a->parameters, b->parameters,
                              [&](const Decl* mine, const Decl* theirs) {
                                  return isSame(mine->type, theirs->type) &&
                                         (mine->direction == Direction::In) == (theirs->direction == Direction::In);
                              }) &&
           std::ranges::equal(a->generics, b->generics, {}, &Decl::kind, &Decl::kind) &&
           std::ranges::equal(constraintsOf(program, a), constraintsOf(program, b),
                              [&](const Constraint& mine, const Constraint& theirs) {
                                  return isSame(mine.subject, theirs.subject) && isSame(mine.bound, theirs.bound);
                              });
}

Decl* definitionOf(Program& program, Decl* decl) {
    const bool mayBeOpen = decl->kind == DeclKind::Function || decl->kind == DeclKind::Struct ||
                           (decl->kind == DeclKind::Variable && decl->has(Modifier::Extern));
    if (!decl->syntax || decl->module->isLibrary || !mayBeOpen || decl->isRequirement() ||
        (defines(decl) && !decl->has(Modifier::Extern)))
        return decl;
    if (decl->state->definition)
        return decl->state->definition;
    std::vector<Decl*> containers{decl->parent};
    for (Module* module : program.modules)
        if (decl->parent->kind == DeclKind::Namespace && (decl->has(Modifier::Extern) || decl->isCallable()))
            containers.push_back(module->root);
    decl->state->definition = decl;
    for (Decl* container : containers)
        for (Decl* other : membersNamed(program, container, decl->name))
            if (other != decl && other->kind == decl->kind && defines(other) && !other->has(Modifier::Extern) &&
                (container == decl->parent || other->has(Modifier::Export) ||
                 std::ranges::count(decl->module->imports, other->module)) &&
                (!decl->isCallable() || haveSameParameters(program, decl, other)))
                return decl->state->definition = other;
    return decl;
}

const Type* attributeInteger(Program& program, Decl* decl, const syntax::Attribute& attribute, size_t argument) {
    if (argument >= attribute.arguments.size())
        return nullptr;
    Checker checker(program, decl);
    const Checker::Probe probe(checker);
    const Type* value = checker.checkConstant(*attribute.arguments[argument]);
    return value->hasError ? nullptr : value;
}

} // namespace slanglens::sema
