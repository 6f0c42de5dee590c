// Reads the constraints and the bases that a declaration states.

#include "sema/checker.h"

#include <algorithm>

namespace slanglens::sema {
namespace {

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

} // namespace slanglens::sema
