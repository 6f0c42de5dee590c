#include "cuda/lanes.h"

#include "ir/analysis.h"

namespace slanglens::cuda {

using ir::Op;

LaneSpread::LaneSpread(const ir::Module& module, const ir::Function& function) : parts_(function.instructions.size()) {
    forEachInstruction(function, function.body, [&](ir::ValueId value, const ir::Instruction& instruction) {
        if (instruction.op == Op::Store && function[instruction.operands[0]].op == Op::Variable)
            parts_[instruction.operands[0].index] |= parts_[instruction.operands[1].index];
        // An index that comes from a float is rounded, so neighbours often share it.
        else if (!module[instruction.type].holdsFloat)
            parts_[value.index] = partsIn(function, instruction);
    });
}

bool LaneSpread::differsByLane(ir::ValueId value) const {
    return (parts_[value.index] & Whole) != 0 || parts_[value.index] == (Quotient | Remainder);
}

uint8_t LaneSpread::partsIn(const ir::Function& function, const ir::Instruction& instruction) const {
    const auto& operands = instruction.operands;
    const uint8_t first = operands.empty() ? 0 : parts_[operands[0].index];
    switch (instruction.op) {
    case Op::LaneIndex: return Whole;
    case Op::ThreadIndex: return function[operands[0]].immediate == 0 ? Whole : 0;
    case Op::Load: return function[operands[0]].op == Op::Variable ? first : 0;
    case Op::Divide:
    case Op::ShiftRight: return first != 0 ? Quotient : 0;
    case Op::Remainder:
    case Op::And: return (first & Whole) != 0 ? uint8_t{Remainder} : first;
    case Op::Subtract:
        if (first == Whole && parts_[operands[1].index] == Quotient)
            return Remainder;
        break;
    default: break;
    }
    uint8_t all = 0;
    if (isPure(instruction.op) && opGroup(instruction.op) != ir::OpGroup::Comparison)
        for (const ir::ValueId operand : operands)
            all |= parts_[operand.index];
    return all;
}

} // namespace slanglens::cuda
