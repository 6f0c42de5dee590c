#include "run/gradcheck.h"

#include "autodiff/autodiff.h"
#include "ir/builder.h"
#include "ir/passes.h"
#include "run/array_text.h"
#include "run/custom_rules.h"
#include "run/derivative.h"
#include "run/device.h"
#include "run/failure.h"
#include "run/infer.h"
#include "run/sweep.h"

#include <algorithm>

namespace slanglens::run {
namespace {

using ir::FunctionId;
using ir::Mode;

constexpr int shownDigits = 6;

/// The function whose derivative the second entry launches.
FunctionId differentiatedFunction(const ir::Module& module) {
    for (const ir::Instruction& instruction : module[module.entries[1].function].instructions)
        if (instruction.op == ir::Op::Call && module.functions[instruction.immediate].derivativeOf)
            return module.functions[instruction.immediate].derivativeOf;
    return module.entries[0].function;
}

ir::Module simplified(ir::Module module) {
    ir::simplify(module);
    return module;
}

/// For a module whose entries dispatch nothing.
ir::Module onlyEntry(ir::Module module, size_t entry) {
    module.entries = {module.entries[entry]};
    return simplified(std::move(module));
}

/// A module whose one entry runs the kernel and then its derivative. Either may index what the other does not, so
/// shapes are inferred from both.
ir::Module bothInTurn(ir::Module module) {
    const FunctionId parts[] = {module.entries[0].function, module.entries[1].function};
    const ir::Function& kernel = module[parts[0]];
    ir::Function both{kernel.name, kernel.origin, kernel.parameters, kernel.result};
    std::vector<ir::ValueId> parameters;
    while (parameters.size() < both.parameters.size())
        parameters.push_back({static_cast<uint32_t>(parameters.size())});
    module.entries[0].function = {static_cast<uint32_t>(module.functions.size())};
    module.functions.push_back(std::move(both));
    ir::Builder out(module, module.entries[0].function);
    out.origin = out.function().origin;
    for (const FunctionId part : parts)
        out.call(part, parameters);
    out.emit(ir::Op::Return, ir::Module::voidType());
    return onlyEntry(std::move(module), 0);
}

/// Gradcheck chooses its own gradients, so a launch of a derivative counts as one of its function.
void dropGradients(Value& value) {
    std::erase_if(value.items, [](const Value& item) { return item.label.ends_with(gradientSuffix); });
    for (Value& item : value.items) {
        if (item.kind == ValueKind::Tuple && item.items.size() == 2) {
            Value primal = std::move(item.items[0]);
            primal.label = std::move(item.label);
            primal.labelRange = std::move(item.labelRange);
            item = std::move(primal);
        }
        if (item.kind == ValueKind::Struct || item.kind == ValueKind::List)
            dropGradients(item);
    }
}

class GradientChecker {
public:
    GradientChecker(const Job& job, CheckedFile& file, const Request& request, const StageListener& onStage,
                    Report& report)
        : job_(job), file_(file), request_(request), onStage_(onStage), report_(report),
          function_(request.entry.function), context_{request.context.folder, FileTypes::Convert},
          runs_(job.timeLimitSeconds) {}

    void check() {
        // The differences need doubles and thousands of short runs, so they are taken on the CPU. A GPU that is asked
        // for must still be there, as for every command.
        if (job_.device != "auto")
            chooseDevice(job_.device, request_.anchor);
        job_.backwardLaunch.empty() ? checkGenerated() : checkHandWritten();
        qualify(findings_, inference_);
        // The backward run meets the faults of the forward one again.
        for (const Diagnostic& finding : findings_)
            if (std::ranges::none_of(report_.diagnostics, [&](const Diagnostic& known) {
                    return known.code == finding.code && known.range == finding.range;
                }))
                report_.diagnostics.push_back(finding);
        report_.device = "cpu";
        report_.milliseconds = (job_.timeLimitSeconds - runs_.secondsLeft()) * 1000;
    }

private:
    /// One derivative under test.
    struct Subject {
        Mode mode;
        /// Widened and not yet differentiated, for finding the rule at fault. None for a hand-written kernel.
        std::optional<ir::Module> lowered;
        SourceRange place;
        std::string description;
    };

