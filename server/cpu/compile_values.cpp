#include "cpu/control.h"
#include "cpu/effects.h"
#include "cpu/function_compiler.h"
#include "cpu/nans.h"
#include "cpu/probes.h"

namespace slanglens::cpu {

using ir::Op;

Registers FunctionCompiler::registersOf(ir::ValueId id) {
    const Value& value = values_[id.index];
    return value.address ? Registers{sumOf(*value.address)} : value.leaves;
}

Registers FunctionCompiler::operandRegisters(const ir::Instruction& instruction) {
    Registers all;
    for (const ir::ValueId operand : instruction.operands)
        for (const Register leaf : registersOf(operand))
            all.push_back(leaf);
    return all;
}

Registers FunctionCompiler::memberOf(const Registers& aggregate, ir::TypeId type, uint64_t member) const {
    const auto index = static_cast<uint32_t>(member);
    return {aggregate.begin() + firstLeafOf(module_, type, index),
            aggregate.begin() + firstLeafOf(module_, type, index + 1)};
}

uint32_t FunctionCompiler::newSite(const ir::Instruction& instruction) {
    owner_.program.sites.push_back({&function_, &instruction});
    return static_cast<uint32_t>(owner_.program.sites.size() - 1);
}

/// Gives zero for an index past the choices.
Register FunctionCompiler::pick(std::span<const Register> choices, ir::ValueId index, Scalar scalar) {
    const Register position = scalars_.convert(registerOf(index), scalarOf(index), Scalar::U32);
    if (const auto known = code_.constantOf(position))
        return *known < choices.size() ? choices[*known] : scalars_.constant(scalar, 0);
    Register result = scalars_.constant(scalar, 0);
    for (size_t choice = 0; choice < choices.size(); ++choice) {
        const Register isChosen =
            scalars_.apply(Op::Equal, Scalar::U32, {position, scalars_.constant(Scalar::U32, choice)});
        result = scalars_.select(isChosen, choices[choice], result);
    }
    return result;
}

Registers FunctionCompiler::compileValue(const ir::Instruction& instruction) {
    const std::vector<ir::ValueId>& operands = instruction.operands;
    const Scalar scalar = cpu::scalarOf(module_, instruction.type);
    const auto leavesFrom = [&](uint32_t first, uint32_t count) {
        return std::span<const Register>(values_[operands[0].index].leaves).subspan(first, count);
    };
    switch (instruction.op) {
    case Op::Constant: return {scalars_.constant(scalar, instruction.immediate)};
    case Op::Zero: return owner_.constantsFrom({}, instruction.type);
    case Op::Parameter: return routine_.parameters[instruction.immediate];
    case Op::Construct: return operandRegisters(instruction);
    case Op::Detach: return registersOf(operands[0]);
    case Op::Extract:
        return memberOf(values_[operands[0].index].leaves, function_[operands[0]].type, instruction.immediate);
    case Op::Select: {
        Registers result = registersOf(operands[1]);
        const Registers others = registersOf(operands[2]);
        for (size_t leaf = 0; leaf < result.size(); ++leaf)
            result[leaf] = scalars_.select(registerOf(operands[0]), result[leaf], others[leaf]);
        return result;
    }
    case Op::Convert: return {scalars_.convert(registerOf(operands[0]), scalarOf(operands[0]), scalar)};
    case Op::BitCast: return {compileBitCast(instruction)};
    case Op::TensorRank: return {leavesFrom(rankLeaf, 1)[0]};
    case Op::TensorSize: return {pick(leavesFrom(firstSizeLeaf, ir::maxTensorRank), operands[1], Scalar::U32)};
    case Op::TensorStride: {
        const Register stride = pick(leavesFrom(firstStrideLeaf, ir::maxTensorRank), operands[1], Scalar::U64);
        return {scalars_.convert(stride, Scalar::U64, scalar)};
    }
    case Op::BufferCount: return {scalars_.convert(leavesFrom(countLeaf, 1)[0], Scalar::U64, scalar)};
    case Op::LaneIndex: return {owner_.laneIndex};
    default: {
        const Op op = instruction.op;
        return {pick({{owner_.place(op, 0), owner_.place(op, 1), owner_.place(op, 2)}}, operands[0], Scalar::U32)};
    }
    }
}

Register FunctionCompiler::compileBitCast(const ir::Instruction& instruction) {
    const Register value = registerOf(instruction.operands[0]);
    const Scalar from = scalarOf(instruction.operands[0]);
    const Scalar to = cpu::scalarOf(module_, instruction.type);
    if (from == Scalar::Bool || to == Scalar::Bool)
        return scalars_.convert(value, from, to);
    if (!owner_.options.sanitize || !isFloat(from) || code_.constantOf(value))
        return value;
    return code_.produce({.step = {.run = removeNanTags, .scalar = from}, .role = Draft::Role::Value, .in = {value}},
                         widthOf(from), code_.spreadOf(value));
}

Registers FunctionCompiler::compileArithmetic(const ir::Instruction& instruction) {
    const Scalar scalar = scalarOf(instruction.operands[0]);
    const bool tagsNans = owner_.options.sanitize && isFloat(scalar) && canMakeNan(instruction.op);
    return {scalars_.apply(instruction.op, scalar, operandRegisters(instruction),
                           tagsNans ? std::optional(newSite(instruction)) : std::nullopt)};
}

Registers FunctionCompiler::compileWave(const ir::Instruction& instruction) {
    Draft draft{.in = operandRegisters(instruction)};
    if (instruction.op == Op::ActiveMask)
        draft.in = {scalars_.constant(Scalar::U32, allLanes), scalars_.constant(Scalar::Bool, 1)};
    const bool isShuffle = instruction.op == Op::WaveShuffle;
    const Scalar scalar =
        isShuffle || instruction.op == Op::WaveMatch ? scalarOf(instruction.operands[1]) : Scalar::U32;
    const Scalar carried = scalar == Scalar::Bool ? Scalar::U32 : scalar;
    if (scalar != carried)
        draft.in[1] = scalars_.convert(draft.in[1], scalar, carried);
    if (isShuffle)
        draft.in[2] = scalars_.convert(draft.in[2], scalarOf(instruction.operands[2]), Scalar::U32);
    draft.step.run = control::waveHandler(instruction.op, widthOf(carried));
    const Register result =
        code_.produce(std::move(draft), isShuffle ? widthOf(carried) : Width::Word, Spread::Varying);
    return {isShuffle ? scalars_.convert(result, carried, scalar) : result};
}

Registers FunctionCompiler::compileEffect(const ir::Instruction& instruction) {
    if (instruction.op == Op::AllocateTensor)
        return compileAllocation(instruction);
    Draft draft{.step = {.site = newSite(instruction)}, .hasSiteOperands = true};
    switch (instruction.op) {
    case Op::Print: draft.step.run = effects::print; break;
    case Op::Fault: draft.step.run = effects::fault; break;
    case Op::Dispatch: draft.step.run = effects::dispatch; break;
    default: draft.step.run = effects::inlineCuda;
    }
    if (instruction.op != Op::InlineCuda)
        draft.in = operandRegisters(instruction);
    code_.emit(std::move(draft));
    return owner_.constantsFrom({}, instruction.type);
}

void FunctionCompiler::compileProbe(const ir::Instruction& probe) {
    code_.emit({{.run = reachProbe, .immediate = probe.immediate}});
    for (uint32_t position = 0; position < probe.operands.size(); ++position) {
        const Scalar scalar = scalarOf(probe.operands[position]);
        const Register value = scalars_.convert(registerOf(probe.operands[position]), scalar, widened(scalar));
        code_.emit({.step = {.run = recordHandler(widened(scalar)), .frame = position, .immediate = probe.immediate},
                    .in = {value}});
    }
}

Registers FunctionCompiler::compileAllocation(const ir::Instruction& instruction) {
    const Registers given = operandRegisters(instruction);
    const ir::Type& element = module_[module_[instruction.type].element];
    const uint32_t unit = element.kind == ir::TypeKind::Vector ? module_[element.element].size : element.size;
    const auto word = [&](uint64_t value) { return scalars_.constant(Scalar::U32, value); };
    const auto wide = [&](uint64_t value) { return scalars_.constant(Scalar::U64, value); };
    Registers tensor(rankLeaf + 1);
    tensor[rankLeaf] = given[0];
    Register stride = wide(unit);
    Draft draft{
        .step = {.run = effects::allocate, .site = newSite(instruction)}, .in = {stride}, .hasSiteOperands = true};
    for (uint32_t axis = ir::maxTensorRank; axis-- > 0;) {
        const Register exists = scalars_.apply(Op::Less, Scalar::U32, {word(axis), given[0]});
        tensor[firstSizeLeaf + axis] = scalars_.select(exists, given[1 + axis], word(0));
        tensor[firstStrideLeaf + axis] = scalars_.select(exists, stride, wide(0));
        draft.in.push_back(scalars_.select(exists, given[1 + axis], word(1)));
        stride = scalars_.addScaled(wide(0), draft.in.back(), Scalar::U32, stride);
    }
    tensor[0] = code_.produce(std::move(draft), Width::Wide, Spread::Uniform);
    return tensor;
}

} // namespace slanglens::cpu
