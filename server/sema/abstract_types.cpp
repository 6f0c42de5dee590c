// What is known of generic parameters and associated types.

#include "sema/conformance.h"
#include "sema/declarations.h"
#include "sema/derivatives.h"
#include "sema/types.h"

#include <algorithm>

namespace slanglens::sema {
namespace {

/// Adds those of the constraints that are about `type` once `context` is applied.
void collectAbout(Program& program, const Type* type, std::span<const Constraint> stated, DeclRef context,
                  std::vector<Constraint>& found) {
    // Copied, since a lookup below may add to a list that is still being worked out.
    for (Constraint constraint : std::vector(stated.begin(), stated.end())) {
        if (constraint.isOptional || constraint.subject->decl != type->decl)
            continue;
        const DeclRef subject = substitute(program, refOf(constraint.subject), context);
        if (!std::ranges::equal(subject.arguments, type->arguments))
            continue;
        constraint.bound = substitute(program, constraint.bound, context);
        found.push_back(constraint);
    }
}

/// `each T.A` as `T.A`, which is how constraints on a pack are written.
const Type* withoutEach(Program& program, const Type* type) {
    if (type->is(TypeKind::Each) || (type->is(TypeKind::Query) && !isValueArgument(type)))
        return withoutEach(program,
                           type->element()->is(TypeKind::Expand) ? type->element()->element() : type->element());
    return type;
}

const Type* findAssociated(Program& program, const Type* associated) {
    const DeclRef requirement = refOf(associated);
    const Type* conformer = conformerOf(requirement);
    const Name name = requirement.decl->name;
    const bool isDifferential = name == NAME("Differential") && requirement.decl->module->isLibrary;
    if (conformer->hasError)
        return program.error;
    if (isAbstract(conformer) || isInterface(conformer)) {
        if (isDifferential && (conformer->decl == requirement.decl ||
                               conformsToLibrary(program, conformer, NAME("__BuiltinFloatingPointType"))))
            return conformer;
        for (const Constraint& constraint : constraintsAbout(program, associated))
            if (constraint.kind == ConstraintKind::Equals)
                return constraint.bound;
        if (const Type* same = canonical(program, conformer); same != conformer) {
            TypeList arguments(requirement.arguments.begin(), requirement.arguments.end());
            arguments[requirement.decl->parent->generics.size() - 1] = same;
            return namedType(program, {requirement.decl, arguments});
        }
    }
    // Each conformance may name its own type, so the declaration that states this one is asked first.
    std::vector<Member> members = lookupMember(program, conformer, name);
    if (!ownGenerics(requirement.decl->parent).empty())
        for (const Facet& facet : facetsOf(program, conformer))
            if (facet.origin && facet.container.decl == requirement.decl->parent &&
                std::ranges::equal(facet.container.arguments, requirement.arguments))
                for (Decl* stated : membersNamed(program, facet.origin.decl, name))
                    members.insert(members.begin(), {{stated, facet.origin.arguments}});
    for (const Member& member : members) {
        Decl* decl = member.reference.decl;
        if (!isTypeDecl(decl) || decl->kind == DeclKind::AssociatedType ||
            ownGenerics(decl).size() != ownGenerics(requirement.decl).size())
            continue;
        TypeList arguments(member.reference.arguments.begin(), member.reference.arguments.end());
        std::ranges::copy(requirement.arguments.last(ownGenerics(decl).size()), std::back_inserter(arguments));
        return namedType(program, {decl, arguments});
    }
    if (isAbstract(conformer) || isInterface(conformer))
        return associated;
    if (isDifferential)
        return synthesizeDifferential(program, conformer);
    if (name == NAME("__Tag") && isEnum(conformer))
        return tagType(program, conformer);
    const syntax::Decl* written = requirement.decl->syntax;
    return written->type ? substitute(program, resolve(program, requirement.decl)->type, requirement) : program.error;
}

} // namespace

std::vector<Constraint> constraintsAbout(Program& program, const Type* type) {
    type = withoutEach(program, type);
    std::vector<Constraint> found;
    if (!type->decl)
        return found;
    collectAbout(program, type, program.assumptions, {}, found);
    const Type* level = type;
    while (level->is(TypeKind::Associated)) {
        collectAbout(program, type, constraintsOf(program, level->decl), refOf(level), found);
        level = conformerOf(refOf(level));
        for (const Facet& facet : facetsOf(program, level))
            if (facet.interface)
                collectAbout(program, type, constraintsOf(program, facet.container.decl), facet.container, found);
    }
    level = withoutEach(program, level);
    if (level->is(TypeKind::Parameter)) {
        Decl* owner = level->decl->parent->kind == DeclKind::Namespace ? level->decl : level->decl->parent;
        collectAbout(program, type, constraintsOf(program, owner), {}, found);
    }
    return found;
}

const Type* reduceAssociated(Program& program, const Type* associated) {
    if (!associated->is(TypeKind::Associated))
        return associated;
    const auto [entry, isNew] = program.reduced.try_emplace(associated, nullptr);
    if (!isNew && !entry->second) {
        ++program.partialAnswers;
        return associated;
    }
    const Type* known = std::exchange(entry->second, nullptr);
    const bool isCacheable = program.assumptions.empty() || !associated->isGeneric;
    const uint32_t partialBefore = program.partialAnswers;
    const DepthGuard guard(program);
    const Type* result = known && isCacheable ? known
                         : guard.isSpent()    ? program.error
                                              : findAssociated(program, associated);
    if (isCacheable && program.partialAnswers == partialBefore && program.passedLimit == Limit::None)
        known = result;
    if (known)
        program.reduced[associated] = known;
    else
        program.reduced.erase(associated);
    return result;
}

const Type* canonical(Program& program, const Type* type) {
    if (type->is(TypeKind::Associated) && !program.assumptions.empty())
        return reduceAssociated(program, type);
    if ((type->is(TypeKind::Parameter) && !isPack(type)) || type->is(TypeKind::Each) || type->is(TypeKind::Query))
        for (const Constraint& constraint : constraintsAbout(program, type))
            if (constraint.kind == ConstraintKind::Equals)
                return constraint.bound;
    return type;
}

} // namespace slanglens::sema