    ir::Module widened(std::vector<lower::EntryRequest> entries) {
        ir::Module module = file_.lower(entries, lower::Target::Cpu);
        file_.accept(autodiff::widenToDouble(module));
        return module;
    }

    ir::Module differentiated(ir::Module module) {
        file_.accept(autodiff::differentiate(module));
        return module;
    }

    void inferLaunch(const ir::Module& function) {
        LaunchSyntax launch = request_.launch;
        launch.derivative.reset();
        dropGradients(launch.arguments);
        requireFit(function, 0, launch);
        inference_ = infer(function, 0, launch, context_, job_.timeLimitSeconds);
        report_.launch = show(inference_.launch);
        report_.isInferred = inference_.isInferred;
    }

    void startRuns(ir::Module function, const std::optional<autodiff::HeldValues>& held) {
        function = withChecks(std::move(function));
        onStage_({job_.timeLimitSeconds + preparationSeconds, true, request_.anchor});
        runs_ = TimedRuns(job_.timeLimitSeconds);
        differences_.emplace(std::move(function), held, inference_.launch, context_, runs_, findings_);
    }

    void checkGenerated() {
        const sema::DerivativeInfo& info = sema::derivativeInfoOf(file_.program(), function_);
        if (!info.isForward && !info.isBackward)
            failLaunch(
                request_.launch.functionRange, "'", function_->name,
                "' is not differentiable; mark it [Differentiable], or name its backward kernel with '--backward'");
        const Mode mode = request_.launch.derivative.value_or(info.isBackward ? Mode::Backward : Mode::Forward);
        const ir::Module lowered = widened({{function_}, {function_, mode}});
        const ir::Module whole = differentiated(lowered);

        ir::Module holding = whole;
        const autodiff::HeldValues held = autodiff::holdDetached(holding, differentiatedFunction(lowered));
        inferLaunch(whole.entries[0].kind == ir::EntryKind::Function ? onlyEntry(whole, 0) : bothInTurn(whole));
        startRuns(onlyEntry(std::move(holding), 0), held);
        checkMode(mode, lowered, whole);

        if (!request_.launch.derivative && mode == Mode::Backward && info.isForward)
            checkForwardRules();
    }

    /// Forward mode has its own faults only where the user wrote rules for it. Code need not support that mode at all.
    void checkForwardRules() {
        const lower::EntryRequest entries[] = {{function_}, {function_, Mode::Forward}};
        Diagnostics problems;
        ir::Module lowered = lower::lower(file_.program(), entries, problems, lower::Target::Cpu);
        if (hasErrors(problems) || customRulesOf(lowered, Mode::Forward).empty() ||
            hasErrors(autodiff::widenToDouble(lowered)))
            return;
        if (ir::Module whole = lowered; !hasErrors(autodiff::differentiate(whole)))
            checkMode(Mode::Forward, lowered, whole);
    }

    Derivative generated(Mode mode, const ir::Module& whole) const {
        // Going backward, a plain function takes the gradients of its result and `out` parameters as plain values.
        Correspondence names;
        for (const Argument& argument : argumentsOf(whole, 0)) {
            const std::string gradient = concat(argument.name, gradientSuffix);
            if (mode == Mode::Backward && argument.direction == ir::Direction::Out)
                names.renamed.emplace_back(argument.name == resultName ? gradient : argument.name, gradient);
        }
        return {
            withChecks(onlyEntry(whole, 1)), mode, inference_.launch, context_, std::move(names), *differences_, runs_};
    }

