#include "run/derivative.h"

#include "run/failure.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace slanglens::run {
namespace {

/// "grad_x", "gradX" and "GradX" are one name.
std::string folded(std::string_view name) {
    std::string letters;
    for (const char character : name)
        if (character != '_' && character != '.')
            letters += static_cast<char>(std::tolower(static_cast<unsigned char>(character)));
    return letters;
}

bool namesGradientOf(const std::string& parameter, const std::string& value) {
    const std::string name = folded(parameter);
    const std::string stem = folded(value);
    return name == "grad" + stem || name == stem + "grad" || name == 'd' + stem || name == "dld" + stem;
}

/// What a parameter's own name says that it stands for; empty if nothing.
std::string guessMeaning(const std::string& parameter, const LaunchSyntax& forward, const Differences& function) {
    if (forward.arguments.find(parameter))
        return parameter;
    std::vector<std::string> outputs;
    for (size_t i = 0; i < function.after().size(); ++i) {
        const NamedView& named = function.after()[i];
        if (namesGradientOf(parameter, named.name))
            return concat(named.name, gradientSuffix);
        if (function.isChanged(i) && isFloat(named.view.scalar))
            outputs.push_back(named.name);
    }
    const auto isUpstream = [&](const char* word) { return namesGradientOf(parameter, word); };
    const bool namesOnlyOutput =
        outputs.size() == 1 && std::ranges::any_of(std::array{"out", "output", "result"}, isUpstream);
    return namesOnlyOutput ? concat(outputs[0], gradientSuffix) : "";
}

/// Stands in until the values are copied.
Value placeholder(const std::string& meaning, const LaunchSyntax& forward, const Differences& function,
                  const SourceRange& range) {
    const bool isGradient = meaning.ends_with(gradientSuffix);
    const NamedView* named =
        findView(function.after(), meaning.substr(0, meaning.size() - isGradient * gradientSuffix.size()));
    if (const Value* written = forward.arguments.find(meaning); written && !(named && named->allocation))
        return *written;
    if (!named)
        failLaunch(range, "the forward launch has nothing called '", meaning, "'");
    return callValue("zeros", named->view.shape, range);
}

} // namespace

std::string Correspondence::functionName(const std::string& name) const {
    for (const auto& [own, meaning] : renamed) {
        if (name != own && !name.starts_with(own + '.'))
            continue;
        const std::string member = name.substr(own.size());
        if (!meaning.ends_with(gradientSuffix))
            return meaning + member;
        return concat(meaning.substr(0, meaning.size() - gradientSuffix.size()), member, gradientSuffix);
    }
    return name;
}

Correspondence linkBackwardLaunch(LaunchSyntax& backward, std::span<const Argument> parameters,
                                  const LaunchSyntax& forward, const Differences& function) {
    Correspondence names{.isHandWritten = true};
    std::vector<Value> values;
    const auto link = [&](const std::string& name, const std::string& meaning, const SourceRange& range) {
        names.renamed.emplace_back(name, meaning);
        Value value = placeholder(meaning, forward, function, range);
        value.label = name;
        value.labelRange = range;
        if (name != resultName && !name.starts_with(concat(resultName, '.')))
            values.push_back(std::move(value));
    };
    for (const Value& written : backward.arguments.items) {
        if (written.kind == ValueKind::Name) {
            link(written.label, written.text, written.range);

        } else {
            // Its own value holds, even where the forward launch has that name.
            names.renamed.emplace_back(written.label, '$' + written.label);
            values.push_back(written);
        }
    }
    for (const Argument& parameter : parameters)
        if (!backward.arguments.find(parameter.name))
            if (const std::string meaning = guessMeaning(parameter.name, forward, function); !meaning.empty())
                link(parameter.name, meaning, backward.range);
    backward.arguments.items = std::move(values);
    return names;
}

Derivative::Derivative(ir::Module module, ir::Mode mode, const LaunchSyntax& launch, const ValueContext& context,
                       Correspondence names, const Differences& function, const TimedRuns& runs)
    : module_(std::move(module)), mode_(mode), names_(std::move(names)), function_(function), runs_(runs),
      start_(bind(module_, 0, launch, context)) {
    start_.unmentioned.clear();
    for (const NamedView& named : viewsIn(start_)) {
        if (named.name.ends_with(gradientSuffix)) {
            for (uint64_t i = 0, count = named.view.count(); i < count; ++i)
                named.view.setInteger(i, 0);
        } else if (const NamedView* source = findView(function.after(), named.name); source && names_.isHandWritten) {
            if (source->view.count() == named.view.count() &&
                isFloat(source->view.scalar) == isFloat(named.view.scalar))
                copyElements(source->view, named.view);
        }
    }
}

std::vector<NamedView> Derivative::viewsIn(Binding& binding) const {
    std::vector<NamedView> views = viewsOf(module_, binding);
    for (NamedView& named : views)
        named.name = names_.functionName(named.name);
    return views;
}

std::optional<View> Derivative::gradientIn(Binding& binding, size_t view) const {
    const NamedView& value = function_.after()[view];
    const std::vector<NamedView> views = viewsIn(binding);
    const NamedView* gradient = findView(views, concat(value.name, gradientSuffix));
    if (!gradient || !isFloat(gradient->view.scalar) || gradient->view.count() != value.view.count())
        return std::nullopt;
    return gradient->view;
}

bool Derivative::hasGradient(size_t view) {
    const std::string name = concat(function_.after()[view].name, gradientSuffix);
    // A host function's result is not there until it has run.
    const auto isReturned = [&](const auto& link) { return link.first.starts_with(resultName) && link.second == name; };
    return isFloat(function_.after()[view].view.scalar) &&
           (gradientIn(start_, view) || (names_.isHandWritten && std::ranges::any_of(names_.renamed, isReturned)));
}

double Derivative::slope(const Probe& probe, Diagnostics* findings) {
    return mode_ == ir::Mode::Forward ? forwardSlope(probe, findings) : backwardSlope(probe, findings);
}

double Derivative::forwardSlope(const Probe& probe, Diagnostics* findings) {
    Binding binding = start_;
    const View tangent = *gradientIn(binding, probe.input);
    for (uint64_t i = probe.begin; i < probe.end; ++i)
        tangent.setReal(i, probe.component(i));
    runs_.run(module_, binding, findings);
    double sum = 0;
    for (const size_t output : function_.outputs()) {
        const View gradient = *gradientIn(binding, output);
        for (uint64_t i = 0, count = gradient.count(); i < count; ++i)
            sum += gradient.real(i) == 0 ? 0 : function_.weight(output, i) * gradient.real(i);
    }
    return sum;
}

double Derivative::backwardSlope(const Probe& probe, Diagnostics* findings) {
    if (!backwardEnd_) {
        Binding& binding = backwardEnd_.emplace(start_);
        for (const size_t output : function_.outputs())
            if (const std::optional<View> seed = gradientIn(binding, output))
                for (uint64_t i = 0, count = seed->count(); i < count; ++i)
                    seed->setReal(i, function_.weight(output, i));
        runs_.run(module_, binding, findings);
    }
    const std::optional<View> gradient = gradientIn(*backwardEnd_, probe.input);
    if (!gradient)
        failLaunch({}, "the backward launch gave no gradient with the shape of '", function_.after()[probe.input].name,
                   "'");
    double sum = 0;
    for (uint64_t i = probe.begin; i < probe.end; ++i)
        sum += probe.component(i) * gradient->real(i);
    return sum;
}

} // namespace slanglens::run
