#pragma once

// The messages between a process and its worker. Both are one executable, so the format is only what each field holds.

#include "run/runner.h"

#include <variant>

namespace slanglens::run {

/// The end of a job.
struct Reply {
    Report report;
    /// The worker cannot take another.
    bool isLast = false;
};

/// A double is the progress of a run.
using Message = std::variant<Job, Stage, double, Reply>;

std::string encode(Message message);
Message decode(std::string_view bytes);

} // namespace slanglens::run
