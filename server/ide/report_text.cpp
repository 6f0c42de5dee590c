#include "ide/report_text.h"

#include "base/text.h"
#include "ide/source_text.h"
#include "ir/launch.h"
#include "run/bench.h"

#include <algorithm>
#include <cstdio>
#include <map>

namespace slanglens::ide {

constexpr size_t maxPrintedLabel = 80;

std::string statusOf(const run::Report& report) {
    if (report.isCancelled)
        return "stopped";
    const size_t errors = std::ranges::count(report.diagnostics, Severity::Error, &Diagnostic::severity);
    std::string status = errors ? concat("✗ ", counted(errors, "error")) : "✓";
    if (report.benchmark) {
        append(status, ' ', run::describe(*report.benchmark), " on ", report.device);
    } else if (!report.device.empty()) {
        char duration[32];
        std::snprintf(duration, sizeof duration, report.milliseconds < 10 ? "%.2f" : "%.0f", report.milliseconds);
        append(status, errors ? ", " : " ", duration, " ms on ", report.device);
    }
    if (report.expectationsMet > 0)
        append(status, ", ", counted(report.expectationsMet, "expectation"), " met");
    if (report.trace && report.trace->thread != run::ThreadPlace())
        append(status, ", showing ", describeThread(report.trace->thread));
    return status;
}

std::string detailsOf(const run::ValueReport& value) {
    return concat(value.name, ": ", value.type, value.statistics.empty() ? "" : ", ", value.statistics, '\n',
                  value.text);
}

std::string briefOf(std::string_view printed) {
    size_t length = std::min({printed.find('\n'), printed.size(), maxPrintedLabel});
    while (length < printed.size() && (printed[length] & 0xC0) == 0x80 && length > 0)
        --length;
    std::string brief(printed.substr(0, length));
    // VS Code draws it from a string in a style sheet, which a form feed would end.
    std::ranges::replace_if(brief, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
    return concat(brief, trimmed(printed.substr(length)).empty() ? "" : " …");
}

std::string reportText(const run::Report& report) {
    std::string text = concat(report.launch, report.launch.empty() ? "" : "\n", statusOf(report), '\n');
    for (const Diagnostic& finding : report.diagnostics) {
        if (finding.range.file)
            append(text, describePlace(finding.range), ": ");
        append(text, severityName(finding.severity), ": ", finding.message, '\n');
    }
    for (const run::PrintReport& printed : report.printed)
        text += printed.text;
    for (const run::ValueReport& value : report.values)
        append(text, text.ends_with('\n') ? "" : "\n", detailsOf(value), '\n');
    return text;
}

std::string describeProbe(const run::Trace& trace, const run::ProbeReport& probe) {
    uint64_t threads = 1;
    for (size_t axis = 0; axis < 3; ++axis)
        threads *= uint64_t{trace.gridSize[axis]} * trace.blockSize[axis];
    const std::string_view own = probe.isSkipped      ? "skipped"
                                 : probe.text.empty() ? "ran"
                                                      : std::string_view(probe.text);
    // A host function is one thread, and the kernels that it starts are any number.
    if (threads == 1 && probe.threadsReached <= 1)
        return concat(own, probe.count > 1 && !probe.spread.empty() ? "\nover the run: " + probe.spread : "");
    std::string text = concat(describeThread(trace.thread), ": ", own, '\n');
    if (!probe.spread.empty())
        append(text, "all threads: ", probe.spread, '\n');
    return concat(text, "reached by ", probe.threadsReached, threads > 1 ? concat(" of ", threads) : "", " threads");
}

std::vector<uint32_t> skippedLinesOf(const run::Trace& trace, const std::string& path) {
    std::map<uint32_t, bool> wasRun;
    for (const run::ProbeReport& probe : trace.probes) {
        if (!probe.range.file || probe.range.file->path() != path)
            continue;
        const uint32_t last = probe.range.file->position(probe.range.end).line;
        for (uint32_t line = probe.range.start().line; line <= last; ++line)
            wasRun[line] |= !probe.isSkipped;
    }
    std::vector<uint32_t> lines;
    for (const auto& [line, ran] : wasRun)
        if (!ran)
            lines.push_back(line);
    return lines;
}

} // namespace slanglens::ide
