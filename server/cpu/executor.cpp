#include "cpu/executor.h"

#include "base/text.h"
#include "cpu/compiler.h"
#include "cpu/gang.h"

#include <future>
#include <iterator>
#include <thread>

namespace slanglens::cpu {
namespace {

/// A checked run has one worker, so that it finds the same things each time.
uint64_t workerCount(const Program& program, const ir::LaunchOptions& options) {
    constexpr uint64_t gangsWorthAThread = 2;
    const uint64_t wanted = options.sanitize || options.measureCosts || options.isOrdered
                                ? 1
                                : program.shape.gangCount() / gangsWorthAThread;
    return std::clamp<uint64_t>(wanted, 1, std::max(std::thread::hardware_concurrency(), 1U));
}

/// Gangs start in order, so a block may wait for an earlier one.
void runGangs(Job& job, std::span<const std::unique_ptr<Gang>> workers) {
    const uint64_t count = job.program.shape.gangCount();
    const uint64_t batch = std::clamp<uint64_t>(count / (64 * workers.size()), 1, 64);
    std::atomic<uint64_t> next = 0;
    const auto work = [&](Gang* gang) {
        for (uint64_t first = next.fetch_add(batch); first < count && !job.isStopped; first = next.fetch_add(batch))
            for (uint64_t index = first; index < std::min(first + batch, count) && !job.isStopped; ++index)
                gang->run(index);
    };
    // Where there is no room for another thread, this policy leaves the work to the others.
    std::vector<std::future<void>> helpers;
    for (const auto& worker : workers.subspan(1))
        helpers.push_back(std::async(std::launch::async | std::launch::deferred, work, worker.get()));
    work(workers[0].get());
    for (std::future<void>& helper : helpers)
        helper.get();
}

ir::LaunchResult gather(std::span<const std::unique_ptr<Gang>> workers) {
    Gang& all = *workers[0];
    if (all.sanitizer())
        all.sanitizer()->nans.reportThoseInOutputs();
    all.costs.report(all);
    for (const auto& worker : workers)
        worker->probes.finish();
    for (const auto& worker : workers.subspan(1)) {
        all.findings.absorb(std::move(worker->findings));
        std::ranges::move(worker->printed, std::back_inserter(all.printed));
        all.unprinted += worker->unprinted;
    }
    std::ranges::stable_sort(all.printed, {}, [](const auto& entry) { return entry.first; });
    ir::LaunchResult result = all.findings.take();
    for (auto& [gang, text] : all.printed) {
        if (result.printed.size() < Gang::maxPrinted)
            result.printed.push_back(std::move(text));
        else
            ++all.unprinted;
    }
    if (all.unprinted != 0)
        result.printed.push_back(
            {result.printed.back().range, concat("(", counted(all.unprinted, "more call"), " of printf not shown)\n")});
    return result;
}

} // namespace

ir::LaunchResult execute(const ir::Module& module, const ir::Launch& launch, ir::Memory& memory,
                         const ir::LaunchOptions& options) {
    const auto start = std::chrono::steady_clock::now();
    Program program;
    try {
        program = compile(module, launch, options);
    } catch (const Refusal& refusal) {
        return {.findings = {refusal.reason}};
    }
    std::vector<std::unique_ptr<Gang>> workers(workerCount(program, options));
    Job job{module, launch, memory, options, program, workers.size() > 1};
    for (auto& worker : workers)
        worker = std::make_unique<Gang>(job);
    if (options.onProgress && program.shape.gangCount() > 1)
        workers[0]->nextProgress = start + Gang::progressInterval;
    runGangs(job, workers);
    ir::LaunchResult result = gather(workers);
    result.milliseconds = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    return result;
}

} // namespace slanglens::cpu
