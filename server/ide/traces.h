#pragma once

// What a run did line by line, in the editor's terms.

#include "run/job.h"

namespace slanglens::ide {

/// The chosen thread's values at one statement, their range over all threads, and how many came there.
std::string describeProbe(const run::Trace& trace, const run::ProbeReport& probe);

/// The lines of the file on which the chosen thread skipped every statement, in order.
std::vector<uint32_t> skippedLinesOf(const run::Trace& trace, const std::string& path);

} // namespace slanglens::ide
