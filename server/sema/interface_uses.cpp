// The rules on using an interface that its types alone do not show.

#include "sema/checker.h"
#include "sema/conformance.h"

#include <algorithm>

namespace slanglens::sema {
namespace {

/// The value of interface type that the expression is, or whose associated type it has; null if that is not known.
const Expr* objectBehind(const Expr* expr) {
    constexpr int mostCopies = 16;
    for (int step = 0; expr && step < mostCopies; ++step) {
        if (isInterface(expr->type))
            return expr;
        if (!isExistential(expr->type))
            return nullptr;
        if (expr->kind == ExprKind::Variable)
            expr = expr->target.decl->storage == Storage::Local ? expr->target.decl->state->initializer : nullptr;
        else
            expr = expr->hasReceiver ? expr->operands[0] : nullptr;
    }
    return nullptr;
}

} // namespace

void Checker::requireConformanceInReach(const Type* type, const Type* interface, Span span) {
    if (program_.modules.size() < 2 || scope_->module->isLibrary || scope_->state->requirement)
        return;
    const Facets& facets = facetsOf(program_, type);
    const auto facet = std::ranges::find(facets, interface, &Facet::interface);
    if (facet == facets.end() || !facet->origin || isInReach(facet->origin.decl, facet->self, scope_->module))
        return;
    // A nearer extension may state it again.
    for (const Facet& other : facets)
        if (other.container.decl->kind == DeclKind::Extension &&
            isInReach(other.container.decl, other.self, scope_->module))
            for (const Base& base : basesOf(program_, other.container.decl))
                if (findInterface(program_, base.type, interface->decl))
                    return;
    error(Code::NotVisible, span, quoted(type), " conforms to ", quoted(interface), " only in the module '",
          facet->origin.decl->module->name, "', which is not imported here");
}

void Checker::requireSameObject(const Expr* owner, const Expr* part) {
    if (isInterface(part->type) || !isExistential(part->type) || scope_->module->isLibrary)
        return;
    const Expr* mine = objectBehind(owner);
    const Expr* theirs = objectBehind(part);
    if (!mine || !theirs || mine == theirs)
        return;
    if (mine->kind == ExprKind::Call || mine->kind != theirs->kind || mine->target.decl != theirs->target.decl)
        error(Code::TypeMismatch, part->span, "this is the ", quoted(part->type), " of '", syntax::spell(theirs->span),
              "', which may be another type than that of '", syntax::spell(mine->span), "'");
}

} // namespace slanglens::sema