    void checkMode(Mode mode, const ir::Module& lowered, const ir::Module& whole) {
        Derivative derivative = generated(mode, whole);
        compare(derivative, {mode, lowered, syntax::locate(function_->span),
                             concat(mode == Mode::Forward ? "the forward" : "the backward", " derivative of '",
                                    function_->name, "'")});
    }

    void checkHandWritten() {
        Request backward = requestFromText(file_, job_.backwardLaunch);
        ir::Module forward = simplified(differentiated(widened({{function_}})));
        inferLaunch(forward);
        startRuns(std::move(forward), std::nullopt);

        ir::Module module = simplified(differentiated(widened({backward.entry})));
        Correspondence names =
            linkBackwardLaunch(backward.launch, argumentsOf(module, 0), inference_.launch, *differences_);
        requireFit(module, 0, backward.launch);
        const ValueContext context{.fileTypes = FileTypes::Convert};
        const LaunchSyntax launch = infer(module, 0, backward.launch, context, runs_.secondsLeft()).launch;
        Derivative derivative(withChecks(std::move(module)), Mode::Backward, launch, context, std::move(names),
                              *differences_, runs_);
        compare(derivative,
                {Mode::Backward, std::nullopt, backward.anchor, concat('\'', backward.launch.function, '\'')});
    }

    /// Sets the outputs, and gives the inputs.
    std::vector<size_t> chooseRoles(Derivative& derivative) {
        std::vector<size_t> inputs;
        std::vector<size_t> outputs;
        const std::span<const NamedView> views = differences_->after();
        for (size_t i = 0; i < views.size(); ++i) {
            if (!derivative.hasGradient(i) || views[i].view.count() == 0)
                continue;
            const auto isPassedOut = [&](const sema::Decl* parameter) {
                return parameter->name == views[i].argument &&
                       (parameter->direction == sema::Direction::Out || parameter->direction == sema::Direction::InOut);
            };
            const bool isOutput = views[i].argument == resultName || differences_->isChanged(i) ||
                                  std::ranges::any_of(function_->parameters, isPassedOut);
            (isOutput ? outputs : inputs).push_back(i);
        }
        differences_->setOutputs(outputs);
        for (const size_t output : outputs)
            if (differences_->readsOutput(output))
                inputs.push_back(output);
        std::ranges::sort(inputs);
        return inputs;
    }

    void compare(Derivative& derivative, const Subject& subject) {
        const std::vector<size_t> inputs = chooseRoles(derivative);
        if (inputs.empty() || differences_->outputs().empty())
            return warn(subject.place,
                        concat("nothing was checked: ", subject.description, " has no gradient for any ",
                               differences_->outputs().empty() ? "output that this launch changes" : "input"));
        derivative.slope({inputs[0], 0, 1}, &findings_);
        std::vector<Tally> tallies;
        for (size_t i = 0; i < inputs.size(); ++i) {
            // Half of the time is kept for finding the rule at fault.
            const double share =
                (runs_.secondsLeft() - job_.timeLimitSeconds / 2) / static_cast<double>(inputs.size() - i);
            tallies.push_back(sweep(*differences_, derivative, inputs[i], deadlineAfter(share)));
        }
        for (size_t i = 0; i < inputs.size(); ++i) {
            const Tally& tally = tallies[i];
            describe(inputs[i], tally, subject);
            if (tally.wrong != 0)
                accuse(tally, subject);
            else if (tally.agreed == 0)
                warn(subject.place, concat("no element of '", nameOf(inputs[i]), "' could be checked: ",
                                           tally.setAside ? "each lies at a kink or gives no finite value"
                                                          : "the time limit came first"));
        }
        if (std::ranges::none_of(tallies, &Tally::hasSlope))
            warn(
                subject.place,
                "every derivative is zero with these inputs, so the check shows little; give others in an '@run' line");
    }

    const std::string& nameOf(size_t view) const { return differences_->before()[view].name; }

    std::string elementName(const Probe& probe) const {
        const View& view = differences_->before()[probe.input].view;
        return concat(nameOf(probe.input), view.showIndex(probe.begin),
                      probe.isSingle() ? " = " + printReal(view.real(probe.begin), shownDigits)
                                       : " to " + view.showIndex(probe.end - 1));
    }

