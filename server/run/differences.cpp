#include "run/differences.h"

#include "run/device.h"
#include "run/failure.h"
#include "run/random.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace slanglens::run {
namespace {

/// Relative to the size of the input. The first suits most functions; the others, flat and steep ones.
constexpr double steps[] = {1e-6, 1e-4, 1e-8, 1e-10};
/// Allows for constants that a derivative writes with five or six digits.
constexpr double singleTolerance = 1e-4;
/// In a group, one wrong element is a small part of the sum.
constexpr double groupTolerance = 1e-6;
constexpr double absoluteTolerance = 1e-9;

/// From 0.5 to 1.5 in size, with either sign.
double scattered(uint64_t stream, uint64_t position) {
    double draw = 0;
    Random(concat(stream, ':', position)).uniform({&draw, 1}, 24);
    draw = draw * 2 - 1;
    return draw + std::copysign(0.5, draw);
}

bool isSame(double first, double second) { return first == second || (std::isnan(first) && std::isnan(second)); }

} // namespace

TimedRuns::TimedRuns(double seconds) : seconds_(seconds) {}

double TimedRuns::secondsLeft() const {
    return seconds_ - std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void TimedRuns::run(const ir::Module& module, Binding& binding, Diagnostics* findings) const {
    Diagnostics found = execute(module, binding, {}, {secondsLeft(), findings != nullptr}).findings;
    if (!isFinished(found))
        throw Failure{std::move(found)};
    if (findings)
        findings->insert(findings->end(), found.begin(), found.end());
}

double Probe::component(uint64_t position) const { return isSingle() ? 1 : scattered(0, position); }

Differences::Differences(ir::Module module, const std::optional<autodiff::HeldValues>& held, const LaunchSyntax& launch,
                         const ValueContext& context, const TimedRuns& runs, Diagnostics& findings)
    : module_(std::move(module)), runs_(runs) {
    LaunchSyntax extended = launch;
    if (held) {
        record(*held, extended, context);
    } else {
        end_ = start_ = bind(module_, 0, launch, context);
        runs_.run(module_, end_, &findings);
    }
    after_ = viewsOf(module_, end_);
    // A host function's result has no view until it has run.
    const std::vector<NamedView> initial = viewsOf(module_, start_);
    for (const NamedView& named : after_)
        before_.push_back(findView(initial, named.name) ? *findView(initial, named.name)
                                                        : NamedView{named.name, named.argument, {.shape = {0}}});
}

/// Runs the launch while logging its detached values, and leaves `start_` ready to replay them. Holding keeps
/// alive loads that the real kernel never makes, so findings are left to the run of the derivative.
void Differences::record(const autodiff::HeldValues& held, LaunchSyntax& launch, const ValueContext& context) {
    const auto viewOf = [&](Binding& binding, ir::GlobalId global) {
        return findView(viewsOf(module_, binding), module_[global].name)->view;
    };
    launch.arguments.set(module_[held.needed].name, callValue("zeros", Shape{1}, launch.range));
    end_ = bind(module_, 0, launch, context);
    runs_.run(module_, end_);
    const int64_t perThread = viewOf(end_, held.needed).integer(0);

    Shape logShape(end_.launch.grid.begin(), end_.launch.grid.end());
    logShape.insert(logShape.end(), end_.launch.block.begin(), end_.launch.block.end());
    launch.arguments.set(module_[held.perThread].name, integerValue(perThread, launch.range));
    launch.arguments.set(module_[held.log].name,
                         callValue("zeros", Shape{elementCount(logShape) * perThread}, launch.range));
    end_ = start_ = bind(module_, 0, launch, context);
    runs_.run(module_, end_);
    copyElements(viewOf(end_, held.log), viewOf(start_, held.log));
    viewOf(start_, held.isReplay).setInteger(0, 1);
}

bool Differences::isChanged(size_t view) const {
    const View& first = before_[view].view;
    const View& last = after_[view].view;
    for (uint64_t i = 0, count = last.count(); i < count; ++i)
        if (first.shape != last.shape || !isSame(first.real(i), last.real(i)))
            return true;
    return false;
}

void Differences::setOutputs(std::vector<size_t> outputs) {
    if (outputs != outputs_)
        measured_.clear();
    outputs_ = std::move(outputs);
}

double Differences::weight(size_t output, uint64_t position) const {
    return outputs_.size() == 1 && after_[output].view.count() == 1 ? 1 : scattered(1 + output, position);
}

double Differences::scaleOf(const Probe& probe) const {
    double largest = 1;
    for (uint64_t i = probe.begin; i < probe.end; ++i)
        if (const double value = before_[probe.input].view.real(i); std::isfinite(value))
            largest = std::max(largest, std::abs(value));
    return largest;
}

Binding Differences::runMoved(const Probe& probe, double distance) const {
    Binding binding = start_;
    const View input = findView(viewsOf(module_, binding), before_[probe.input].name)->view;
    for (uint64_t i = probe.begin; i < probe.end; ++i)
        input.setReal(i, input.real(i) + distance * probe.component(i));
    runs_.run(module_, binding);
    return binding;
}

bool Differences::readsOutput(size_t output) const {
    const Probe probe{output, 0, before_[output].view.count()};
    if (probe.end == 0)
        return false;
    const double distance = steps[1] * scaleOf(probe);
    Binding moved = runMoved(probe, distance);
    const std::vector<NamedView> views = viewsOf(module_, moved);
    for (const size_t each : outputs_) {
        const View& view = findView(views, after_[each].name)->view;
        for (uint64_t i = 0, count = std::min(view.count(), after_[each].view.count()); i < count; ++i) {
            const bool isLeftAlone = each == output && isSame(before_[each].view.real(i), after_[each].view.real(i));
            if (!isLeftAlone && !isSame(view.real(i), after_[each].view.real(i)))
                return true;
        }
    }
    return false;
}

const Differences::Slopes& Differences::slopes(const Probe& probe, double step) {
    if (const auto known = measured_.find({probe, step}); known != measured_.end())
        return known->second;
    Slopes found;
    const double size = step * scaleOf(probe);
    for (const double distance : {-size, size}) {
        Binding moved = runMoved(probe, distance);
        const std::vector<NamedView> views = viewsOf(module_, moved);
        for (const size_t output : outputs_) {
            const View& base = after_[output].view;
            const View& view = findView(views, after_[output].name)->view;
            for (uint64_t i = 0, count = std::min(view.count(), base.count()); i < count; ++i) {
                if (isSame(view.real(i), base.real(i)))
                    continue;
                (distance < 0 ? found.left : found.right) +=
                    weight(output, i) * (view.real(i) - base.real(i)) / distance;
                found.noise += 4 * std::numeric_limits<double>::epsilon() * std::abs(base.real(i)) / size;
            }
        }
    }
    return measured_[{probe, step}] = found;
}

Verdict Differences::judge(const Probe& probe, double analytic) {
    const auto verdict = [&](Agreement agreement, double numeric) -> Verdict {
        const double error = std::abs(analytic - numeric) / std::max({std::abs(analytic), std::abs(numeric), 1e-6});
        return {agreement, analytic, numeric, std::isfinite(analytic) ? error : HUGE_VAL};
    };
    // A group that does not agree at once is split, so it needs no second opinion.
    const std::span tried = std::span(steps).first(probe.isSingle() ? std::size(steps) : 1);
    std::vector<Slopes> smooth;
    for (const double step : tried) {
        const Slopes& found = slopes(probe, step);
        const double numeric = found.central();
        const double allowed =
            (probe.isSingle() ? singleTolerance : groupTolerance) * std::abs(numeric) + absoluteTolerance;
        const double gap = std::isfinite(analytic) ? std::abs(analytic - numeric) : std::max(std::abs(numeric), 1.0);
        if (!std::isfinite(numeric) || found.noise > 0.01 * std::abs(numeric) + allowed)
            continue;
        if (std::isfinite(analytic) && gap <= allowed + found.noise)
            return verdict(Agreement::Agrees, numeric);
        // To call a derivative wrong, both sides and two step sizes must give one slope that is far from it.
        if (std::abs(found.left - found.right) > gap / 4)
            continue;
        for (const Slopes& earlier : smooth)
            if (std::abs(earlier.central() - numeric) < gap / 10)
                return verdict(Agreement::Differs, earlier.central());
        smooth.push_back(found);
    }
    return verdict(Agreement::Unclear, slopes(probe, steps[0]).central());
}

} // namespace slanglens::run
