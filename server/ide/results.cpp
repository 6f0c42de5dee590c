#include "ide/results.h"

#include "base/text.h"
#include "ide/source_text.h"

#include <algorithm>
#include <cstdio>
#include <utility>

namespace slanglens::ide {
namespace {

constexpr size_t maxPrintedLabel = 80;

std::string statusOf(const run::Report& report) {
    if (report.isCancelled)
        return "stopped";
    const size_t errors = std::ranges::count(report.diagnostics, Severity::Error, &Diagnostic::severity);
    std::string status = errors ? concat("✗ ", counted(errors, "error")) : "✓";
    if (!report.device.empty()) {
        char duration[32];
        std::snprintf(duration, sizeof duration, report.milliseconds < 10 ? "%.2f" : "%.0f", report.milliseconds);
        append(status, errors ? ", " : " ", duration, " ms on ", report.device);
    }
    if (report.expectationsMet > 0)
        append(status, ", ", counted(report.expectationsMet, "expectation"), " met");
    return status;
}

std::string detailsOf(const run::ValueReport& value) {
    return concat(value.name, ": ", value.type, value.statistics.empty() ? "" : ", ", value.statistics, '\n',
                  value.text);
}

/// The first line, cut between characters.
std::string briefOf(std::string_view printed) {
    size_t length = std::min({printed.find('\n'), printed.size(), maxPrintedLabel});
    while (length < printed.size() && (printed[length] & 0xC0) == 0x80 && length > 0)
        --length;
    return concat(printed.substr(0, length), trimmed(printed.substr(length)).empty() ? "" : " …");
}

} // namespace

std::string reportText(const run::Report& report) {
    std::string text = concat(report.launch, report.launch.empty() ? "" : "\n", statusOf(report), '\n');
    for (const Diagnostic& finding : report.diagnostics) {
        if (finding.range.file)
            append(text, finding.range.file->path(), ':', finding.range.start().line + 1, ": ");
        append(text, severityName(finding.severity), ": ", finding.message, '\n');
    }
    for (const run::PrintReport& printed : report.printed)
        text += printed.text;
    for (const run::ValueReport& value : report.values)
        append(text, text.ends_with('\n') ? "" : "\n", detailsOf(value), '\n');
    return text;
}

void Results::Mark::follow(const Replacement& replacement) {
    if (!offset || *offset < replacement.begin)
        return;
    if (*offset < replacement.end)
        offset.reset();
    else
        *offset += replacement.length - (replacement.end - replacement.begin);
}

void Results::Run::follow(const Replacement& replacement) {
    if (!isFinished)
        return missed.push_back(replacement);
    status.follow(replacement);
    for (Mark& value : values)
        value.follow(replacement);
}

void Results::Run::take(run::Report report) {
    const auto placeOf = [&](const SourceRange& range) {
        return range.file && range.file->path() == inputs[0]->path() ? std::optional(range.begin) : status.offset;
    };
    status = {placeOf(report.anchor), statusOf(report), reportText(report)};
    status.tone =
        report.isCancelled || hasErrors(report.diagnostics) ? ResultLine::Tone::Failure : ResultLine::Tone::Success;
    if (report.isInferred)
        append(status.label, ": ", report.launch);
    if (report.anchor.file && textBefore(report.anchor).find("@run") == std::string_view::npos)
        inferredLaunch = report.launch;
    for (const run::ValueReport& value : report.values)
        values.push_back(
            {placeOf(value.declaration), concat(value.name, " = ", value.brief), detailsOf(value), !value.isChanged});

    Map<uint32_t, std::string> printedAt;
    for (const run::PrintReport& printed : report.printed)
        if (const auto offset = placeOf(printed.range))
            printedAt[*offset] += printed.text;
    for (const auto& [offset, text] : printedAt)
        values.push_back({offset, briefOf(text), text});

    findings = std::move(report.diagnostics);
    for (Diagnostic& finding : findings)
        if (!finding.range.file)
            finding.range = report.anchor;
    isFinished = true;
    for (const Replacement& replacement : std::exchange(missed, {}))
        follow(replacement);
}

bool Results::Run::isStale(workspace::FileStore& files) const {
    return std::ranges::any_of(inputs, [&](const SourcePointer& input) {
        const SourcePointer& now = files.get(input->path()).source;
        return now != input && (!now || now->text() != input->text());
    });
}

void Results::start(uint64_t number, const View& view) { runs_.emplace_back(number, view.root.sources()); }

void Results::finish(uint64_t number, run::Report report) {
    const auto latest = std::ranges::find(runs_, number, &Run::number);
    if (latest == runs_.end())
        return;
    latest->take(std::move(report));
    std::erase_if(runs_, [&](const Run& run) {
        return run.isFinished && run.number != number &&
               (!run.status.offset || run.status.offset == latest->status.offset);
    });
    // Values of two launches, side by side in one function, would read as those of one.
    const auto isReplaced = [&](const Mark& old) {
        return std::ranges::count(latest->values, old.offset, &Mark::offset);
    };
    for (Run& run : runs_)
        if (run.number != number && std::ranges::any_of(run.values, isReplaced))
            run.values.clear();
}

void Results::follow(const TextEdit& edit) {
    // Some editors send a whole line, or the whole file, for a change of one letter.
    const std::string_view old = edit.range.text();
    const std::string_view text = edit.replacement;
    const auto same = static_cast<uint32_t>(std::ranges::mismatch(old, text).in1 - old.begin());
    const auto sameEnd = static_cast<uint32_t>(
        std::mismatch(old.rbegin(), old.rend() - same, text.rbegin(), text.rend() - same).first - old.rbegin());
    for (Run& run : runs_)
        run.follow(
            {edit.range.begin + same, edit.range.end - sameEnd, static_cast<uint32_t>(text.size()) - same - sameEnd});
}

void Results::clear() { runs_.clear(); }

std::vector<ResultLine> Results::lines(workspace::FileStore& files, const SourceFile& file) const {
    std::vector<ResultLine> shown;
    for (const Run& run : runs_) {
        const bool isStale = run.isStale(files);
        const auto lineOf = [&](const Mark& mark) { return file.position(*mark.offset).line; };
        const auto show = [&](const Mark& mark, uint32_t line) {
            shown.push_back({line, isStale ? ResultLine::Tone::Stale : mark.tone,
                             concat(isStale ? "(stale) " : "", mark.label), mark.details});
        };
        if (run.status.offset)
            show(run.status,
                 run.inferredLaunch.empty() ? lineOf(run.status) : firstAttributeLine(file, lineOf(run.status)));
        for (const Mark& mark : run.values) {
            const auto outranks = [&](const Mark& other) {
                return !other.isMinor && other.offset && lineOf(other) == lineOf(mark);
            };
            if (mark.offset && !(mark.isMinor && std::ranges::any_of(run.values, outranks)))
                show(mark, lineOf(mark));
        }
    }
    return shown;
}

Diagnostics Results::diagnostics(workspace::FileStore& files) const {
    const auto renew = [&](SourceRange& range) {
        if (const SourcePointer now = range.file ? files.get(range.file->path()).source : nullptr)
            range.file = now->text() == range.file->text() ? now : range.file;
    };
    Diagnostics all;
    for (const Run& run : runs_)
        if (!run.isStale(files))
            all.insert(all.end(), run.findings.begin(), run.findings.end());
    for (Diagnostic& finding : all)
        renew(finding.range);
    return all;
}

std::optional<TextEdit> Results::keepInferredLaunch(const SourcePointer& file, uint32_t line) const {
    for (const Run& run : runs_) {
        if (run.inferredLaunch.empty() || !run.status.offset)
            continue;
        const uint32_t last = file->position(*run.status.offset).line;
        const uint32_t first = firstAttributeLine(*file, last);
        if (first <= line && line <= last)
            return insertLine(file, first, concat("// @run ", run.inferredLaunch));
    }
    return std::nullopt;
}

} // namespace slanglens::ide
