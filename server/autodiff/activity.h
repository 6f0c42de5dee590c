#pragma once

#include "autodiff/signature.h"
#include "base/map.h"

namespace slanglens::autodiff {

/// A call that is differentiated by calling a custom derivative.
struct CustomCall {
    Signature signature;
    FunctionId forward;
    FunctionId backward;
    /// Its derivative is called even if nothing needs the derivatives of its outputs, since it may do anything.
    bool isAlwaysActive = false;
};

/// By the index of the callee, which is in flat form.
using CustomCalls = Map<uint32_t, CustomCall>;

/// A prepared function in flat form, and which of its instructions have a derivative that matters: those that lie
/// between a differentiable input and an output. A Variable counts as one value, with its addresses and stores.
class ActiveFunction {
public:
    ActiveFunction(const Module& module, const Function& function, const CustomCalls& customCalls);

    const Function& function;

    bool isActive(ValueId value) const { return isActive_[value.index]; }
    /// Whether a pure, active instruction's derivative involves that operand's.
    bool involves(const Instruction& instruction, size_t position) const;
    const CustomCall* customCall(const Instruction& instruction) const;

private:
    const CustomCalls& customCalls_;
    std::vector<bool> isActive_;
};

} // namespace slanglens::autodiff
