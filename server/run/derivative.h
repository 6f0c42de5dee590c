#pragma once

// The side of gradcheck that runs a derivative: a generated one, or a backward kernel written by hand.

#include "run/differences.h"

namespace slanglens::run {

/// Ties the names of a derivative's launch to those of its function. "x.grad" stands for the gradient of "x".
struct Correspondence {
    /// From the derivative's name to the function's, where they differ.
    std::vector<std::pair<std::string, std::string>> renamed;
    /// The derivative reads the function's outputs and does not compute them.
    bool isHandWritten = false;

    std::string functionName(const std::string& derivativeName) const;
};

class Derivative {
public:
    /// `module` has checks, and its first entry is the derivative.
    Derivative(ir::Module module, ir::Mode mode, const LaunchSyntax& launch, const ValueContext& context,
               Correspondence names, const Differences& function, const TimedRuns& runs);

    /// Whether the launch has a place for the gradient of one of the function's views.
    bool hasGradient(size_t view);
    /// Of the loss, along the probe. The first run is a checked one, and adds to `findings` if that is not null.
    double slope(const Probe& probe, Diagnostics* findings = nullptr);

private:
    /// Named as the function names them.
    std::vector<NamedView> viewsIn(Binding& binding) const;
    std::optional<View> gradientIn(Binding& binding, size_t view) const;
    double forwardSlope(const Probe& probe, Diagnostics* findings);
    double backwardSlope(const Probe& probe, Diagnostics* findings);

    ir::Module module_;
    ir::Mode mode_;
    Correspondence names_;
    const Differences& function_;
    const TimedRuns& runs_;
    /// With the function's values, and gradients of zero.
    Binding start_;
    std::optional<Binding> backwardEnd_;
};

/// Gives the backward kernel's launch a value for each parameter that stands for something of the forward launch: those
/// written as names, such as `dx = x.grad`, and those whose own names say so, such as `x`, `grad_x` or `dx`.
Correspondence linkBackwardLaunch(LaunchSyntax& backward, std::span<const Argument> parameters,
                                  const LaunchSyntax& forward, const Differences& function);

} // namespace slanglens::run
