#include "ide/traces.h"

#include "base/text.h"
#include "ir/launch.h"

#include <map>

namespace slanglens::ide {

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
