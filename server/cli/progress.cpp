#include "cli/progress.h"

#include "platform/system.h"

#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <thread>

namespace slanglens::cli {
namespace {

void countSeconds(const std::stop_token& finished) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any timer;
    int seconds = 0;
    while (!timer.wait_for(lock, finished, std::chrono::seconds(1), [&] { return finished.stop_requested(); }))
        std::fprintf(stderr, "\rrunning for %d s; Ctrl+C stops it", ++seconds);
    if (seconds != 0)
        std::fputs("\r\x1b[K", stderr);
}

} // namespace

run::Report runWithProgress(run::Worker& worker, const run::Job& job) {
    const std::jthread counter = platform::isErrorOutputTerminal() ? std::jthread(countSeconds) : std::jthread();
    return worker.run(job);
}

} // namespace slanglens::cli