    void describe(size_t input, const Tally& tally, const Subject& subject) {
        const NamedView& named = differences_->before()[input];
        const uint64_t count = named.view.count();
        const uint64_t skipped = count - tally.agreed - tally.wrong - tally.setAside;
        const std::string_view mode = subject.mode == Mode::Forward ? "forward " : "";
        std::string text =
            concat(mode, tally.wrong ? concat("wrong at ", tally.wrong) : concat("right at ", tally.agreed), " of ",
                   counted(count, "element"));
        if (tally.setAside != 0)
            append(text, ", ", tally.setAside, " set aside at kinks");
        if (skipped != 0)
            append(text, ", ", skipped, " not tried");
        if (tally.agreed + tally.wrong != 0)
            append(text, "; worst at ", elementName(tally.worstProbe), ": derivative ",
                   printReal(tally.worst.analytic, shownDigits), ", finite differences ",
                   printReal(tally.worst.numeric, shownDigits), ", relative error ", printReal(tally.worst.error, 2));
        const std::string brief = concat(mode, tally.wrong    ? "gradient wrong"
                                               : tally.agreed ? "gradient right"
                                                              : "gradient not checked");
        report_.values.push_back({.name = named.name,
                                  .type = "gradient",
                                  .brief = brief,
                                  .text = text,
                                  .declaration = file_.declarationOf(*function_, named.argument),
                                  .isChanged = true});
    }

    /// How the probe fares once these rules give way to generated ones; nothing if they cannot be generated.
    std::optional<Agreement> without(std::vector<FunctionId> ignored, const Probe& probe, const Subject& subject) {
        ir::Module module = *subject.lowered;
        if (hasErrors(autodiff::differentiate(module, {std::move(ignored)})))
            return std::nullopt;
        return differences_->judge(probe, generated(subject.mode, module).slope(probe)).agreement;
    }

    std::vector<CustomRule> culpritsOf(const Probe& probe, const Subject& subject) {
        return findCulprits(customRulesOf(*subject.lowered, subject.mode), [&](std::vector<FunctionId> ignored) {
            return without(std::move(ignored), probe, subject);
        });
    }

    void accuse(const Tally& tally, const Subject& subject) {
        const std::string evidence = concat(
            "at ", elementName(tally.worstProbe), " the derivative is ", printReal(tally.worst.analytic, shownDigits),
            ", but finite differences give ", printReal(tally.worst.numeric, shownDigits));
        const std::vector<CustomRule> culprits =
            subject.lowered ? culpritsOf(tally.worstProbe, subject) : std::vector<CustomRule>();
        if (culprits.empty())
            findings_.emplace_back(Code::WrongGradient, subject.place,
                                   concat(subject.description, " is wrong: ", evidence));
        for (const CustomRule& culprit : culprits) {
            const ir::Module& module = *subject.lowered;
            findings_.emplace_back(Code::WrongGradient, module[module[culprit.rule].origin].range,
                                   concat("this derivative of '", module[culprit.function].name, "' is wrong: in '",
                                          function_->name, "', ", evidence));
        }
    }

    void warn(const SourceRange& place, std::string message) {
        report_.diagnostics.emplace_back(Code::GradientUnchecked, place, std::move(message));
    }

    const Job& job_;
    CheckedFile& file_;
    const Request& request_;
    const StageListener& onStage_;
    Report& report_;
    sema::Decl* function_;
    ValueContext context_;
    TimedRuns runs_;
    Inference inference_;
    std::optional<Differences> differences_;
    Diagnostics findings_;
};

} // namespace

void checkGradients(const Job& job, CheckedFile& file, const Request& request, const StageListener& onStage,
                    Report& report) {
    GradientChecker(job, file, request, onStage, report).check();
}

} // namespace slanglens::run
