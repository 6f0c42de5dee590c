#pragma once

#include "autodiff/outline.h"
#include "base/diagnostic.h"

#include <memory>

namespace slanglens::autodiff {

/// What the reverse sweep knows of the forward sweep. Arguments are values of the primal function.
class History {
public:
    virtual ~History() = default;

    /// Brings into scope the values that these statements of one region define.
    virtual void restore(std::span<const ValueId> statements) = 0;
    virtual ValueId valueOf(ValueId value) = 0;
    /// Whether control went on past a statement that may exit.
    virtual ValueId wasPassed(ValueId statement) = 0;
    virtual ValueId tripsOf(ValueId loop) = 0;
    /// `trip` is an emitted value.
    virtual void enterTrip(ValueId loop, ValueId trip) = 0;
};

/// What a reverse sweep asks of its History.
struct Needs {
    std::vector<ValueId> values;
    std::vector<ValueId> passes;
};

/// Emits the forward sweep: the function itself, once, saving what `needs` calls for. Reports a loop that has to save
/// values but has no bound, or too large a one.
std::unique_ptr<History> emitForwardSweep(Builder& out, const Function& function, const Outline& outline,
                                          const Needs& needs, std::span<const ValueId> inputs,
                                          Diagnostics& diagnostics);

} // namespace slanglens::autodiff
