#pragma once

// The steps of `simplify`, for passes that work on one function.

#include "ir/builder.h"

#include <functional>

namespace slanglens::ir {

/// Emits a copy of `callee`, whose origins lead on to the builder's origin. Gives its result, if it has one.
ValueId emitInline(Builder& out, const Function& callee, std::span<const ValueId> arguments);

void inlineCalls(Module& module, FunctionId function, const std::function<bool(FunctionId callee)>& shouldInline);

enum class Stage : uint8_t {
    /// Detach stays, a struct with its own `dadd` stays whole, and each loop that counts to a constant gets that as its
    /// bound.
    BeforeDerivatives,
    Final,
};

/// Turns each aggregate Variable into one for each member, as far down as its indices are constant.
void splitVariables(Module& module, FunctionId function, Stage stage);

/// Forwards stores to loads, folds constants and branches, shares equal values and unrolls loops. Says whether
/// splitting and propagating again may find more.
bool propagateValues(Module& module, FunctionId function, Stage stage);

/// Takes what has no effect out of the body. Instructions keep their ids.
void unlinkDeadCode(Module& module, FunctionId function);
/// The same, and afterwards the function's table holds only instructions of its body, in the order of the text.
void removeDeadCode(Module& module, FunctionId function);

/// Splits, propagates and removes dead code until little is left to gain.
void simplifyBody(Module& module, FunctionId function, Stage stage);

} // namespace slanglens::ir
