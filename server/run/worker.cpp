#include "run/worker.h"

#include "base/text.h"
#include "cuda/execute.h"
#include "platform/platform.h"
#include "run/array_text.h"
#include "run/device.h"
#include "run/wire.h"

#include <mutex>
#include <system_error>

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
};

Worker::Worker() : state_(std::make_unique<State>()) {}

Worker::~Worker() = default;

Report Worker::run(const Job& job, const std::stop_token& cancel) {
    const std::lock_guard lock(state_->turn);
    if (cancel.stop_requested())
        return {.isCancelled = true};
    std::optional<platform::ChildProcess>& process = state_->process;
    Stage stage{.seconds = preparationSeconds, .anchor = {std::make_shared<SourceFile>(job.path, "")}};
    try {
        if (!process || process->hasEnded())
            process.emplace("worker");
    } catch (const std::system_error& error) {
        return failed(Code::WorkerFailed, stage.anchor,
                      concat("cannot start the process that runs launches: ", error.what()));
    }

    Outcome outcome = process->channel().send(encode(job)) ? Outcome::Received : Outcome::Closed;
    for (std::string bytes; outcome == Outcome::Received;) {
        const auto allowed = std::chrono::milliseconds(static_cast<int64_t>(stage.seconds * 1000));
        outcome = process->channel().receive(bytes, std::chrono::steady_clock::now() + allowed, cancel);
        if (outcome != Outcome::Received)
            break;
        Message message = decode(bytes);
        if (Reply* reply = std::get_if<Reply>(&message)) {
            if (reply->isLast)
                process.reset();
            return std::move(reply->report);
        }
        stage = std::get<Stage>(std::move(message));
    }
    const std::string ending = process->stop();
    process.reset();
    return explain(outcome, job, stage, ending);
}

int serveJobs() {
    const platform::Channel parent = platform::Channel::toParent();
    for (std::string bytes; parent.receive(bytes) == Outcome::Received;) {
        Report report = runJob(std::get<Job>(decode(bytes)), [&](const Stage& stage) { parent.send(encode(stage)); });
        parent.send(encode(Reply{std::move(report), cuda::needsNewProcess()}));
    }
    return 0;
}

std::string defaultDeviceName() { return chooseDevice("auto", {}).name(); }

} // namespace slanglens::run
