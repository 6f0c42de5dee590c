// Taking addresses, following pointers, and their operators.

#include "sema/checker.h"
#include "sema/numeric.h"

namespace slanglens::sema {
namespace {

/// The variable or memory that the place is a part of.
const Expr* wholeOf(const Expr* place) {
    while (place->kind == ExprKind::Field || place->kind == ExprKind::Index ||
           (place->kind == ExprKind::Swizzle && place->elements.size() == 1))
        place = place->operands[0];
    return place;
}

} // namespace

Expr* Checker::makeDereference(Expr* pointer, Span span) {
    if (pointer->type->hasError)
        return failed(span);
    if (!pointer->type->is(TypeKind::Pointer))
        return error(Code::InvalidOperands, span, quoted(pointer->type), " is not a pointer");
    Expr* expr = make(ExprKind::Dereference, pointer->type->element(), span, {pointer});
    expr->isAssignable = !isReadOnlyPointer(pointer->type);
    return expr;
}

Expr* Checker::makeAddress(Expr* target, Span span) {
    if (target->type->hasError)
        return failed(span);
    const Expr* whole = wholeOf(target);
    const bool isReference = whole->kind == ExprKind::Storage && accessorOf(program_, whole->target.decl, NAME("ref"));
    if (!isReference && whole->kind != ExprKind::Variable && whole->kind != ExprKind::This &&
        whole->kind != ExprKind::Dereference)
        return error(Code::InvalidOperands, span, "'", syntax::spell(target->span),
                     "' is not in memory, so it has no address");
    const bool isReadOnly = whole->kind == ExprKind::Dereference && !whole->isAssignable;
    return make(ExprKind::AddressOf,
                intern(program_, {.kind = TypeKind::Pointer, .value = isReadOnly, .arguments = {&target->type, 1}}),
                span, {target});
}

Expr* Checker::makeAddressInSpace(Expr* target, Span span) {
    const Expr* whole = wholeOf(target);
    if (whole->kind == ExprKind::Storage && whole->target.decl->module->isLibrary &&
        whole->target.decl->kind == DeclKind::Subscript)
        return error(Code::InvalidOperands, span, "'__getAddress' does not reach into ",
                     quoted(whole->operands[0]->type), "; use '&'");
    Expr* address = makeAddress(target, span);
    if (address->kind == ExprKind::Error)
        return address;
    Type pointer = *address->type;
    if (whole->kind == ExprKind::Dereference)
        pointer.value = whole->operands[0]->type->value;
    else if (whole->kind == ExprKind::Variable && whole->target.decl->has(Modifier::GroupShared))
        pointer.value = accessCount * sharedSpace;
    address->type = intern(program_, pointer);
    return address;
}

Expr* Checker::pointerBinary(Operator op, Expr* left, Expr* right, Span span) {
    const Type* type = left->type;
    if (isComparison(op)) {
        // Any two pointers compare.
        const bool areBoth = type->kind == right->type->kind;
        type = areBoth || classify(right, type) ? type : right->type;
        if (!classify(left, type) || !classify(right, type, areBoth))
            return nullptr;
        left = convert(left, type);
        right = convert(right, type, areBoth);
        type = scalarType(program_, Scalar::Bool);
    } else if ((op != Operator::Add && op != Operator::Subtract) || !type->is(TypeKind::Pointer) ||
               isShaped(right->type) || !(right->type->hasError || hasBits(numberKind(program_, right->type)))) {
        return nullptr;
    }
    Expr* expr = make(ExprKind::Binary, type, span, {left, isComparison(op) ? right : indexValue(right)});
    expr->op = op;
    return expr;
}

} // namespace slanglens::sema
