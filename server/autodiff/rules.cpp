#include "autodiff/rules.h"

#include <cmath>
#include <numbers>

namespace slanglens::autodiff {
namespace {

/// Where sqrt has no derivative, slangc gives the one that it has here.
constexpr double smallestRadicand = 1e-7;

struct Rule {
    ValueId apply() const {
        using namespace std::numbers;
        switch (instruction.op) {
        case Op::Subtract: return position == 0 ? seed : negate(seed);
        case Op::Negate: return negate(seed);
        case Op::Multiply: return times(operand(1 - position));
        case Op::Fma: return position == 2 ? seed : times(operand(1 - position));
        case Op::Divide: return position == 0 ? over(operand(1)) : negate(multiply(over(operand(1)), result()));
        case Op::Remainder:
            return position == 0 ? seed : negate(times(unary(Op::Trunc, out.apply(Op::Divide, {x(), operand(1)}))));
        case Op::Abs: return timesSign(seed, x());
        case Op::Min: return ifLess(operand(position), operand(1 - position));
        case Op::Max: return ifLess(operand(1 - position), operand(position));
        case Op::CopySign: return timesSign(timesSign(seed, x()), operand(1));
        case Op::Select: return position == 1 ? select(x(), seed, number(0)) : select(x(), number(0), seed);
        case Op::Sqrt:
            return multiply(over(select(less(number(0), result()), result(), number(std::sqrt(smallestRadicand)))),
                            number(0.5));
        case Op::Rsqrt: return times(multiply(multiply(result(), number(-0.5)), square(result())));
        case Op::Exp: return times(result());
        case Op::Exp2: return times(multiply(result(), number(ln2)));
        case Op::Log: return over(x());
        case Op::Log2: return over(multiply(x(), number(ln2)));
        case Op::Log10: return over(multiply(x(), number(ln10)));
        case Op::Sin: return times(unary(Op::Cos, x()));
        case Op::Cos: return negate(times(unary(Op::Sin, x())));
        case Op::Tan: return times(onePlusSquare(result()));
        case Op::Asin: return over(unary(Op::Sqrt, oneMinusSquare(x())));
        case Op::Acos: return negate(over(unary(Op::Sqrt, oneMinusSquare(x()))));
        case Op::Atan: return over(onePlusSquare(x()));
        case Op::Sinh: return times(unary(Op::Cosh, x()));
        case Op::Cosh: return times(unary(Op::Sinh, x()));
        case Op::Tanh: return times(oneMinusSquare(result()));
        case Op::Asinh: return over(unary(Op::Sqrt, onePlusSquare(x())));
        case Op::Acosh: return over(unary(Op::Sqrt, negate(oneMinusSquare(x()))));
        case Op::Atanh: return over(oneMinusSquare(x()));
        case Op::Atan2: return atan2();
        case Op::Pow: return times(position == 0 ? powerByBase() : powerByExponent());
        default: return seed; // Add and Convert
        }
    }

    /// The sign of zero is zero.
    ValueId timesSign(ValueId a, ValueId of) const {
        return select(less(number(0), of), a, select(less(of, number(0)), negate(a), number(0)));
    }

    /// A tie gives each operand half.
    ValueId ifLess(ValueId a, ValueId b) const {
        return select(less(a, b), seed, select(less(b, a), number(0), times(number(0.5))));
    }

    ValueId atan2() const {
        const ValueId scaled = over(out.apply(Op::Add, {square(x()), square(operand(1))}));
        return position == 0 ? multiply(scaled, operand(1)) : negate(multiply(scaled, x()));
    }

    /// Zero where a base that is not positive has no finite derivative.
    ValueId powerByBase() const {
        const ValueId lower = out.apply(Op::Pow, {x(), out.apply(Op::Subtract, {operand(1), number(1)})});
        const ValueId slope = multiply(operand(1), lower);
        const ValueId isFinite = less(unary(Op::Abs, slope), number(INFINITY));
        return select(out.apply(Op::Or, {less(number(0), x()), isFinite}), slope, number(0));
    }

    ValueId powerByExponent() const {
        return select(less(number(0), x()), multiply(result(), unary(Op::Log, x())), number(0));
    }

    ValueId operand(size_t index) const { return primal(instruction.operands[index]); }
    ValueId x() const { return operand(0); }
    ValueId result() const { return primal(value); }
    ValueId number(double constant) const { return out.real(out.module()[instruction.type].scalar, constant); }
    ValueId unary(Op op, ValueId a) const { return out.apply(op, {a}); }
    ValueId negate(ValueId a) const { return unary(Op::Negate, a); }
    ValueId multiply(ValueId a, ValueId b) const { return out.apply(Op::Multiply, {a, b}); }
    ValueId times(ValueId factor) const { return multiply(seed, factor); }
    ValueId over(ValueId divisor) const { return out.apply(Op::Divide, {seed, divisor}); }
    ValueId square(ValueId a) const { return multiply(a, a); }
    ValueId onePlusSquare(ValueId a) const { return out.apply(Op::Add, {number(1), square(a)}); }
    ValueId oneMinusSquare(ValueId a) const { return out.apply(Op::Subtract, {number(1), square(a)}); }
    ValueId less(ValueId a, ValueId b) const { return out.apply(Op::Less, {a, b}); }
    ValueId select(ValueId condition, ValueId a, ValueId b) const {
        return out.emit(Op::Select, instruction.type, {condition, a, b});
    }

    Builder& out;
    const Instruction& instruction;
    ValueId value;
    size_t position;
    ValueId seed;
    const std::function<ValueId(ValueId)>& primal;
};

} // namespace

bool dependsOn(Op op, size_t position) {
    switch (op) {
    case Op::Floor:
    case Op::Ceil:
    case Op::Trunc:
    case Op::Round:
    case Op::Rint:
    case Op::BitCast: return false;
    case Op::CopySign: return position == 0;
    case Op::Detach: return position == 1;
    default: return true;
    }
}

ValueId applyRule(Builder& out, const Function& function, ValueId value, size_t position, ValueId seed,
                  const std::function<ValueId(ValueId)>& primal) {
    return Rule{out, function[value], value, position, seed, primal}.apply();
}

} // namespace slanglens::autodiff
