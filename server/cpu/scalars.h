#pragma once

#include "cpu/assembler.h"

namespace slanglens::cpu {

/// The type in which arithmetic on this one is done.
Scalar widened(Scalar scalar);

/// Emits arithmetic on any scalar type, in terms of the few that have steps.
class ScalarCode {
public:
    explicit ScalarCode(Assembler& code) : code_(code) {}

    Register constant(Scalar scalar, uint64_t bits) { return code_.linker().constant(widthOf(scalar), bits); }

    /// An Arithmetic, Comparison or Math op. With a site, the NaNs that it makes are tagged.
    Register apply(ir::Op op, Scalar scalar, std::vector<Register> operands, std::optional<uint32_t> site = {});
    Register convert(Register value, Scalar from, Scalar to);
    Register select(Register condition, Register a, Register b);
    /// `base + index * stride`, where the index is of any integer type and the others have 64 bits.
    Register addScaled(Register base, Register index, Scalar indexType, Register stride);

private:
    Register widen(Register value, Scalar scalar);
    Register narrow(Register value, Scalar scalar);
    Register applyWidened(ir::Op op, Scalar scalar, std::vector<Register> operands, std::optional<uint32_t> site);
    /// A cheaper way to an integer or Bool result, given a constant operand.
    Register shortcut(ir::Op op, Scalar scalar, Register a, Register b);

    Assembler& code_;
};

} // namespace slanglens::cpu
