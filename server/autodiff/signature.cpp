#include "autodiff/signature.h"

namespace slanglens::autodiff {
namespace {

Slot::Kind kindOf(const Module& module, TypeId type, bool isDifferentiable) {
    return !isDifferentiable ? Slot::Constant : isPointerLike(module, type) ? Slot::PointerLike : Slot::Differentiable;
}

TypeId valueType(const Module& module, const Parameter& parameter, bool isByAddress) {
    return isByAddress ? module[parameter.type].element : parameter.type;
}

ValueId makePair(Builder& out, TypeId pair, ValueId primal, ValueId derivative) {
    const ValueId differential = toDifferential(out, orZeroDerivative(out, derivative, out.typeOf(primal)),
                                                out.typeOf(primal), primal, out.module().memberType(pair, 1));
    return out.emit(Op::Construct, pair, {primal, differential});
}

Dual splitPair(Builder& out, const Slot& slot, ValueId value) {
    if (slot.kind != Slot::Differentiable)
        return {slot.kind == Slot::PointerLike ? out.extract(value, 0) : value, {}};
    return {out.extract(value, 0), fromDifferential(out, out.extract(value, 1), slot.type)};
}

void emitReturn(Builder& out, ValueId value) {
    out.emit(Op::Return, Module::voidType(), value ? std::vector{value} : std::vector<ValueId>{});
}

bool isInBackwardSignature(const Slot& slot) { return slot.isInput() || slot.kind == Slot::Differentiable; }

} // namespace

Signature::Signature(Module& module, FunctionId id) : function_(id) {
    const Function& function = module[id];
    std::vector<Field> outputs;
    const auto addOutput = [&](Slot& slot) {
        slot.output = static_cast<uint32_t>(outputs.size());
        outputs.push_back({.name = "output" + std::to_string(slot.output),
                           .type = slot.type,
                           .differentialField = static_cast<int32_t>(slot.output)});
    };
    for (const Parameter& parameter : function.parameters) {
        const bool isOutput =
            parameter.direction == Direction::Ref ? parameter.isDifferentiable : parameter.direction != Direction::In;
        const TypeId type = valueType(module, parameter, isOutput);
        Slot& slot = slots_.emplace_back(Slot{kindOf(module, type, parameter.isDifferentiable), type});
        if (parameter.direction != Direction::Out)
            slot.input = inputCount_++;
        if (isOutput)
            addOutput(slot);
    }
    for (Slot& slot : slots_)
        if (slot.kind == Slot::PointerLike)
            slot.companion = inputCount_++;
    if (function.result != Module::voidType()) {
        const Slot::Kind kind = function.isResultDifferentiable ? Slot::Differentiable : Slot::Constant;
        addOutput(slots_.emplace_back(Slot{kind, function.result, true}));
    }
    if (!outputs.empty())
        outputs_ = module.structType("Outputs", std::move(outputs));
}

FunctionId Signature::declareFlat(Module& module) const {
    Function flat{.name = module[function_].name, .origin = module[function_].origin, .result = outputs_};
    flat.differentiability = Differentiability::Derived;
    flat.isResultDifferentiable = true;
    for (size_t index = 0; index < slots_.size(); ++index)
        if (const Slot& slot = slots_[index]; slot.isInput())
            flat.parameters.push_back(
                {module[function_].parameters[index].name, slot.type, Direction::In, slot.kind != Slot::Constant});
    return module.addFunction(std::move(flat));
}

ValueId Signature::gather(Builder& out, std::vector<ValueId> outputs) const {
    return outputs.empty() ? ValueId{} : out.emit(Op::Construct, outputs_, std::move(outputs));
}

ValueId Signature::gatherDerivatives(Builder& out, std::vector<ValueId> derivatives) const {
    for (uint32_t index = 0; index < derivatives.size(); ++index)
        derivatives[index] = orZeroDerivative(out, derivatives[index], out.module().memberType(outputs_, index));
    return derivatives.empty()
               ? ValueId{}
               : out.emit(Op::Construct, derivativeType(out.module(), outputs_), std::move(derivatives));
}

void Signature::emitFlatBody(Builder& out) const {
    std::vector<ValueId> arguments, outputs;
    for (const Slot& slot : slots_) {
        const ValueId input{slot.input};
        if (!slot.isResult)
            arguments.push_back(!slot.isOutput() ? input : input ? out.spill(input) : out.variable(slot.type));
    }
    const ValueId result = out.call(function_, arguments);
    for (size_t index = 0; index < slots_.size(); ++index)
        if (slots_[index].isOutput())
            outputs.push_back(slots_[index].isResult ? result : out.load(arguments[index]));
    emitReturn(out, gather(out, std::move(outputs)));
}

Dual Signature::callForward(Builder& out, FunctionId derivative, std::span<const Dual> inputs) const {
    std::vector<ValueId> arguments, primals, tangents;
    for (const Slot& slot : slots_) {
        if (slot.isResult)
            continue;
        const TypeId type =
            valueType(out.module(), out.module()[derivative].parameters[arguments.size()], slot.isOutput());
        ValueId value = slot.isInput() ? inputs[slot.input].primal : out.emit(Op::Zero, type);
        if (slot.isInput() && slot.kind == Slot::Differentiable)
            value = makePair(out, type, value, inputs[slot.input].tangent);
        else if (slot.isInput() && slot.kind == Slot::PointerLike)
            value = out.emit(Op::Construct, type, {value, inputs[slot.companion].primal});
        arguments.push_back(slot.isOutput() ? out.spill(value) : value);
    }
    const ValueId result = out.call(derivative, arguments);
    for (size_t index = 0; index < slots_.size(); ++index) {
        if (!slots_[index].isOutput())
            continue;
        const Dual output = splitPair(out, slots_[index], slots_[index].isResult ? result : out.load(arguments[index]));
        primals.push_back(output.primal);
        tangents.push_back(output.tangent);
    }
    return {gather(out, std::move(primals)), gatherDerivatives(out, std::move(tangents))};
}

void Signature::emitForward(Builder& out, const std::function<Dual(std::span<const Dual>)>& sweep) const {
    std::vector<Dual> inputs(inputCount_);
    for (uint32_t index = 0; index < slots_.size(); ++index) {
        const Slot& slot = slots_[index];
        if (!slot.isInput())
            continue;
        const ValueId value = slot.isOutput() ? out.load({index}) : ValueId{index};
        inputs[slot.input] = splitPair(out, slot, value);
        if (slot.kind == Slot::PointerLike)
            inputs[slot.companion].primal = out.extract(value, 1);
    }
    const Dual outputs = sweep(inputs);
    ValueId result;
    for (uint32_t index = 0; index < slots_.size() && outputs.primal; ++index) {
        const Slot& slot = slots_[index];
        if (!slot.isOutput())
            continue;
        ValueId value = out.extract(outputs.primal, slot.output);
        if (slot.kind == Slot::Differentiable)
            value = makePair(out, slot.isResult ? out.function().result : out.pointeeOf({index}), value,
                             outputs.tangent ? out.extract(outputs.tangent, slot.output) : ValueId{});
        if (slot.isResult)
            result = value;
        else
            out.store({index}, value);
    }
    emitReturn(out, result);
}

std::vector<ValueId> Signature::callBackward(Builder& out, FunctionId derivative, std::span<const ValueId> inputs,
                                             ValueId outputAdjoints) const {
    std::vector<ValueId> arguments, adjoints(inputs.size());
    for (const Slot& slot : slots_) {
        if (!isInBackwardSignature(slot))
            continue;
        const TypeId type = out.module()[derivative].parameters[arguments.size()].type;
        const ValueId adjoint = slot.isOutput() ? out.extract(outputAdjoints, slot.output) : ValueId{};
        if (!slot.isInput())
            arguments.push_back(toDifferential(out, adjoint, slot.type, {}, type));
        else if (slot.kind == Slot::Constant)
            arguments.push_back(inputs[slot.input]);
        else if (slot.kind == Slot::PointerLike)
            arguments.push_back(out.emit(Op::Construct, type, {inputs[slot.input], inputs[slot.companion]}));
        else
            arguments.push_back(adjoints[slot.input] =
                                    out.spill(makePair(out, out.module()[type].element, inputs[slot.input], adjoint)));
    }
    out.call(derivative, std::move(arguments));
    for (const Slot& slot : slots_)
        if (slot.isInput() && adjoints[slot.input])
            adjoints[slot.input] = splitPair(out, slot, out.load(adjoints[slot.input])).tangent;
    return adjoints;
}

void Signature::emitBackward(Builder& out, const BackwardSweep& sweep) const {
    std::vector<ValueId> inputs(inputCount_), pairs(inputCount_), seeds(out.module().memberCount(outputs_));
    uint32_t position = 0;
    for (const Slot& slot : slots_) {
        if (!isInBackwardSignature(slot))
            continue;
        const ValueId parameter{position++};
        if (!slot.isInput()) {
            seeds[slot.output] = fromDifferential(out, parameter, slot.type);
            continue;
        }
        if (slot.kind == Slot::Differentiable)
            pairs[slot.input] = parameter;
        const Dual input = splitPair(out, slot, pairs[slot.input] ? out.load(parameter) : parameter);
        inputs[slot.input] = input.primal;
        if (slot.isOutput())
            seeds[slot.output] = input.tangent;
        if (slot.kind == Slot::PointerLike)
            inputs[slot.companion] = out.extract(parameter, 1);
    }
    const std::vector<ValueId> adjoints = sweep(inputs, gatherDerivatives(out, std::move(seeds)));
    for (uint32_t input = 0; input < inputCount_; ++input) {
        if (!pairs[input])
            continue;
        const ValueId pair = makePair(out, out.pointeeOf(pairs[input]), inputs[input], adjoints[input]);
        out.store(out.memberAddress(pairs[input], 1), out.extract(pair, 1));
    }
    emitReturn(out, {});
}

} // namespace slanglens::autodiff
