#include "ir/evaluate.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace slanglens::ir {
namespace {

uint64_t reverseBits(uint64_t bits, uint32_t width) {
    uint64_t reversed = 0;
    for (uint32_t bit = 0; bit < width; ++bit)
        reversed = reversed << 1 | (bits >> bit & 1);
    return reversed;
}

/// The result is yet to be wrapped.
std::optional<uint64_t> onIntegers(Op op, Scalar type, uint64_t a, uint64_t b) {
    const bool isSigned = isSignedInteger(type);
    const int64_t x = wrapInteger(type, static_cast<int64_t>(a));
    const int64_t y = wrapInteger(type, static_cast<int64_t>(b));
    const uint32_t width = 8 * byteSize(type);
    const bool isLess = isSigned ? x < y : a < b;
    switch (op) {
    case Op::Add: return a + b;
    case Op::Subtract: return a - b;
    case Op::Multiply: return a * b;
    case Op::Divide: return b == 0 ? 0 : !isSigned ? a / b : y == -1 ? 0 - a : static_cast<uint64_t>(x / y);
    case Op::Remainder: return b == 0 ? 0 : !isSigned ? a % b : y == -1 ? 0 : static_cast<uint64_t>(x % y);
    case Op::Negate: return 0 - a;
    case Op::Abs: return isSigned && x < 0 ? 0 - a : a;
    case Op::Min: return isLess ? a : b;
    case Op::Max: return isLess ? b : a;
    case Op::And: return a & b;
    case Op::Or: return a | b;
    case Op::Xor: return a ^ b;
    case Op::Not: return type == Scalar::Bool ? a ^ 1 : ~a;
    case Op::ShiftLeft: return a << b % width;
    case Op::ShiftRight: return isSigned ? static_cast<uint64_t>(x >> b % width) : a >> b % width;
    case Op::CountBits: return std::popcount(a);
    case Op::LeadingZeros: return std::countl_zero(a) - (64 - width);
    case Op::ReverseBits: return reverseBits(a, width);
    case Op::Equal: return a == b;
    case Op::NotEqual: return a != b;
    case Op::Less: return isLess;
    case Op::LessEqual: return isLess || a == b;
    default: return std::nullopt;
    }
}

/// A double has over twice the digits of the narrower types, so rounding these results a second time changes nothing.
std::optional<double> onFloats(Op op, double a, double b) {
    switch (op) {
    case Op::Add: return a + b;
    case Op::Subtract: return a - b;
    case Op::Multiply: return a * b;
    case Op::Divide: return a / b;
    case Op::Remainder: return std::fmod(a, b);
    case Op::Negate: return -a;
    case Op::Abs: return std::fabs(a);
    case Op::Min: return a == b && std::signbit(b) ? b : a == b ? a : std::fmin(a, b);
    case Op::Max: return a == b && std::signbit(a) ? b : a == b ? a : std::fmax(a, b);
    case Op::Floor: return std::floor(a);
    case Op::Ceil: return std::ceil(a);
    case Op::Trunc: return std::trunc(a);
    case Op::Round: return std::round(a);
    case Op::Rint: return std::nearbyint(a);
    case Op::Sqrt: return std::sqrt(a);
    case Op::CopySign: return std::copysign(a, b);
    case Op::Equal: return a == b;
    case Op::NotEqual: return a != b;
    case Op::Less: return a < b;
    case Op::LessEqual: return a <= b;
    default: return std::nullopt;
    }
}

uint64_t floatToInteger(Scalar result, double value) {
    if (result == Scalar::Bool)
        return value != 0;
    if (std::isnan(value))
        return 0;
    const bool isSigned = isSignedInteger(result);
    const int digits = static_cast<int>(8 * byteSize(result)) - isSigned;
    const double limit = std::ldexp(1, digits);
    if (value >= limit)
        return ~uint64_t{0} >> (64 - digits);
    if (isSigned)
        return encodeInteger(result, static_cast<int64_t>(std::max(value, -limit)));
    return static_cast<uint64_t>(std::max(value, 0.0));
}

template <class Integer>
uint64_t integerToFloat(Scalar result, Integer value) {
    return encodeFloat(result, result == Scalar::F32 ? static_cast<float>(value) : static_cast<double>(value));
}

uint64_t convert(Scalar result, Scalar type, uint64_t bits) {
    if (isFloat(type)) {
        const double value = decodeFloat(type, bits);
        return isFloat(result) ? encodeFloat(result, value) : floatToInteger(result, value);
    }
    const int64_t value = wrapInteger(type, static_cast<int64_t>(bits));
    if (!isFloat(result))
        return encodeInteger(result, value);
    return isSignedInteger(type) ? integerToFloat(result, value) : integerToFloat(result, bits);
}

} // namespace

uint64_t encodeInteger(Scalar scalar, int64_t value) {
    return static_cast<uint64_t>(wrapInteger(scalar, value)) & ~uint64_t{0} >> (64 - 8 * byteSize(scalar));
}

Scalar unsignedOfSize(uint32_t bytes) {
    return bytes <= 1 ? Scalar::U8 : bytes <= 2 ? Scalar::U16 : bytes <= 4 ? Scalar::U32 : Scalar::U64;
}

std::optional<int64_t> integerValue(const Module& module, const Instruction& instruction) {
    const Type& type = module[instruction.type];
    if (instruction.op != Op::Constant || type.kind != TypeKind::Scalar || isFloat(type.scalar))
        return std::nullopt;
    return wrapInteger(type.scalar, static_cast<int64_t>(instruction.immediate));
}

std::optional<uint64_t> evaluate(Op op, Scalar result, Scalar type, std::span<const uint64_t> operands) {
    if (op == Op::BitCast)
        return operands[0];
    if (op == Op::Convert)
        return convert(result, type, operands[0]);
    const uint64_t second = operands.size() > 1 ? operands[1] : 0;
    if (!isFloat(type)) {
        const auto value = onIntegers(op, type, operands[0], second);
        return value ? std::optional(encodeInteger(result, static_cast<int64_t>(*value))) : std::nullopt;
    }
    const auto value = onFloats(op, decodeFloat(type, operands[0]), decodeFloat(type, second));
    if (!value)
        return std::nullopt;
    return result == Scalar::Bool ? *value != 0 : encodeFloat(result, *value);
}

} // namespace slanglens::ir
