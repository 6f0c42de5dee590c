#include "ide/results.h"

#include "base/text.h"
#include "ide/launch_lines.h"
#include "ide/report_text.h"
#include "ide/source_text.h"
#include "ir/launch.h"

#include <algorithm>
#include <utility>

namespace slanglens::ide {

void Results::Replacement::move(std::optional<uint32_t>& offset) const {
    if (!offset || *offset < begin)
        return;
    if (*offset < end)
        offset.reset();
    else
        *offset += length - (end - begin);
}

Results::Launch::Launch(const View& view, Order order) : inputs(view.root.sources()), order(std::move(order)) {
    const std::optional<uint32_t> line = this->order.runnable.commentLine;
    if (!line || *line >= view.file->lineCount())
        return;
    if (const size_t column = view.file->lineText(*line).find("@run"); column != std::string_view::npos)
        keyword = view.file->lineStart(*line) + static_cast<uint32_t>(column);
}

bool Results::Launch::isInFile(const SourceRange& range) const { return range.file && range.file->path() == path(); }

std::optional<Order> Results::Launch::currentOrder(const SourceFile& file) const {
    Order current = order;
    if (keyword)
        current.runnable.commentLine = file.position(*keyword).line;
    return keyword || !order.runnable.commentLine ? std::optional(current) : std::nullopt;
}

bool Results::Launch::launches(const SourceFile& file, const Runnable& runnable) const {
    const std::optional<Order> current = currentOrder(file);
    return current && current->runnable.task == runnable.task && current->runnable.launch == runnable.launch &&
           current->runnable.commentLine == runnable.commentLine;
}

void Results::Run::follow(const Replacement& replacement) {
    if (!isFinished)
        return missed.push_back(replacement);
    if (replacement.path == launch.path())
        replacement.move(status.offset);
    if (const auto marks = values.find(replacement.path); marks != values.end())
        for (Mark& value : marks->second)
            replacement.move(value.offset);
}

const run::Trace* Results::Run::currentTrace(workspace::FileStore& files, const SourceFile& file) const {
    return report.trace && values.contains(file.path()) && !launch.isStale(files) ? &*report.trace : nullptr;
}

void Results::Run::take(run::Report finished) {
    report = std::move(finished);
    const auto placeOf = [&](const SourceRange& range) {
        return launch.isInFile(range) ? std::optional(range.begin) : status.offset;
    };
    status = {placeOf(report.anchor), statusOf(report), reportText(report)};
    status.tone =
        report.isCancelled || hasErrors(report.diagnostics) ? ResultLine::Tone::Failure : ResultLine::Tone::Success;
    if (report.isInferred)
        append(status.label, ": ", report.launch);
    if (report.anchor.file && textBefore(report.anchor).find("@run") == std::string_view::npos)
        inferredLaunch = report.launch;
    for (const run::ValueReport& value : report.values)
        values[launch.path()].push_back(
            {placeOf(value.declaration), concat(value.name, " = ", value.brief), detailsOf(value), !value.isChanged});

    if (report.trace)
        for (const run::ProbeReport& probe : report.trace->probes)
            if (probe.range.file)
                values[probe.range.file->path()].push_back({std::max(probe.range.begin + 1, probe.range.end) - 1,
                                                            probe.isSkipped ? "" : probe.text,
                                                            describeProbe(*report.trace, probe)});

    Map<uint32_t, std::string> printedAt;
    for (const run::PrintReport& printed : report.printed)
        if (const auto offset = placeOf(printed.range))
            printedAt[*offset] += printed.text;
    for (const auto& [offset, text] : printedAt)
        values[launch.path()].push_back({offset, briefOf(text), text});

    for (Diagnostic& finding : report.diagnostics)
        if (!finding.range.file)
            finding.range = report.anchor;
    isFinished = true;
    for (const Replacement& replacement : std::exchange(missed, {}))
        follow(replacement);
}

bool Results::Launch::isStale(workspace::FileStore& files) const {
    return std::ranges::any_of(inputs, [&](const SourcePointer& input) {
        const SourcePointer& now = files.get(input->path()).source;
        return now != input && (!now || now->text() != input->text());
    });
}

void Results::start(uint64_t number, const View& view, const Order& order) {
    runs_.push_back({number, {view, order}});
    if (isLive(*view.file, order.runnable))
        live_ = runs_.back().launch;
}

void Results::abandon(uint64_t number) {
    std::erase_if(runs_, [&](const Run& run) { return run.number == number; });
}

bool Results::finish(uint64_t number, run::Report report) {
    const auto latest = std::ranges::find(runs_, number, &Run::number);
    if (latest == runs_.end())
        return false;
    latest->take(std::move(report));
    runs_.splice(runs_.end(), runs_, latest);
    std::erase_if(runs_, [&](const Run& run) {
        return run.isFinished && run.number != number &&
               (!run.status.offset || run.status.offset == latest->status.offset);
    });
    return true;
}

void Results::giveWayTo(const Results& newer) {
    const Run* winner = newer.latest();
    for (const auto& [path, marks] : winner->values) {
        Set<uint32_t> taken;
        for (const Mark& mark : marks)
            taken.insert(mark.offset.value_or(UINT32_MAX));
        const auto isTaken = [&](const Mark& old) { return old.offset && taken.contains(*old.offset); };
        for (Run& run : runs_)
            if (const auto old = run.values.find(path);
                &run != winner && old != run.values.end() && std::ranges::any_of(old->second, isTaken))
                run.values.erase(old);
    }
}

void Results::follow(const TextEdit& edit) {
    if (runs_.empty() && !live_)
        return;
    // Some editors send a whole line, or the whole file, for a change of one letter.
    const Splice splice = findSplice(edit.range.text(), edit.replacement);
    const Replacement replacement{edit.range.file->path(), edit.range.begin + splice.begin,
                                  edit.range.begin + splice.oldEnd, splice.newEnd - splice.begin};
    const auto moveKeyword = [&](Launch& launch) {
        if (launch.path() == replacement.path)
            replacement.move(launch.keyword);
    };
    for (Run& run : runs_) {
        moveKeyword(run.launch);
        run.follow(replacement);
    }
    if (live_)
        moveKeyword(*live_);
}

std::vector<ResultLine> Results::lines(workspace::FileStore& files, const SourceFile& file) const {
    std::vector<ResultLine> shown;
    for (const Run& run : runs_) {
        const auto marks = run.values.find(file.path());
        const bool isOwn = run.launch.path() == file.path();
        if (!isOwn && marks == run.values.end())
            continue;
        const bool isStale = run.launch.isStale(files);
        const auto lineOf = [&](const Mark& mark) { return file.position(*mark.offset).line; };
        const auto show = [&](const Mark& mark, uint32_t line) {
            shown.push_back({line, isStale ? ResultLine::Tone::Stale : mark.tone,
                             concat(isStale ? "(stale) " : "", mark.label), mark.details});
        };
        if (isOwn && run.status.offset)
            show(run.status,
                 run.inferredLaunch.empty() ? lineOf(run.status) : firstAttributeLine(file, lineOf(run.status)));
        if (marks == run.values.end())
            continue;
        const auto isShown = [](const Mark& mark) { return mark.offset && !mark.label.empty(); };
        Set<uint32_t> busyLines;
        for (const Mark& mark : marks->second)
            if (isShown(mark) && !mark.isMinor)
                busyLines.insert(lineOf(mark));
        for (const Mark& mark : marks->second)
            if (isShown(mark) && !(mark.isMinor && busyLines.contains(lineOf(mark))))
                show(mark, lineOf(mark));
    }
    return shown;
}

std::vector<uint32_t> Results::skippedLines(workspace::FileStore& files, const SourceFile& file) const {
    std::vector<uint32_t> lines;
    for (const Run& run : runs_)
        if (const run::Trace* trace = run.currentTrace(files, file))
            std::ranges::copy(skippedLinesOf(*trace, file.path()), std::back_inserter(lines));
    return lines;
}

std::string Results::describeStatement(workspace::FileStore& files, const SourceFile& file, uint32_t offset) const {
    std::string text;
    uint32_t shortest = UINT32_MAX;
    for (const Run& run : runs_)
        if (const run::Trace* trace = run.currentTrace(files, file))
            for (const run::ProbeReport& probe : trace->probes) {
                const uint32_t length = probe.range.end - probe.range.begin;
                if (probe.range.file && probe.range.file->path() == file.path() &&
                    touches(probe.range, probe.range.file, offset) && length < shortest) {
                    shortest = length;
                    text = describeProbe(*trace, probe);
                }
            }
    // In Markdown, only a blank line keeps lines apart.
    return replaced(text, "\n", "\n\n");
}

Diagnostics Results::diagnostics(workspace::FileStore& files) const {
    const auto renew = [&](SourceRange& range) {
        if (const SourcePointer now = range.file ? files.get(range.file->path()).source : nullptr)
            range.file = now->text() == range.file->text() ? now : range.file;
    };
    Diagnostics all;
    for (const Run& run : runs_)
        if (!run.launch.isStale(files))
            all.insert(all.end(), run.report.diagnostics.begin(), run.report.diagnostics.end());
    for (Diagnostic& finding : all)
        renew(finding.range);
    return all;
}

const Results::Run* Results::latest() const {
    const auto found = std::find_if(runs_.rbegin(), runs_.rend(), [](const Run& run) { return run.isFinished; });
    return found == runs_.rend() ? nullptr : &*found;
}

const run::Report* Results::latestReport() const { return latest() ? &latest()->report : nullptr; }

bool Results::isLatestStale(workspace::FileStore& files) const { return latest() && latest()->launch.isStale(files); }

Order Results::orderOf(const SourceFile& file, std::optional<uint64_t> number) const {
    const auto numbered = std::ranges::find(runs_, number, &Run::number);
    const Run* run = numbered != runs_.end() ? &*numbered : latest();
    if (!run)
        throw Refusal("nothing has been run in this file");
    if (const std::optional<Order> order = run->launch.currentOrder(file))
        return *order;
    throw Refusal("the '@run' line of the last run is gone");
}

std::vector<Repeat> Results::repeats(workspace::FileStore& files, uint32_t line) const {
    std::vector<Repeat> offers;
    const auto offer = [&](Repeat repeat) {
        if (!std::ranges::count(offers, repeat.title, &Repeat::title))
            offers.push_back(std::move(repeat));
    };
    for (auto run = runs_.rbegin(); run != runs_.rend(); ++run) {
        const Launch& launch = run->launch;
        const auto isHere = [&](const SourceRange& range) {
            return launch.isInFile(range) && range.start().line == line;
        };
        if (launch.isStale(files))
            continue;
        for (const run::Culprit& culprit : run->report.culprits)
            if (isHere(culprit.range) && (!run->report.trace || run->report.trace->thread != culprit.thread))
                offer({"Show " + describeThread(culprit.thread), run->number, culprit.thread, launch.order.device});
        if (run->report.device.starts_with("cuda") &&
            (isHere(run->report.anchor) || std::ranges::any_of(run->report.diagnostics, isHere, &Diagnostic::range)))
            offer({"Run again on the CPU with all checks", run->number, launch.order.thread, "cpu"});
    }
    return offers;
}

std::vector<TextEdit> Results::keepValues(workspace::FileStore& files, const SourcePointer& file,
                                          std::span<const Runnable> launches) const {
    // What a run with a fault gave is nothing to expect.
    const auto isFault = [](const Diagnostic& finding) {
        return finding.severity == Severity::Error && finding.code != Code::ExpectationFailed;
    };
    for (auto run = runs_.rbegin(); run != runs_.rend(); ++run) {
        const auto isAsked = [&](const Runnable& runnable) { return run->launch.launches(*file, runnable); };
        const auto asked = std::ranges::find_if(launches, isAsked);
        if (asked != launches.end() && asked->task == run::Task::Run && run->launch.isInFile(run->report.anchor) &&
            !run->launch.isStale(files) && std::ranges::none_of(run->report.diagnostics, isFault))
            return writeExpectations(file, asked->commentLine, run->report);
    }
    return {};
}

void Results::makeLive(const View& view, const Order& order) {
    const Launch launch(view, order);
    if (!launch.currentOrder(*view.file))
        throw Refusal("there is no '@run' on that line");
    live_ = launch;
}

std::optional<Order> Results::liveOrder(const SourceFile& file) const {
    return live_ ? live_->currentOrder(file) : std::nullopt;
}

bool Results::isLive(const SourceFile& file, const Runnable& runnable) const {
    return live_ && live_->launches(file, runnable);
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
