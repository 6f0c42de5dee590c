#pragma once

#include "ir/ir.h"

#include <optional>

namespace slanglens::ir {

/// An Arithmetic, Comparison, Math, Convert or BitCast instruction on constants, whose bits are as in Op::Constant.
/// `type` is that of the first operand. Gives nothing for the functions that devices round differently, such as Exp.
std::optional<uint64_t> evaluate(Op op, Scalar result, Scalar type, std::span<const uint64_t> operands);

/// The bits of an integer or Bool constant that holds `value`, wrapped.
uint64_t encodeInteger(Scalar scalar, int64_t value);

/// The smallest unsigned integer with at least that many bytes.
Scalar unsignedOfSize(uint32_t bytes);
/// The value of an integer or Bool Constant; nothing for any other instruction.
std::optional<int64_t> integerValue(const Module& module, const Instruction& instruction);

} // namespace slanglens::ir
