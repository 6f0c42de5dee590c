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

/// One end of a connection. A file's text goes along only if the other end does not have it yet, so each end must see
/// every message, in one order.
class Codec {
public:
    std::string encode(Message message);
    Message decode(std::string_view bytes);

private:
    /// By path, the latest version that has gone either way.
    Map<std::string, SourcePointer> files_;
};

} // namespace slanglens::run
