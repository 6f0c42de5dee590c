#include "flow/queries.h"

#include "base/text.h"

namespace slanglens::flow {

void forEachStmt(const Stmt& root, const std::function<void(const Stmt&)>& visit) {
    visit(root);
    for (const Stmt* part : {root.body, root.other})
        if (part)
            forEachStmt(*part, visit);
    for (const Stmt* part : root.statements)
        forEachStmt(*part, visit);
}

void forEachExpr(const Expr& root, const std::function<void(const Expr&)>& visit) {
    visit(root);
    for (const Expr* operand : root.operands)
        forEachExpr(*operand, visit);
}

void forEachExpr(const Stmt& root, const std::function<void(const Expr&)>& visit) {
    forEachStmt(root, [&](const Stmt& stmt) {
        for (const Expr* part : {stmt.value, stmt.step})
            if (part)
                forEachExpr(*part, visit);
        for (const Expr* argument : stmt.arguments)
            forEachExpr(*argument, visit);
    });
}

bool isLibrary(const Decl& decl) { return decl.module && decl.module->isLibrary; }

bool isLibraryMember(const Expr& call, Name type) {
    return (call.kind == ExprKind::Call || call.kind == ExprKind::Storage) && call.hasReceiver &&
           isLibrary(*call.target.decl) && sema::isLibraryType(call.operands[0]->type, type);
}

bool isMarked(const Decl& decl, Name attribute) {
    return decl.attribute(attribute) || (decl.parent && isMarked(*decl.parent, attribute));
}

bool isKernel(const Decl& function) {
    return sema::isCudaKernel(function) || sema::threadCountsOf(function) || function.attribute(NAME("shader"));
}

std::string displayName(const Decl& decl) {
    if (decl.kind == DeclKind::Accessor)
        return displayName(*decl.parent);
    const Decl* owner = decl.parent;
    if (owner && owner->kind == DeclKind::Extension && owner->type)
        owner = owner->type->decl;
    if (!owner || (owner->kind != DeclKind::Struct && owner->kind != DeclKind::Interface))
        return concat(decl.name);
    if (decl.kind == DeclKind::Constructor)
        return concat(owner->name);
    return decl.kind == DeclKind::Subscript ? concat(owner->name, "[]") : concat(owner->name, '.', decl.name);
}

const Expr& withoutConversions(const Expr& expr) {
    return expr.kind == ExprKind::Convert ? withoutConversions(*expr.operands[0]) : expr;
}

std::optional<int64_t> knownValue(Program& program, const Expr& expr) {
    return expr.type->is(TypeKind::Scalar) ? sema::knownInteger(sema::constantOf(program, expr)) : std::nullopt;
}

syntax::Span operatorSpan(const Expr& binary) {
    const syntax::Span left = binary.operands[0]->span;
    for (uint32_t token = left.last + 1; token < binary.operands[1]->span.first; token++) {
        const syntax::Span span{left.fragment, token, token};
        if (syntax::spell(span) == syntax::spelling(binary.op))
            return span;
    }
    return binary.span;
}

Operator mirrored(Operator op) {
    switch (op) {
    case Operator::Less: return Operator::Greater;
    case Operator::Greater: return Operator::Less;
    case Operator::LessEqual: return Operator::GreaterEqual;
    case Operator::GreaterEqual: return Operator::LessEqual;
    default: return op;
    }
}

Direction directionOf(Program& program, const Expr& expr, size_t operand) {
    if (expr.kind == ExprKind::Assign && operand == 0)
        return expr.readsTarget ? Direction::InOut : Direction::Out;
    if (expr.kind == ExprKind::AddressOf)
        return Direction::Ref;
    if (expr.kind != ExprKind::Call)
        return Direction::In;
    if (!expr.derivatives.empty()) {
        const sema::Signature signature = sema::signatureOf(program, expr.target, expr.derivatives);
        return operand < signature.parameters.size() ? signature.parameters[operand].direction : Direction::In;
    }
    const Decl& callee = *expr.target.decl;
    if (expr.hasReceiver && operand == 0)
        return callee.direction;
    const size_t position = operand - (expr.hasReceiver ? 1 : 0);
    return position < callee.parameters.size() ? callee.parameters[position]->direction : Direction::In;
}

bool isPartOfOperand(const Expr& place) {
    switch (place.kind) {
    case ExprKind::Field:
    case ExprKind::Swizzle:
    case ExprKind::Convert: return true;
    case ExprKind::Index: return !place.operands[0]->type->is(TypeKind::Pointer);
    // The library's subscripts refer to memory that the receiver only points at.
    case ExprKind::Storage:
        return place.hasReceiver && (!isLibrary(*place.target.decl) || place.target.decl->isRequirement());
    default: return false;
    }
}

const Expr& rootOf(const Expr& place) { return isPartOfOperand(place) ? rootOf(*place.operands[0]) : place; }

Set<const Decl*> writtenVariables(Program& program, const Stmt& root) {
    Set<const Decl*> written;
    forEachExpr(root, [&](const Expr& expr) {
        for (size_t i = 0; i < expr.operands.size(); i++)
            if (mayWrite(directionOf(program, expr, i)))
                if (const Expr& place = rootOf(*expr.operands[i]); place.kind == ExprKind::Variable)
                    written.insert(place.target.decl);
    });
    return written;
}

} // namespace slanglens::flow
