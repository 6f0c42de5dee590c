#include "autodiff/forward.h"

#include "autodiff/rules.h"
#include "ir/analysis.h"
#include "ir/rewriter.h"

namespace slanglens::autodiff {
namespace {

class ForwardMode : public Rewriter {
public:
    ForwardMode(Builder& out, const ActiveFunction& active, std::span<const Dual> inputs)
        : Rewriter(out, active.function), active_(active), inputs_(inputs), tangents_(source.instructions.size()) {}

    Dual outputs;

private:
    ValueId rewrite(ValueId value, const Instruction& instruction) override {
        const Dual dual = dualOf(value, instruction);
        tangents_[value.index] = dual.tangent;
        return dual.primal;
    }

    Dual dualOf(ValueId value, const Instruction& instruction) {
        if (instruction.op == Op::Parameter)
            return inputs_[instruction.immediate];
        if (instruction.op == Op::Return)
            return instruction.operands.empty() ? Dual{} : outputs = operand(instruction, 0);
        if (instruction.op == Op::Detach && instruction.operands.size() == 2)
            return {copy(value), operand(instruction, 1).tangent};
        if (!active_.isActive(value))
            return {copy(value), {}};
        if (const CustomCall* custom = active_.customCall(instruction)) {
            std::vector<Dual> inputs;
            for (size_t position = 0; position < instruction.operands.size(); ++position)
                inputs.push_back(operand(instruction, position));
            return custom->signature.callForward(out, custom->forward, inputs);
        }
        const ValueId primal = mapped(value) = copy(value);
        out.phase = Phase::Adjoint;
        const bool isScalar = opGroup(instruction.op) == OpGroup::Arithmetic ||
                              opGroup(instruction.op) == OpGroup::Math || instruction.op == Op::Convert;
        return {primal, isScalar ? sumOfRules(value, instruction) : onTangents(instruction)};
    }

    Dual operand(const Instruction& instruction, size_t position) {
        return {mapped(instruction.operands[position]), tangents_[instruction.operands[position].index]};
    }

    /// An instruction that only moves values around does the same to their tangents.
    ValueId onTangents(const Instruction& instruction) {
        if (instruction.op == Op::Variable)
            return derivativeVariable(out, module[instruction.type].element);
        std::vector<ValueId> operands;
        for (size_t position = 0; position < instruction.operands.size(); ++position) {
            const Dual dual = operand(instruction, position);
            const bool chooses =
                instruction.op == Op::Select ? position == 0 : narrowsAddress(instruction.op) && position == 1;
            operands.push_back(chooses ? dual.primal : orZeroDerivative(out, dual.tangent, out.typeOf(dual.primal)));
        }
        if (instruction.op == Op::Construct && module[instruction.type].dzero)
            operands.push_back(out.call(module[instruction.type].dzero, {}));
        const TypeId type = narrowsAddress(instruction.op)
                                ? module.pointerTo(derivativeType(module, module[instruction.type].element))
                                : derivativeType(module, instruction.type);
        return out.emit(instruction.op, type, std::move(operands), instruction.immediate);
    }

    ValueId sumOfRules(ValueId value, const Instruction& instruction) {
        ValueId sum;
        for (size_t position = 0; position < instruction.operands.size(); ++position) {
            const ValueId seed = operand(instruction, position).tangent;
            if (!seed || !active_.involves(instruction, position))
                continue;
            const ValueId term = applyRule(out, source, value, position, seed, [&](ValueId of) { return mapped(of); });
            sum = sum ? out.apply(Op::Add, {sum, term}) : out.convert(term, module[instruction.type].scalar);
        }
        return sum;
    }

    const ActiveFunction& active_;
    std::span<const Dual> inputs_;
    std::vector<ValueId> tangents_;
};

} // namespace

Dual emitForwardMode(Builder& out, const ActiveFunction& active, std::span<const Dual> inputs) {
    ForwardMode mode(out, active, inputs);
    mode.rewriteRegion(active.function.body);
    return mode.outputs;
}

} // namespace slanglens::autodiff
