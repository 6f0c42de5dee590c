#include "run/worker.h"

#include "base/text.h"
#include "cuda/execute.h"
#include "platform/memory.h"
#include "platform/process.h"
#include "platform/temporary_folder.h"
#include "run/array_text.h"
#include "run/device.h"
#include "run/wire.h"

#include <mutex>
#include <system_error>
#include <thread>

namespace slanglens::run {
namespace {

using Outcome = platform::Channel::Outcome;

Report failed(Code code, const SourceRange& anchor, std::string message) {
    return {.diagnostics = {Diagnostic(code, anchor, std::move(message))}, .anchor = anchor};
}

Report explain(Outcome outcome, const Job& job, const Stage& stage, const std::string& ending) {
    if (outcome == Outcome::Cancelled)
        return {.anchor = stage.anchor, .isCancelled = true};
    if (outcome == Outcome::Closed)
        return failed(Code::WorkerFailed, stage.anchor,
                      concat("the process that was ", stage.isRunning ? "running" : "preparing",
                             " this launch ended with ", ending,
                             "; it may have run out of memory, or met a fault in slanglens"));
    if (stage.isRunning)
        return failed(Code::TimeLimit, stage.anchor,
                      concat("the run was stopped at its limit of ", printReal(job.timeLimitSeconds, 6), " s"));
    return failed(Code::TimeLimit, stage.anchor,
                  concat("preparing the run took more than ", printReal(stage.seconds, 6), " s"));
}

} // namespace

struct Worker::State {
    std::mutex turn;
    std::optional<platform::ChildProcess> process;
    Codec codec;

    /// Gives why it cannot start, or nothing.
    std::string start() {
        try {
            if (!process || process->hasEnded()) {
                codec = {};
                process.emplace("worker");
            }
            return {};
        } catch (const std::system_error& error) {
            return error.what();
        }
    }
};

Worker::Worker() : state_(std::make_unique<State>()) {}

Worker::~Worker() = default;

Report Worker::run(const Job& job, const std::stop_token& cancel, const ProgressListener& onProgress) {
    const std::lock_guard lock(state_->turn);
    if (cancel.stop_requested())
        return {.isCancelled = true};
    std::optional<platform::ChildProcess>& process = state_->process;
    Stage stage{.seconds = preparationSeconds, .anchor = {std::make_shared<SourceFile>(job.path, "")}};
    if (const std::string problem = state_->start(); !problem.empty())
        return failed(Code::WorkerFailed, stage.anchor, "cannot start the process that runs launches: " + problem);

    Outcome outcome = process->channel().send(state_->codec.encode(job)) ? Outcome::Received : Outcome::Closed;
    auto deadline = deadlineAfter(stage.seconds);
    for (std::string bytes; outcome == Outcome::Received;) {
        outcome = process->channel().receive(bytes, deadline, cancel);
        if (outcome != Outcome::Received)
            break;
        Message message = state_->codec.decode(bytes);
        if (Reply* reply = std::get_if<Reply>(&message)) {
            if (reply->isLast)
                process.reset();
            return std::move(reply->report);
        }
        if (Stage* next = std::get_if<Stage>(&message)) {
            stage = std::move(*next);
            deadline = deadlineAfter(stage.seconds);
        } else if (onProgress) {
            onProgress(std::get<double>(message));
        }
    }
    const std::string ending = process->stop();
    process.reset();
    // If this process is killed, it takes a worker to remove the viewer's files.
    if (!job.viewFolder.empty())
        state_->start();
    return explain(outcome, job, stage, ending);
}

void serveJobs() {
    platform::offerToBeKilledFirst();
    const platform::Channel parent = platform::Channel::toParent(platform::removeAbandonedFolders);
    Codec codec;
    KeptWorkspace kept;
    const auto tell = [&](Message news) { parent.send(codec.encode(std::move(news))); };
    for (std::string bytes; parent.receive(bytes) == Outcome::Received;) {
        Report report = runJob(std::get<Job>(codec.decode(bytes)), kept, tell, tell);
        tell(Reply{std::move(report), cuda::needsNewProcess()});
    }
    // The channel has closed, so its own thread is about to end the process.
    for (;;)
        std::this_thread::sleep_for(std::chrono::seconds(1));
}

std::string defaultDeviceName() { return chooseDevice("auto", {}).name(); }

} // namespace slanglens::run
