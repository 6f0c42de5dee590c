#pragma once

#include "ir/ir.h"

namespace slanglens::cuda {

/// Which addresses of a function differ between all the lanes of a warp. It is a guess, which costs only speed when
/// wrong.
class LaneSpread {
public:
    LaneSpread(const ir::Module& module, const ir::Function& function);

    bool differsByLane(ir::ValueId value) const;

private:
    /// How `threadIdx.x` goes into a value, as a set of these.
    enum Part : uint8_t { Whole = 1, Quotient = 2, Remainder = 4 };

    uint8_t partsIn(const ir::Function& function, const ir::Instruction& instruction) const;

    /// By value. A Variable has those of all that was stored in it.
    std::vector<uint8_t> parts_;
};

} // namespace slanglens::cuda
