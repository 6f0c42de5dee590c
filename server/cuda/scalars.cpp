#include "cuda/scalars.h"

#include "base/text.h"
#include "ir/evaluate.h"

#include <charconv>
#include <cmath>

namespace slanglens::cuda {
namespace {

using ir::Op;

bool isHalfSized(Scalar scalar) { return scalar == Scalar::F16 || scalar == Scalar::BF16; }

/// As it appears in the names of CUDA's conversions.
std::string_view conversionName(Scalar scalar) {
    return scalar == Scalar::BF16 ? std::string_view("bfloat16") : scalarName(scalar);
}

std::string_view symbolOf(Op op) {
    switch (op) {
    case Op::Add: return "+";
    case Op::Subtract: return "-";
    case Op::Multiply: return "*";
    case Op::Divide: return "/";
    case Op::Remainder: return "%";
    case Op::And: return "&";
    case Op::Or: return "|";
    case Op::Xor: return "^";
    case Op::Equal: return "==";
    case Op::NotEqual: return "!=";
    case Op::Less: return "<";
    case Op::LessEqual: return "<=";
    default: return {};
    }
}

Expression literal(std::string text) {
    const bool isNegative = text[0] == '-';
    return {.text = std::move(text), .isCompound = isNegative};
}

template <class Real>
std::string shortestDigits(Real value) {
    char buffer[32];
    const std::string digits(buffer, std::to_chars(buffer, std::end(buffer), value).ptr);
    return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

Expression applyToBool(Op op, const Expression& a, const Expression& b) {
    switch (op) {
    case Op::Not: return compound('!' + a.operand());
    case Op::And:
    case Op::Min:
    case Op::Multiply: return binary(a, "&&", b);
    case Op::Or:
    case Op::Max: return binary(a, "||", b);
    case Op::Xor: return binary(a, "!=", b);
    default: return {};
    }
}

} // namespace

Expression call(std::string_view function, const std::vector<Expression>& arguments) {
    return {concat(function, '(', join(arguments, ", ", [](const Expression& each) { return each.whole(); }), ')')};
}

Expression binary(const Expression& left, std::string_view symbol, const Expression& right) {
    return compound(concat(left.operand(), ' ', symbol, ' ', right.operand()));
}

Expression cast(std::string_view type, const Expression& value) {
    if (type.find_first_of(" *") == std::string_view::npos)
        return call(type, {value});
    return {.text = concat('(', type, ')', value.operand()), .isCompound = true, .isCast = true};
}

Expression select(const Expression& condition, const Expression& then, const Expression& otherwise) {
    return compound(concat(condition.operand(), " ? ", then.operand(), " : ", otherwise.operand()));
}

Expression Scalars::constant(Scalar scalar, uint64_t bits) {
    if (isFloat(scalar))
        return floatConstant(scalar, bits);
    const int64_t value = wrapInteger(scalar, static_cast<int64_t>(bits));
    Expression result;
    if (scalar == Scalar::Bool)
        result = {value != 0 ? "true" : "false"};
    else if (scalar == Scalar::U32 || scalar == Scalar::U64)
        result = {concat(bits, scalar == Scalar::U32 ? "u" : "ull")};
    else if (scalar == Scalar::I64)
        result = literal(value == INT64_MIN ? concat(value + 1, "ll - 1") : concat(value, "ll"));
    else
        result = narrowed(scalar, literal(value == INT32_MIN ? concat(value + 1, " - 1") : concat(value)));
    result.integer = value;
    return result;
}

Expression Scalars::floatConstant(Scalar scalar, uint64_t bits) {
    const double value = decodeFloat(scalar, bits);
    if (!std::isfinite(value)) {
        const Scalar word = ir::unsignedOfSize(byteSize(scalar));
        return bitCast(constant(word, bits), word, scalar);
    }
    if (scalar == Scalar::F64)
        return literal(shortestDigits(value));
    return convert(literal(shortestDigits(static_cast<float>(value)) + 'f'), Scalar::F32, scalar);
}

Expression Scalars::convert(const Expression& value, Scalar from, Scalar to) {
    if (from == to)
        return value;
    if (isHalfSized(from))
        return convert(call(concat("__", conversionName(from), "2float"), {value}), Scalar::F32, to);
    const std::string& type = types_(to);
    if (isHalfSized(to)) {
        // A float would round a large integer twice.
        const Scalar wide = from == Scalar::F64 || (to == Scalar::BF16 && isInteger(from)) ? Scalar::F64 : Scalar::F32;
        return call(concat("__", conversionName(wide), '2', conversionName(to)), {convert(value, from, wide)});
    }
    return isFloat(from) && isInteger(to) ? saturate(value, from, to) : cast(type, value);
}

Expression Scalars::saturate(const Expression& value, Scalar from, Scalar to) {
    const std::string_view sign = isSignedInteger(to) ? "" : "u";
    Expression wide = call(concat("__", scalarName(from), '2', sign, byteSize(to) == 8 ? "ll" : "int", "_rz"), {value});
    if (byteSize(to) >= 4)
        return wide;
    const int limit = 1 << (8 * byteSize(to) - (isSignedInteger(to) ? 1 : 0));
    if (isSignedInteger(to))
        wide = call("max", {wide, {concat(-limit)}});
    return narrowed(to, call("min", {wide, {concat(limit - 1, sign)}}));
}

Expression Scalars::bitCast(const Expression& value, Scalar from, Scalar to) {
    if (from == to || (!isFloat(from) && !isFloat(to)))
        return convert(value, from, to);
    support_.add(Support::Bits);
    return call(concat("sl_bits<", types_(to), '>'), {value});
}

Expression Scalars::apply(Op op, Scalar scalar, std::vector<Expression> operands) {
    if (isHalfSized(scalar))
        return applyToHalf(op, scalar, std::move(operands));
    const Expression& a = operands.front();
    const Expression& b = operands.back();
    if (opGroup(op) == ir::OpGroup::Comparison)
        return binary(a, symbolOf(op), b);
    if (isFloat(scalar))
        return applyToFloat(op, scalar, operands);
    if (scalar != Scalar::Bool)
        return applyToInteger(op, scalar, a, b);
    const Expression logical = applyToBool(op, a, b);
    return logical.text.empty() ? cast("bool", applyToInteger(op, Scalar::I32, cast("int", a), cast("int", b)))
                                : logical;
}

Expression Scalars::applyToHalf(Op op, Scalar scalar, std::vector<Expression> operands) {
    switch (op) {
    case Op::Add: return call("__hadd", operands);
    case Op::Subtract: return call("__hsub", operands);
    case Op::Multiply: return call("__hmul", operands);
    default: break;
    }
    for (Expression& operand : operands)
        operand = convert(operand, scalar, Scalar::F32);
    const Expression result = apply(op, Scalar::F32, std::move(operands));
    return opGroup(op) == ir::OpGroup::Comparison ? result : convert(result, Scalar::F32, scalar);
}

Expression Scalars::applyToFloat(Op op, Scalar scalar, const std::vector<Expression>& operands) {
    const std::string_view suffix = scalar == Scalar::F32 ? "f" : "";
    switch (op) {
    case Op::Negate: return compound('-' + operands[0].operand());
    case Op::Remainder: return call(concat("fmod", suffix), operands);
    case Op::Abs:
    case Op::Min:
    case Op::Max: return call(concat('f', opName(op), suffix), operands);
    default: break;
    }
    if (opGroup(op) == ir::OpGroup::Math)
        return call(concat(opName(op), suffix), operands);
    return binary(operands[0], symbolOf(op), operands[1]);
}

Expression Scalars::applyToInteger(Op op, Scalar scalar, const Expression& a, const Expression& b) {
    const std::string_view suffix = byteSize(scalar) == 8 ? "ll" : "";
    switch (op) {
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply: return wrapping(scalar, a, symbolOf(op), b);
    case Op::Negate: return wrapping(scalar, constant(scalar, 0), "-", a);
    case Op::ShiftLeft: return wrapping(scalar, a, "<<", shiftCount(scalar, b));
    case Op::ShiftRight: return narrowed(scalar, binary(a, ">>", shiftCount(scalar, b)));
    case Op::Divide:
    case Op::Remainder: return divide(op, scalar, a, b);
    case Op::Abs: return isSignedInteger(scalar) ? narrowed(scalar, call(concat(suffix, "abs"), {a})) : a;
    case Op::Min:
    case Op::Max: return narrowed(scalar, call(opName(op), {a, b}));
    case Op::Not: return narrowed(scalar, compound('~' + a.operand()));
    case Op::CountBits: return cast(types_(scalar), call(concat("__popc", suffix), {a}));
    case Op::LeadingZeros: return cast(types_(scalar), call(concat("__clz", suffix), {a}));
    case Op::ReverseBits: return call(concat("__brev", suffix), {a});
    default: return narrowed(scalar, binary(a, symbolOf(op), b));
    }
}

Expression Scalars::wrapping(Scalar scalar, const Expression& a, std::string_view symbol, const Expression& b) {
    const Scalar word = byteSize(scalar) == 8 ? Scalar::U64 : Scalar::U32;
    return convert(binary(convert(a, scalar, word), symbol, b), word, scalar);
}

Expression Scalars::divide(Op op, Scalar scalar, const Expression& a, const Expression& b) {
    if (b.integer.value_or(0) > 0)
        return narrowed(scalar, binary(a, symbolOf(op), b));
    support_.add(op == Op::Divide ? Support::Divide : Support::Remainder);
    return call(concat("sl_", opName(op)), {a, b});
}

Expression Scalars::shiftCount(Scalar scalar, const Expression& count) {
    const int64_t mask = 8 * byteSize(scalar) - 1;
    return count.integer ? Expression{concat(*count.integer & mask)} : binary(count, "&", {concat(mask)});
}

Expression Scalars::narrowed(Scalar scalar, Expression value) {
    return byteSize(scalar) < 4 ? cast(types_(scalar), value) : std::move(value);
}

} // namespace slanglens::cuda
