#pragma once

#include "autodiff/activity.h"
#include "autodiff/autodiff.h"

namespace slanglens::autodiff {

/// What a copy of a function is prepared for.
enum class Purpose : uint8_t {
    Forward,
    Backward,
    Differences, ///< to be run beside its derivative, which stops where this has a Detach
    Plain,       ///< no derivative flows through it
};

/// Makes derivatives, and the prepared copies that they are made from, each once and on demand.
class Differentiator {
public:
    Differentiator(Module& module, const Options& options);

    Module& module;
    Diagnostics diagnostics;

    /// Gives a function that has `derivativeOf` its body.
    void generate(FunctionId derivative);

    /// A simplified copy with its callees inlined, and a Detach wherever the language stops a derivative. The Calls
    /// that are left are custom calls, or pass no derivative.
    FunctionId prepared(FunctionId function, Purpose purpose);

    /// False for a copy that is being prepared, or is of a derivative that is being generated.
    bool isFinished(FunctionId copy) const { return !unfinished_.contains(copy.index); }

    /// The function that stands for this one in derivative code.
    FunctionId substituted(FunctionId function) const;
    /// None if it has none, or the options ignore it.
    FunctionId customDerivative(FunctionId function, Mode mode) const;
    /// Nobody vouched for its body with [Differentiable], so unmarked callees pass derivatives too.
    bool derivesAllCallees(FunctionId function) const;

    const Signature& signatureOf(FunctionId function);
    /// The flat function that a custom call of `function` calls.
    FunctionId customCallee(FunctionId function);

    void report(Code code, OriginId origin, std::string message);

private:
    FunctionId flat(FunctionId function);
    void derive(FunctionId derivative, FunctionId primal, Mode mode);

    const Options& options_;
    Set<uint32_t> customDerivatives_;
    Set<uint32_t> unfinished_;
    Map<uint64_t, FunctionId> prepared_;
    ankerl::unordered_dense::segmented_map<uint32_t, Signature> signatures_;
    Map<uint32_t, FunctionId> flats_;
    CustomCalls customCalls_;
};

} // namespace slanglens::autodiff
