#pragma once

#include "autodiff/shapes.h"

namespace slanglens::autodiff {

/// Carries the differential of each pointer-like value alongside it, as an ordinary value, so that a custom derivative
/// can be told where the derivatives are kept.
class Companions {
public:
    /// Those of the parameters follow the parameters.
    Companions(Builder& out, const Function& source);

    /// What to append to a function's parameters.
    static std::vector<Parameter> parametersFor(Module& module, std::span<const Parameter> parameters);

    /// Does to the differentials what the instruction does to the values. `operands` are the instruction's, as emitted.
    void follow(ValueId value, std::span<const ValueId> operands);
    /// Appends the differentials that a callee with these parameters takes for the call's arguments.
    void appendArguments(const Instruction& call, std::span<const Parameter> parameters,
                         std::vector<ValueId>& arguments);

private:
    ValueId of(ValueId value);
    ValueId member(const Instruction& instruction, TypeId aggregate);
    ValueId construct(const Instruction& instruction);

    Builder& out_;
    Module& module_;
    const Function& source_;
    std::vector<ValueId> companions_;
};

} // namespace slanglens::autodiff
