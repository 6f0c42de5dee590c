#pragma once

// A job, done in this process.

#include "run/bind.h"
#include "run/kept_workspace.h"
#include "run/program.h"

#include <functional>

namespace slanglens::run {

/// A step that must end within `seconds`, after which whoever watches may kill the process.
struct Stage {
    double seconds = 0;
    /// It runs the user's code, so that overrunning it is the code's fault.
    bool isRunning = false;
    SourceRange anchor;
};

using StageListener = std::function<void(const Stage&)>;

/// For checking, compiling, loading and saving, none of which count against a job's time limit.
constexpr double preparationSeconds = 600;
/// Lets a back end stop by itself, and say where it was.
constexpr double graceSeconds = 2;

Report runJob(const Job& job, KeptWorkspace& kept, const StageListener& onStage,
              const ProgressListener& onProgress = {});

/// The launch that a job asks for.
struct Request {
    LaunchSyntax launch;
    lower::EntryRequest entry;
    std::vector<SourceRange> expectations;
    ValueContext context;
    SourceRange anchor;
};

/// Tells the listener when the user's code starts to run, and when it pauses or ends.
struct RunClock {
    void start() const { onStage({job.timeLimitSeconds + graceSeconds, true, request.anchor}); }
    void pause() const { onStage({preparationSeconds, false, request.anchor}); }
    /// As cuda::DeviceOptions::onCompile.
    void operator()(bool isCompiling) const { isCompiling ? pause() : start(); }

    const Job& job;
    const Request& request;
    const StageListener& onStage;
};

/// A launch from the command line.
Request requestFromText(const CheckedFile& file, const std::string& text);

/// Fails for a name or a block that the entry does not take.
void requireFit(const ir::Module& module, uint32_t entry, const LaunchSyntax& launch);

} // namespace slanglens::run
