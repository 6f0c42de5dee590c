#pragma once

// Steps that compute a register from registers. A Scalar here is Bool or has 32 or 64 bits.

#include "cpu/program.h"

namespace slanglens::cpu {

struct Operation {
    Handler run = nullptr;
    /// It costs so much for each lane that it skips the inactive ones.
    bool isMasked = false;
};

/// For an Arithmetic, Comparison or Math op. Bool has only And, Or and Xor, and no integer has Negate or Not.
Operation arithmeticOperation(ir::Op op, Scalar scalar);

/// Between two types that are not Bool. Also takes F16 and BF16 to F32, and F32 and F64 to them.
Operation conversion(Scalar from, Scalar to);

/// (condition, a, b)
Operation selection(Width width);

/// (base, index, stride), giving `base + index * stride` in 64 bits.
Operation scaledSum(Scalar index);

/// Sets every lane of `out`.
Handler copyHandler(Width width);

/// Sets the active lanes of `out`, or all of them if it is uniform.
Handler assignHandler(Width width);

} // namespace slanglens::cpu
