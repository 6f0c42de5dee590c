#pragma once

#include "ir/builder.h"

namespace slanglens::ir {

/// The function as it was. It keeps its signature, for a Builder to give it a new body.
Function takeBody(Module& module, FunctionId function);

/// Copies a body into a Builder. A pass overrides `rewrite` for the instructions that it changes.
class Rewriter {
public:
    Rewriter(Builder& out, const Function& source)
        : out(out), module(out.module()), source(source), mapped_(source.instructions.size()) {}
    virtual ~Rewriter() = default;

    /// Stops where the output has left its region.
    void rewriteRegion(std::span<const ValueId> region);

protected:
    /// Emits what stands for an instruction, and gives its value. The builder has the instruction's origin and phase.
    virtual ValueId rewrite(ValueId value, const Instruction&) { return copy(value); }
    /// With its regions rewritten. A Parameter stands for the output's parameter in that position.
    ValueId copy(ValueId value);
    ValueId& mapped(ValueId value) { return mapped_[value.index]; }
    std::vector<ValueId> mappedOperands(const Instruction& instruction) const;

    Builder& out;
    Module& module;
    const Function& source;

private:
    std::vector<ValueId> mapped_;
};

/// Replaces a function's body with what `Pass`, a Rewriter, makes of it.
template <class Pass, class... Arguments>
void rewriteFunction(Module& module, FunctionId function, Arguments&&... arguments) {
    const Function source = takeBody(module, function);
    Builder out(module, function);
    Pass(out, source, std::forward<Arguments>(arguments)...).rewriteRegion(source.body);
}

} // namespace slanglens::ir
