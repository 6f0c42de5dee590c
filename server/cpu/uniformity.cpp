#include "cpu/uniformity.h"

#include "cpu/layout.h"

#include <algorithm>

namespace slanglens::cpu {
namespace {

using ir::Op;

/// Larger variables are quicker to clear as memory.
constexpr uint64_t maxRegisterLeaves = 256;

} // namespace

Uniformity::Uniformity(const ir::Module& module, const ir::Function& function, std::vector<bool> varyingParameters,
                       bool isBlockIndexVarying)
    : module_(module), function_(function), varyingParameters_(std::move(varyingParameters)),
      isBlockIndexVarying_(isBlockIndexVarying), variableOf_(function.instructions.size()),
      escapes_(variableOf_.size()), isVarying_(variableOf_.size()), depth_(variableOf_.size()) {
    findEscapes(function.body);
    while (hasChanged_) {
        hasChanged_ = false;
        visit(function.body, 0, 0);
    }
}

void Uniformity::findEscapes(const ir::Region& region) {
    for (const ir::ValueId value : region) {
        const ir::Instruction& instruction = function_[value];
        const std::vector<ir::ValueId>& operands = instruction.operands;
        if (instruction.op == Op::Variable) {
            variableOf_[value.index] = value;
            escapes_[value.index] = registerCount(module_, module_[instruction.type].element) > maxRegisterLeaves;
        }
        const bool isFixedPlace =
            instruction.op == Op::MemberAddress ||
            (instruction.op == Op::ElementAddress && function_[operands[1]].op == Op::Constant &&
             function_[operands[1]].immediate < module_[module_[function_[operands[0]].type].element].count);
        if (isFixedPlace)
            variableOf_[value.index] = variableOf_[operands[0].index];
        const bool isFirstHarmless = isFixedPlace || instruction.op == Op::Load || instruction.op == Op::Store;
        for (size_t position = isFirstHarmless ? 1 : 0; position < operands.size(); ++position)
            if (const ir::ValueId variable = variableOf_[operands[position].index])
                escapes_[variable.index] = true;
        for (const ir::Region& inner : instruction.regions)
            findEscapes(inner);
    }
}

void Uniformity::markVarying(ir::ValueId value) {
    hasChanged_ |= !isVarying_[value.index];
    isVarying_[value.index] = true;
}

void Uniformity::visit(const ir::Region& region, uint32_t depth, uint32_t divergence) {
    for (const ir::ValueId value : region) {
        const ir::Instruction& instruction = function_[value];
        if (instruction.op == Op::Variable) {
            depth_[value.index] = depth;
        } else if (!instruction.regions.empty()) {
            depth_[value.index] = depth + 1;
            const bool diverges = isVarying(instruction.op == Op::If ? instruction.operands[0] : value);
            for (const ir::Region& inner : instruction.regions)
                visit(inner, depth + 1, diverges ? depth + 1 : divergence);
        } else if (instruction.op == Op::Break) {
            if (divergence > depth_[instruction.immediate])
                markVarying({static_cast<uint32_t>(instruction.immediate)});
        } else if (instruction.op == Op::Store && isInRegisters(instruction.operands[0])) {
            // Lanes that have left the variable's region will not read it again, so they do not count.
            const ir::ValueId variable = variableOf_[instruction.operands[0].index];
            if (divergence > depth_[variable.index] || isVarying(instruction.operands[1]))
                markVarying(variable);
        } else if (!isVarying(value) && givesVarying(instruction)) {
            markVarying(value);
        }
    }
}

bool Uniformity::givesVarying(const ir::Instruction& instruction) const {
    switch (instruction.op) {
    case Op::Parameter: return varyingParameters_[instruction.immediate];
    case Op::BlockIndex: return isBlockIndexVarying_;
    case Op::ThreadIndex:
    case Op::LaneIndex:
    case Op::Call: return true;
    case Op::Load:
        if (isInRegisters(instruction.operands[0]))
            return isVarying(variableOf_[instruction.operands[0].index]);
        return isVarying(instruction.operands[0]) || mayBePrivate(instruction.operands[0]);
    default:
        return opGroup(instruction.op) == ir::OpGroup::Atomic || opGroup(instruction.op) == ir::OpGroup::Cooperative ||
               std::ranges::any_of(instruction.operands, [&](ir::ValueId operand) { return isVarying(operand); });
    }
}

bool Uniformity::mayBePrivate(ir::ValueId pointer) const {
    const ir::Instruction& address = function_[pointer];
    switch (address.op) {
    case Op::TensorData:
    case Op::TensorAddress:
    case Op::BufferAddress: return false;
    case Op::GlobalAddress: return module_.globals[address.immediate].storage == ir::Storage::Private;
    case Op::MemberAddress:
    case Op::ElementAddress:
    case Op::Offset:
    case Op::Guard:
    case Op::BitCast: return mayBePrivate(address.operands[0]);
    default: return true;
    }
}

} // namespace slanglens::cpu
