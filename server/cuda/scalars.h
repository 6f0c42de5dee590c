#pragma once

#include "cuda/types.h"

#include <optional>

namespace slanglens::cuda {

/// A C++ expression with no effect, whose type is exactly that of its IR value.
struct Expression {
    std::string text;
    /// It needs parentheses to be an operand.
    bool isCompound = false;
    /// It is a pointer, and `text` is what it points to.
    bool isPlace = false;
    /// It binds as tightly as `*` does.
    bool isCast = false;
    /// An integer constant's value.
    std::optional<int64_t> integer;

    /// As an argument or initializer.
    std::string whole() const { return isPlace ? '&' + text : text; }
    /// Beside an operator.
    std::string operand() const { return isCompound || isPlace ? '(' + whole() + ')' : text; }
    std::string pointee() const { return isPlace ? text : '*' + (isCast ? text : operand()); }
};

inline Expression compound(std::string text) { return {.text = std::move(text), .isCompound = true}; }
Expression call(std::string_view function, const std::vector<Expression>& arguments);
Expression binary(const Expression& left, std::string_view symbol, const Expression& right);
Expression cast(std::string_view type, const Expression& value);
Expression select(const Expression& condition, const Expression& then, const Expression& otherwise);

/// Operations on scalars, with the IR's meaning where that of C++ differs or is undefined.
class Scalars {
public:
    Scalars(Types& types, SupportSet& support) : types_(types), support_(support) {}

    Expression constant(Scalar scalar, uint64_t bits);
    Expression convert(const Expression& value, Scalar from, Scalar to);
    Expression bitCast(const Expression& value, Scalar from, Scalar to);
    /// An Arithmetic, Comparison or Math instruction on operands of that type.
    Expression apply(ir::Op op, Scalar scalar, std::vector<Expression> operands);

private:
    Expression floatConstant(Scalar scalar, uint64_t bits);
    Expression saturate(const Expression& value, Scalar from, Scalar to);
    Expression applyToInteger(ir::Op op, Scalar scalar, const Expression& a, const Expression& b);
    Expression applyToFloat(ir::Op op, Scalar scalar, const std::vector<Expression>& operands);
    Expression applyToHalf(ir::Op op, Scalar scalar, std::vector<Expression> operands);
    Expression wrapping(Scalar scalar, const Expression& a, std::string_view symbol, const Expression& b);
    Expression divide(ir::Op op, Scalar scalar, const Expression& a, const Expression& b);
    Expression shiftCount(Scalar scalar, const Expression& count);
    /// Undoes C++'s promotion of small integers.
    Expression narrowed(Scalar scalar, Expression value);

    Types& types_;
    SupportSet& support_;
};

} // namespace slanglens::cuda
