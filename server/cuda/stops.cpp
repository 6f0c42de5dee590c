#include "cuda/stops.h"

#include "ir/analysis.h"

namespace slanglens::cuda {
namespace {

using ir::Op;
using ir::ValueId;

/// Cuts each branch in the region that is sure to fault down to one Fault. Gives one if the region is sure to fault
/// too.
ValueId shorten(ir::Function& function, const ir::Region& region) {
    ValueId sure;
    bool mayHaveLeft = false;
    for (const ValueId value : region) {
        ir::Instruction& instruction = function[value];
        ValueId fault = instruction.op == Op::Fault ? value : ValueId{};
        size_t faultingBranches = 0;
        for (ir::Region& nested : instruction.regions) {
            if (const ValueId inner = shorten(function, nested); inner && instruction.op == Op::If) {
                nested = {inner};
                fault = ++faultingBranches == 2 ? inner : fault;
            }
        }
        if (!sure && !mayHaveLeft)
            sure = fault;
        mayHaveLeft |= opGroup(instruction.op) == ir::OpGroup::Control;
    }
    return sure;
}

} // namespace

void stopAtFaults(ir::Function& function) {
    for (ir::Instruction& instruction : function.instructions) {
        if (instruction.op == Op::Fault)
            instruction.operands.clear();
        for (ValueId& operand : instruction.operands)
            while (function[operand].op == Op::Guard)
                operand = function[operand].operands[0];
    }
    shorten(function, function.body);
}

} // namespace slanglens::cuda
