// The Differential of a type, and the members that the language makes for it.

#include "sema/checker.h"
#include "sema/conformance.h"
#include "sema/derivatives.h"

#include <algorithm>

namespace slanglens::sema {
namespace {

/// The library interface through which the type is differentiable, or null.
const Facet* differentiableFacet(Program& program, const Type* type) {
    if (type->isIntegerOrBool())
        return nullptr;
    const Facet* facet = findInterface(program, type, libraryDecl(program, NAME("IDifferentiable")));
    return facet ? facet : findInterface(program, type, libraryDecl(program, NAME("IDifferentiablePtrType")));
}

const Type* differentialOfField(Program& program, const Decl* field, const Type* type) {
    const bool isValue = !field->has(Modifier::NoDiff) && conformsToLibrary(program, type, NAME("IDifferentiable"));
    return isValue ? differentialOf(program, type) : nullptr;
}

/// In terms of the generic parameters of `origin`, which declares the conformance.
const Type* makeDifferentialStruct(Program& program, Decl* origin) {
    const Checker scope(program, origin);
    const Type* self = selfType(program, origin);
    Decl* made = synthesize(program.arena, DeclKind::Struct, NAME("Differential"), origin, origin->span);
    made->state->isSynthesized = true;
    made->state->bases = {{libraryType(program, NAME("IDifferentiable")), origin->span}};
    made->state->differential = origin->state->differential = selfType(program, made);
    bool isOwnDifferential = isStruct(self);
    for (Decl* field : isStruct(self) ? fieldsOf(program, self->decl) : std::span<Decl* const>()) {
        const Type* type = fieldType(program, self, field);
        const Type* differential = differentialOfField(program, field, type);
        isOwnDifferential &= differential == type;
        if (!differential)
            continue;
        Decl* member = synthesize(program.arena, DeclKind::Variable, field->name, made, field->span);
        member->storage = Storage::Field;
        member->type = differential;
        member->index = static_cast<uint32_t>(made->state->fields.size());
        made->state->fields.push_back(member);
        addMember(made, member);
    }
    return isOwnDifferential ? self : made->state->differential;
}

/// Part `index` of a struct, tuple or array.
Expr* partOf(Program& program, Checker& checker, Expr* whole, size_t index) {
    const Span span = whole->span;
    if (isStruct(whole->type))
        return checker.makeField(whole, fieldsOf(program, whole->type->decl)[index], span);
    return checker.makeIndex(
        whole, ExprList{checker.makeInteger(scalarType(program, Scalar::I32), static_cast<int64_t>(index), span)},
        span);
}

} // namespace

const Type* synthesizeDifferential(Program& program, const Type* type) {
    if (type->is(TypeKind::Array)) {
        TypeList parts(type->arguments.begin(), type->arguments.end());
        parts[0] = differentialOf(program, parts[0]);
        return parts[0] ? intern(program, {.kind = TypeKind::Array, .arguments = parts}) : program.error;
    }
    if (type->is(TypeKind::Tuple)) {
        const Type* elements = differentialOf(program, type->element());
        return elements ? makeType(program, TypeKind::Tuple, {elements}) : program.error;
    }
    const Facet* facet = differentiableFacet(program, type);
    if (!facet || !facet->origin)
        return program.error;
    const Type*& differential = facet->origin.decl->state->differential;
    if (!differential)
        differential = makeDifferentialStruct(program, facet->origin.decl);
    return substitute(program, differential, facet->origin);
}

const Type* differentialOf(Program& program, const Type* type) {
    if (isPack(type)) {
        TypeList elements;
        for (const Type* element : elementsOf(program, type)) {
            const Type* differential =
                differentialOf(program, isPack(element) ? makeType(program, TypeKind::Each, {element}) : element);
            if (!differential)
                return nullptr;
            elements.push_back(isPack(element) ? makeType(program, TypeKind::Expand, {differential}) : differential);
        }
        return packType(program, elements);
    }
    const Facet* facet = differentiableFacet(program, type);
    if (!facet)
        return nullptr;
    return namedType(
        program, {membersNamed(program, facet->container.decl, NAME("Differential"))[0], keep(program, {&type, 1})});
}

const Type* pairOf(Program& program, const Type* type) {
    if (isPack(type)) {
        TypeList elements;
        for (const Type* element : elementsOf(program, type)) {
            const Type* pair = isPack(element) ? pairOf(program, makeType(program, TypeKind::Each, {element}))
                                               : pairOf(program, element);
            elements.push_back(!pair ? element : isPack(element) ? makeType(program, TypeKind::Expand, {pair}) : pair);
        }
        return packType(program, elements);
    }
    const Facet* facet = differentiableFacet(program, type);
    if (!facet)
        return nullptr;
    return libraryType(program,
                       facet->container.decl->name == NAME("IDifferentiable") ? NAME("DifferentialPair")
                                                                              : NAME("DifferentialPtrPair"),
                       {type});
}

Decl* differentialFieldOf(Program& program, Decl* field) {
    const Type* differential = differentialOf(program, selfType(program, field->parent));
    if (!differential || !isStruct(differential) || field->has(Modifier::NoDiff))
        return nullptr;
    const syntax::Attribute* named = field->attribute(NAME("DerivativeMember"));
    const Name name = named && !named->arguments.empty() ? named->arguments[0]->name : field->name;
    if (!named && !differentialOf(program, resolve(program, field)->type))
        return nullptr;
    const auto fields = fieldsOf(program, differential->decl);
    const auto found = std::ranges::find(fields, name, &Decl::name);
    return found == fields.end() ? nullptr : *found;
}

DeclRef synthesizeDifferentialMethod(Program& program, DeclRef requirement) {
    const Type* key = makeType(program, TypeKind::Constant, requirement);
    if (const auto known = program.differentialMethods.find(key); known != program.differentialMethods.end())
        return {known->second};
    const Type* type = differentialOf(program, conformerOf(requirement));
    Decl* method = synthesize(program.arena, DeclKind::Function, requirement.decl->name, program.library->root,
                              requirement.decl->span);
    program.differentialMethods[key] = method;
    method->type = type;
    for (const Decl* parameter : resolve(program, requirement.decl)->parameters)
        addParameter(program, method, parameter->name, type);
    assumeDerivatives(method, {.isForward = true, .isBackward = true});
    synthesizeBody(program, method, [&](Checker& checker) {
        const ExprList operands = checker.parameterValues();
        const auto apply = [&](const Type* part, const ExprList& arguments) {
            Expr* call = checker.make(ExprKind::Call, part, method->span, arguments);
            call->target = {requirement.decl, keep(program, {&part, 1})};
            return call;
        };
        if (type != conformerOf(requirement))
            return apply(type, operands);
        const size_t count = isStruct(type)              ? fieldsOf(program, type->decl).size()
                             : type->is(TypeKind::Tuple) ? elementsOf(program, type).size()
                             : type->is(TypeKind::Array) ? knownInteger(type->arguments.back()).value_or(0)
                                                         : 0;
        Expr* zero = checker.make(ExprKind::Zero, type, method->span);
        ExprList members;
        for (size_t index = 0; index < count; ++index) {
            ExprList arguments;
            for (Expr* operand : operands)
                arguments.push_back(partOf(program, checker, operand, index));
            const Type* part = partOf(program, checker, zero, index)->type;
            const bool isCarried =
                differentialOf(program, part) == part && conformsToLibrary(program, part, NAME("IDifferentiable"));
            members.push_back(isCarried ? apply(part, arguments) : checker.make(ExprKind::Zero, part, method->span));
        }
        return count ? checker.make(ExprKind::Aggregate, type, method->span, members) : zero;
    });
    return {method};
}

void validateDifferential(Program& program, Decl* container, Span conformance) {
    const Type* self = selfType(program, container);
    const Type* differential = differentialOf(program, self);
    if (!differential || differential->hasError || !isStruct(self))
        return;
    Sink& sink = sinkFor(container);
    const Type* second = differentialOf(program, differential);
    if (second && second != differential && !second->hasError) {
        sink.add(Code::DerivativeMismatch, conformance,
                 concat("the Differential of ", quoted(differential),
                        " must be itself, since it is the Differential of ", quoted(self)));
        return;
    }
    // Only a `where` makes a generic parameter its own Differential here.
    const bool claimsItself =
        differential == self && !membersNamed(program, container, NAME("Differential")).empty() &&
        !std::ranges::count(constraintsOf(program, container), ConstraintKind::Equals, &Constraint::kind);
    for (Decl* field : fieldsOf(program, self->decl)) {
        if (const syntax::Attribute* named = field->attribute(NAME("DerivativeMember"));
            named && named->arguments.size() == 1 && named->arguments[0]->left) {
            Checker checker(program, field);
            const syntax::Expr& member = *named->arguments[0];
            Expr* object = checker.make(ExprKind::Zero, checker.checkType(*member.left), member.span);
            checker.memberOf(Checker::asOperand(object), member.name, member.span, member.anchorSpan());
        } else if (field->syntax && differentialOfField(program, field, resolve(program, field)->type) &&
                   membersNamed(program, container, NAME("dadd")).empty()) {
            if (!differentialFieldOf(program, field))
                sink.add(Code::DerivativeMismatch, field->span,
                         concat(quoted(differential), " has no field for the derivative of '", field->name,
                                "'; add one, or mark it no_diff"));
            else if (differential == self && field->isReadOnly() && !container->module->isLibrary)
                sink.add(Code::DerivativeMismatch, field->span,
                         concat("'", field->name, "' cannot be constant, since derivatives of ", quoted(self),
                                " are summed in it"));
            else if (claimsItself && field->type->is(TypeKind::Parameter))
                sink.add(Code::DerivativeMismatch, field->span,
                         concat("the derivative of '", field->name, "' is a '", show(field->type),
                                ".Differential', so ", quoted(self), " cannot be its own Differential"));
        }
    }
}

} // namespace slanglens::sema
