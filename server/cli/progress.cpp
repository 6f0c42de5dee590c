#include "cli/progress.h"

#include "base/text.h"
#include "cli/output.h"
#include "platform/terminal.h"

#include <atomic>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <thread>

namespace slanglens::cli {
namespace {

void countSeconds(const std::stop_token& finished, const std::atomic<int>* percent) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any timer;
    int seconds = 0;
    while (!timer.wait_for(lock, finished, std::chrono::seconds(1), [&] { return finished.stop_requested(); }))
        print(concat("\rrunning for ", ++seconds, " s", *percent < 0 ? "" : concat(", ", percent->load(), "% done"),
                     "; Ctrl+C stops it\x1b[K"),
              stderr);
    if (seconds != 0)
        print("\r\x1b[K", stderr);
}

} // namespace

run::Report runWithProgress(run::Worker& worker, const run::Job& job) {
    std::atomic<int> percent = -1;
    const std::jthread counter =
        platform::isErrorOutputTerminal() ? std::jthread(countSeconds, &percent) : std::jthread();
    return worker.run(job, {}, [&](double part) { percent = static_cast<int>(100 * part); });
}

} // namespace slanglens::cli
