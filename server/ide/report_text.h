#pragma once

// What a run did, in the editor's terms.

#include "run/job.h"

namespace slanglens::ide {

/// The report as a terminal would show it.
std::string reportText(const run::Report& report);
/// Its outcome, time and device, on one line.
std::string statusOf(const run::Report& report);
std::string detailsOf(const run::ValueReport& value);
/// The first line of what was printed, cut to a length that fits beside code.
std::string briefOf(std::string_view printed);

/// The chosen thread's values at one statement, their range over all threads, and how many came there.
std::string describeProbe(const run::Trace& trace, const run::ProbeReport& probe);

/// The lines of the file on which the chosen thread skipped every statement, in order.
std::vector<uint32_t> skippedLinesOf(const run::Trace& trace, const std::string& path);

} // namespace slanglens::ide
