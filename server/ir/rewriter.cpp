#include "ir/rewriter.h"

#include "ir/analysis.h"

#include <utility>

namespace slanglens::ir {

Function takeBody(Module& module, FunctionId function) {
    std::vector<Instruction> instructions = std::exchange(module[function].instructions, {});
    Region body = std::exchange(module[function].body, {});
    Function source = module[function];
    module[function].instructions.reserve(instructions.size());
    source.instructions = std::move(instructions);
    source.body = std::move(body);
    return source;
}

void Rewriter::rewriteRegion(std::span<const ValueId> region) {
    for (const ValueId value : region) {
        if (out.isTerminated())
            return;
        out.imitate(source[value]);
        const ValueId result = rewrite(value, source[value]);
        mapped(value) = result;
    }
}

std::vector<ValueId> Rewriter::mappedOperands(const Instruction& instruction) const {
    std::vector<ValueId> operands = instruction.operands;
    for (ValueId& operand : operands)
        operand = mapped_[operand.index];
    return operands;
}

ValueId Rewriter::copy(ValueId value) {
    const Instruction& instruction = source[value];
    if (instruction.op == Op::Parameter)
        return {static_cast<uint32_t>(instruction.immediate)};
    if (instruction.op == Op::Break)
        return out.emit(Op::Break, instruction.type, {}, mapped(targetOf(instruction)).index);
    if (instruction.regions.empty())
        return out.emit(instruction.op, instruction.type, mappedOperands(instruction), instruction.immediate);
    mapped(value) = out.open(instruction.op, mappedOperands(instruction), instruction.immediate);
    rewriteRegion(instruction.regions[0]);
    if (instruction.op == Op::If) {
        out.otherwise();
        rewriteRegion(instruction.regions[1]);
    }
    out.close();
    return mapped(value);
}

} // namespace slanglens::ir
