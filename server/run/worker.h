#pragma once

#include "run/job.h"

#include <memory>
#include <stop_token>

namespace slanglens::run {

/// Runs jobs in another process, which starts on first use and stays warm. It is replaced after a crash, a time limit
/// or a cancellation, and never outlives this one.
class Worker {
public:
    Worker();
    ~Worker();

    /// Blocks until the job ends or `cancel` is raised. Every failure is a diagnostic of the report. Any thread may
    /// call it; jobs take turns. `onProgress` is called on the same thread.
    Report run(const Job& job, const std::stop_token& cancel = {}, const ProgressListener& onProgress = {});

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// The other side: what `slanglens worker` does. It ends with its parent.
[[noreturn]] void serveJobs();

/// The device that "auto" would take, named as in a Report. It loads the driver, so keep it off a thread that answers
/// the user.
std::string defaultDeviceName();

} // namespace slanglens::run
