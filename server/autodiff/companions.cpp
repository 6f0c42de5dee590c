#include "autodiff/companions.h"

namespace slanglens::autodiff {
namespace {

bool hasCompanion(const Module& module, const Parameter& parameter) {
    return parameter.isDifferentiable && isPointerLike(module, parameter.type);
}

TypeId differentialOf(Module& module, TypeId type) {
    if (module[type].kind != TypeKind::Array)
        return module[type].differential;
    const TypeId element = differentialOf(module, module[type].element);
    return module.derivedType(TypeKind::Array, element, module[type].count);
}

int32_t differentialMember(const Type& type, uint64_t member) {
    return type.kind == TypeKind::Struct ? type.fields[member].differentialField : static_cast<int32_t>(member);
}

} // namespace

Companions::Companions(Builder& out, const Function& source)
    : out_(out), module_(out.module()), source_(source), companions_(source.instructions.size()) {
    auto next = static_cast<uint32_t>(source.parameters.size());
    for (size_t index = 0; index < source.parameters.size(); ++index)
        if (hasCompanion(module_, source.parameters[index]))
            companions_[index] = {next++};
}

std::vector<Parameter> Companions::parametersFor(Module& module, std::span<const Parameter> parameters) {
    std::vector<Parameter> companions;
    for (const Parameter& parameter : parameters)
        if (hasCompanion(module, parameter))
            companions.push_back({parameter.name + "_differential", differentialOf(module, parameter.type)});
    return companions;
}

void Companions::appendArguments(const Instruction& call, std::span<const Parameter> parameters,
                                 std::vector<ValueId>& arguments) {
    for (size_t index = 0; index < parameters.size(); ++index)
        if (hasCompanion(module_, parameters[index]))
            arguments.push_back(of(call.operands[index]));
}

ValueId Companions::of(ValueId value) {
    return orZero(out_, companions_[value.index], differentialOf(module_, source_[value].type));
}

void Companions::follow(ValueId value, std::span<const ValueId> operands) {
    const Instruction& instruction = source_[value];
    const bool isAddress = module_[instruction.type].kind == TypeKind::Pointer;
    const TypeId type = isAddress ? module_[instruction.type].element : instruction.type;
    const ValueId first = operands.empty() ? ValueId{} : companions_[instruction.operands[0].index];
    if (instruction.op == Op::Store && first)
        out_.store(first, of(instruction.operands[1]));
    if (!isPointerLike(module_, type))
        return;
    ValueId& companion = companions_[value.index];
    if (instruction.op == Op::Variable)
        companion = out_.variable(differentialOf(module_, type));
    else if (instruction.op == Op::Construct)
        companion = construct(instruction);
    else if (instruction.op == Op::Select && !isAddress)
        companion = out_.emit(Op::Select, differentialOf(module_, type),
                              {operands[0], of(instruction.operands[1]), of(instruction.operands[2])});
    else if (first && instruction.op == Op::Load)
        companion = out_.load(first);
    else if (first && instruction.op == Op::ElementAddress)
        companion = out_.elementAddress(first, operands[1]);
    else if (first && (instruction.op == Op::Extract || instruction.op == Op::MemberAddress))
        companion = member(instruction, isAddress ? out_.pointeeOf(operands[0]) : out_.typeOf(operands[0]));
}

ValueId Companions::member(const Instruction& instruction, TypeId aggregate) {
    const ValueId whole = companions_[instruction.operands[0].index];
    const int32_t index = differentialMember(module_[aggregate], instruction.immediate);
    if (index < 0)
        return {};
    return instruction.op == Op::Extract ? out_.extract(whole, index) : out_.memberAddress(whole, index);
}

ValueId Companions::construct(const Instruction& instruction) {
    const ValueId result = out_.variable(differentialOf(module_, instruction.type));
    for (size_t position = 0; position < instruction.operands.size(); ++position) {
        const int32_t index = differentialMember(module_[instruction.type], position);
        if (const ValueId part = companions_[instruction.operands[position].index]; part && index >= 0)
            out_.store(out_.memberAddress(result, index), part);
    }
    return out_.load(result);
}

} // namespace slanglens::autodiff
