#include "cpu/scalars.h"

#include "cpu/nans.h"

#include <cmath>

namespace slanglens::cpu {
namespace {

using ir::Op;

uint64_t allBits(Scalar scalar) { return scalar == Scalar::Bool ? 1 : ~uint64_t{0} >> (64 - 8 * byteSize(scalar)); }

bool isComparison(Op op) { return opGroup(op) == ir::OpGroup::Comparison; }

} // namespace

Scalar widened(Scalar scalar) {
    if (byteSize(scalar) >= 4)
        return scalar;
    if (isFloat(scalar))
        return Scalar::F32;
    return isSignedInteger(scalar) ? Scalar::I32 : Scalar::U32;
}

Register ScalarCode::widen(Register value, Scalar scalar) {
    if (scalar == Scalar::Bool)
        return select(value, constant(Scalar::U32, 1), constant(Scalar::U32, 0));
    if (byteSize(scalar) >= 4 || widened(scalar) == Scalar::U32)
        return value;
    if (isFloat(scalar))
        return code_.compute(conversion(scalar, Scalar::F32), Width::Word, {value});
    const Register spare = constant(Scalar::U32, 32 - 8 * byteSize(scalar));
    return apply(Op::ShiftRight, Scalar::I32, {apply(Op::ShiftLeft, Scalar::I32, {value, spare}), spare});
}

Register ScalarCode::narrow(Register value, Scalar scalar) {
    if (scalar == Scalar::Bool)
        return apply(Op::NotEqual, Scalar::U32, {value, constant(Scalar::U32, 0)});
    if (byteSize(scalar) >= 4)
        return value;
    if (isFloat(scalar))
        return code_.compute(conversion(Scalar::F32, scalar), Width::Word, {value});
    return apply(Op::And, Scalar::U32, {value, constant(Scalar::U32, allBits(scalar))});
}

Register ScalarCode::apply(Op op, Scalar scalar, std::vector<Register> operands, std::optional<uint32_t> site) {
    if (op == Op::Not)
        return apply(Op::Xor, scalar, {operands[0], constant(scalar, allBits(scalar))});
    if (!isFloat(scalar) && op == Op::Negate)
        return apply(Op::Subtract, scalar, {constant(scalar, 0), operands[0]});
    if (!isFloat(scalar) && op == Op::Abs)
        return isSignedInteger(scalar) ? apply(Op::Max, scalar, {operands[0], apply(Op::Negate, scalar, operands)})
                                       : operands[0];
    if (scalar == Scalar::Bool && (op == Op::And || op == Op::Or || op == Op::Xor || op == Op::NotEqual))
        return applyWidened(op == Op::NotEqual ? Op::Xor : op, scalar, std::move(operands), {});
    if (byteSize(scalar) < 4 && (op == Op::ShiftLeft || op == Op::ShiftRight))
        operands[1] = apply(Op::And, scalar, {operands[1], constant(scalar, 8 * byteSize(scalar) - 1)});
    for (Register& operand : operands)
        operand = widen(operand, scalar);
    const Register result = applyWidened(op, widened(scalar), std::move(operands), site);
    return isComparison(op) ? result : narrow(result, scalar);
}

Register ScalarCode::applyWidened(Op op, Scalar scalar, std::vector<Register> operands, std::optional<uint32_t> site) {
    if (!isFloat(scalar) && operands.size() == 2)
        if (const Register result = shortcut(op, scalar, operands[0], operands[1]))
            return result;
    const Operation operation = arithmeticOperation(op, scalar);
    const Width width = isComparison(op) ? Width::Mask : widthOf(scalar);
    const Spread spread = code_.spreadOf(operands);
    if (!site || (spread == Spread::Constant &&
                  !std::isnan(decodeFloat(scalar, *code_.constantOf(code_.compute(operation, width, operands))))))
        return code_.compute(operation, width, std::move(operands));
    const Step step{.run = taggingHandler(scalar),
                    .site = *site,
                    .scalar = scalar,
                    .immediate = std::bit_cast<uint64_t>(operation.run)};
    return code_.produce({.step = step, .role = Draft::Role::Value, .in = std::move(operands)}, width, spread);
}

Register ScalarCode::shortcut(Op op, Scalar scalar, Register a, Register b) {
    const bool commutes = op == Op::Add || op == Op::Multiply || op == Op::And || op == Op::Or || op == Op::Xor;
    if (commutes && code_.constantOf(a))
        std::swap(a, b);
    if (!code_.constantOf(b))
        return {};
    const uint64_t bits = *code_.constantOf(b);
    const bool isUnsignedPower = !isSignedInteger(scalar) && std::has_single_bit(bits);
    switch (op) {
    case Op::Add:
    case Op::Subtract:
    case Op::Xor:
    case Op::ShiftLeft:
    case Op::ShiftRight: return bits == 0 ? a : Register{};
    case Op::Multiply: return bits == 0 ? b : bits == 1 ? a : Register{};
    case Op::And: return bits == 0 ? b : bits == allBits(scalar) ? a : Register{};
    case Op::Or: return bits == 0 ? a : bits == allBits(scalar) ? b : Register{};
    case Op::Divide:
        return isUnsignedPower ? apply(Op::ShiftRight, scalar, {a, constant(scalar, std::bit_width(bits) - 1U)})
                               : Register{};
    case Op::Remainder: return isUnsignedPower ? apply(Op::And, scalar, {a, constant(scalar, bits - 1)}) : Register{};
    default: return {};
    }
}

Register ScalarCode::convert(Register value, Scalar from, Scalar to) {
    if (from == to)
        return value;
    value = widen(value, from);
    from = widened(from);
    if (to == Scalar::Bool)
        return apply(Op::NotEqual, from, {value, constant(from, 0)});
    // Going through float would round twice.
    if (isFloat(to) && byteSize(to) == 2 && from != Scalar::F32)
        return code_.compute(conversion(Scalar::F64, to), Width::Word, {convert(value, from, Scalar::F64)});
    const Scalar wide = widened(to);
    const bool keepsBits = from == wide || (isInteger(from) && isInteger(wide) && byteSize(from) == byteSize(wide));
    if (!keepsBits)
        value = code_.compute(conversion(from, wide), widthOf(wide), {value});
    if (isFloat(from) && isInteger(to) && to != wide) {
        const uint64_t highest = allBits(to) >> (isSignedInteger(to) ? 1 : 0);
        value = apply(Op::Min, wide, {value, constant(wide, highest)});
        if (isSignedInteger(to))
            value = apply(Op::Max, wide, {value, constant(wide, ~highest & allBits(wide))});
    }
    return narrow(value, to);
}

Register ScalarCode::select(Register condition, Register a, Register b) {
    if (const auto known = code_.constantOf(condition); known || a == b)
        return known == 0 ? b : a;
    Linker& linker = code_.linker();
    const Width width = linker[a].width;
    const Register result = code_.compute(selection(width), width, {condition, a, b});
    if (linker[a].region == linker[b].region || linker[b].region == guardedRegion)
        linker[result].region = linker[a].region;
    return result;
}

Register ScalarCode::addScaled(Register base, Register index, Scalar indexType, Register stride) {
    if (code_.constantOf(index) == 0 || code_.constantOf(stride) == 0)
        return base;
    return code_.compute(scaledSum(widened(indexType)), Width::Wide, {base, widen(index, indexType), stride});
}

} // namespace slanglens::cpu
