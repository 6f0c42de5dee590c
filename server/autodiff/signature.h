#pragma once

// Both modes work on functions in flat form: inputs by value, and one struct of outputs as the result. After the inputs
// comes the differential of each pointer-like one. This file converts between that form and Slang's signatures.

#include "autodiff/shapes.h"

namespace slanglens::autodiff {

/// A value and its tangent. There may be no tangent, which stands for zero.
struct Dual {
    ValueId primal;
    ValueId tangent;
};

/// A parameter, or the result.
struct Slot {
    enum Kind : uint8_t { Constant, Differentiable, PointerLike };
    static constexpr uint32_t none = UINT32_MAX;

    Kind kind = Constant;
    TypeId type;
    bool isResult = false;
    /// Positions in the flat form.
    uint32_t input = none;
    uint32_t companion = none;
    uint32_t output = none;

    bool isInput() const { return input != none; }
    bool isOutput() const { return output != none; }
};

class Signature {
public:
    Signature(Module& module, FunctionId function);

    const std::vector<Slot>& slots() const { return slots_; }
    /// A struct, or void.
    TypeId outputs() const { return outputs_; }
    /// A function in flat form, with no body and as yet no differentials of pointer-like inputs.
    FunctionId declareFlat(Module& module) const;

    /// In such a function: calls the original, and returns its outputs.
    void emitFlatBody(Builder& out) const;

    /// These two call a derivative that has Slang's signature. The second gives each input's adjoint, if it has one.
    Dual callForward(Builder& out, FunctionId derivative, std::span<const Dual> inputs) const;
    std::vector<ValueId> callBackward(Builder& out, FunctionId derivative, std::span<const ValueId> inputs,
                                      ValueId outputAdjoints) const;

    /// These two make the body of such a derivative, around a sweep over the flat form.
    void emitForward(Builder& out, const std::function<Dual(std::span<const Dual> inputs)>& sweep) const;
    using BackwardSweep = std::function<std::vector<ValueId>(std::span<const ValueId> inputs, ValueId outputAdjoints)>;
    void emitBackward(Builder& out, const BackwardSweep& sweep) const;

private:
    ValueId gather(Builder& out, std::vector<ValueId> outputs) const;
    ValueId gatherDerivatives(Builder& out, std::vector<ValueId> derivatives) const;

    FunctionId function_;
    std::vector<Slot> slots_;
    uint32_t inputCount_ = 0;
    TypeId outputs_ = Module::voidType();
};

} // namespace slanglens::autodiff
