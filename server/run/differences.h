#pragma once

// The side of gradcheck that knows no derivative: it runs the widened function and watches its outputs move.

#include "autodiff/gradcheck.h"
#include "run/bind.h"

#include <map>

namespace slanglens::run {

/// Runs on the CPU within what is left of one time limit.
class TimedRuns {
public:
    explicit TimedRuns(double seconds);

    double secondsLeft() const;
    /// With the sanitizer, its findings are added to `findings`. A run that does not finish is a Failure.
    void run(const ir::Module& module, Binding& binding, Diagnostics* findings = nullptr) const;

private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    double seconds_;
};

/// A direction in which to move some elements of one input.
struct Probe {
    /// Into Differences::before().
    size_t input = 0;
    uint64_t begin = 0;
    uint64_t end = 0;

    bool isSingle() const { return end - begin == 1; }
    std::array<Probe, 2> halves() const {
        return {{{input, begin, (begin + end) / 2}, {input, (begin + end) / 2, end}}};
    }
    /// How far each element moves. They differ, so that errors in a group do not cancel.
    double component(uint64_t position) const;
    auto operator<=>(const Probe&) const = default;
};

enum class Agreement : uint8_t {
    Agrees,
    Differs,
    Unclear, ///< at a kink or a jump, or where the function is not finite
};

struct Verdict {
    Agreement agreement = Agreement::Unclear;
    double analytic = 0;
    double numeric = 0;
    /// Their difference, as a part of the larger.
    double error = 0;
};

/// Measures derivatives of the loss, which is a weighted sum of the outputs.
class Differences {
public:
    /// Runs the launch once. `module` has checks, and its first entry is the function.
    Differences(ir::Module module, const std::optional<autodiff::HeldValues>& held, const LaunchSyntax& launch,
                const ValueContext& context, const TimedRuns& runs, Diagnostics& findings);

    /// The arguments before the run and after it, in one order.
    std::span<const NamedView> before() const { return before_; }
    std::span<const NamedView> after() const { return after_; }
    bool isChanged(size_t view) const;

    /// Chooses the views that make up the loss. A single output has the weight 1.
    void setOutputs(std::vector<size_t> outputs);
    std::span<const size_t> outputs() const { return outputs_; }
    double weight(size_t output, uint64_t position) const;

    /// Whether what an output holds before the run makes any difference, other than where it is left alone.
    bool readsOutput(size_t output) const;
    Verdict judge(const Probe& probe, double analytic);

private:
    struct Slopes {
        double left = 0;
        double right = 0;
        /// What rounding alone could add to them.
        double noise = 0;

        double central() const { return (left + right) / 2; }
    };

    void record(const autodiff::HeldValues& held, LaunchSyntax& launch, const ValueContext& context);
    Binding runMoved(const Probe& probe, double distance) const;
    const Slopes& slopes(const Probe& probe, double step);
    double scaleOf(const Probe& probe) const;

    ir::Module module_;
    const TimedRuns& runs_;
    Binding start_;
    Binding end_;
    std::vector<NamedView> before_;
    std::vector<NamedView> after_;
    std::vector<size_t> outputs_;
    std::map<std::pair<Probe, double>, Slopes> measured_;
};

} // namespace slanglens::run
