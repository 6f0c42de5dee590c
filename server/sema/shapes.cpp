// The operators on packs of integers that stand for the shape of a tile.

#include "sema/checker.h"

#include <algorithm>

namespace slanglens::sema {
namespace {

/// The position that the integer names in a shape of this rank.
std::optional<size_t> axisOf(const Type* integer, size_t rank) {
    const auto axis = static_cast<size_t>(knownInteger(integer).value_or(-1));
    return axis < rank ? std::optional(axis) : std::nullopt;
}

bool permute(TypeList& shape, Types order) {
    if (order.size() != shape.size())
        return false;
    TypeList left = std::exchange(shape, {});
    for (const Type* position : order) {
        const auto axis = axisOf(position, left.size());
        if (!axis || !shape.emplace_back(std::exchange(left[*axis], nullptr)))
            return false;
    }
    return true;
}

bool concatenate(Program& program, TypeList& shape, Types other, size_t axis) {
    if (other.size() != shape.size())
        return false;
    for (size_t index = 0; index < shape.size(); ++index)
        if (index != axis && shape[index] != other[index])
            return false;
    const Type* sizes[] = {shape[axis], other[axis]};
    shape[axis] = foldOperation(
        program, {.kind = TypeKind::Operation, .scalar = Scalar::I32, .op = Operator::Add, .arguments = sizes});
    return true;
}

bool apply(Program& program, TypeQuery query, TypeList& shape, Types operands) {
    if (query == TypeQuery::ShapePermute)
        return permute(shape, operands[0]->arguments);
    const auto axis = axisOf(operands.back(), shape.size());
    if (!axis)
        return false;
    if (query == TypeQuery::ShapeConcat)
        return concatenate(program, shape, operands[0]->arguments, *axis);
    const auto other = axisOf(operands[0], shape.size());
    if (query == TypeQuery::ShapeReduce)
        shape[*axis] = integerType(program, 1);
    else if (other)
        std::swap(shape[*axis], shape[*other]);
    return other.has_value();
}

} // namespace

const Type* foldShape(Program& program, const Type& parts) {
    if (std::ranges::any_of(parts.arguments, &Type::isGeneric))
        return intern(program, parts);
    TypeList shape(parts.element()->arguments.begin(), parts.element()->arguments.end());
    return apply(program, static_cast<TypeQuery>(parts.value), shape, parts.arguments.subspan(1))
               ? packType(program, shape)
               : program.error;
}

Expr* Checker::checkShapeOperation(const syntax::Expr& syntax, TypeQuery query) {
    const size_t packs = query == TypeQuery::ShapePermute || query == TypeQuery::ShapeConcat ? 2 : 1;
    const size_t count = query == TypeQuery::ShapePermute || query == TypeQuery::ShapeReduce ? 2 : 3;
    if (syntax.arguments.size() != count)
        return error(Code::WrongArguments, syntax.span, "'", syntax.left->name, "' takes ", count, " arguments, not ",
                     syntax.arguments.size());
    TypeList operands;
    for (const syntax::Expr* written : syntax.arguments) {
        const bool isTuple = written->kind == syntax::ExprKind::Tuple;
        TypeList elements;
        for (const syntax::Expr* element : isTuple ? written->arguments : syntax::List<syntax::Expr>(&written, 1))
            elements.push_back(checkConstant(*element));
        const Type* operand = isTuple ? packType(program_, elements) : elements[0];
        const bool wantsPack = operands.size() < packs;
        if (operand->hasError)
            return failed(syntax.span);
        if (isPack(operand) != wantsPack)
            return error(Code::InvalidOperands, written->span, "'", syntax.left->name, "' takes ",
                         wantsPack ? "a pack of integers" : "one integer", " here");
        operands.push_back(operand);
    }
    Expr* shape = make(ExprKind::CompileTime, scalarType(program_, Scalar::I32), syntax.span);
    shape->subject =
        foldShape(program_, {.kind = TypeKind::Query, .value = static_cast<int64_t>(query), .arguments = operands});
    return shape->subject->hasError
               ? error(Code::InvalidOperands, syntax.span, "these shapes and axes do not fit each other")
               : shape;
}

} // namespace slanglens::sema
