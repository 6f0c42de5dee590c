// The commands that say what a kernel costs: cost and bench.

#include "run/cost.h"

#include "base/text.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "run/bench.h"
#include "run/json.h"
#include "run/worker.h"

namespace slanglens::cli {
namespace {

std::string describe(const cuda::Occupancy& occupancy) {
    if (occupancy.blocks == 0)
        return concat("none: the block is too large for a multiprocessor's ", occupancy.limit);
    return concat((200 * occupancy.warps / occupancy.maxWarps + 1) / 2, "% (", occupancy.warps, " of ",
                  occupancy.maxWarps, " warps)",
                  occupancy.warps < occupancy.maxWarps ? concat(", limited by ", occupancy.limit) : "");
}

std::string costText(const run::KernelCost& kernel) {
    const cuda::Resources& used = kernel.resources;
    std::string text = concat(kernel.name, '\n');
    append(text, "  registers  ", used.registers, '\n');
    append(text, "  spills     ", used.spillStoreBytes, " bytes stored, ", used.spillLoadBytes, " loaded\n");
    append(text, "  stack      ", used.stackBytes, " bytes\n");
    append(text, "  shared     ", used.sharedBytes, " bytes\n");
    append(text, "  block      ", counted(kernel.blockThreads, "thread"), '\n');
    append(text, "  occupancy  ", kernel.occupancy ? describe(*kernel.occupancy) : "not known for this architecture",
           '\n');
    return text;
}

Json costObject(const run::KernelCost& kernel) {
    const cuda::Resources& used = kernel.resources;
    Json object = {{"name", kernel.name},
                   {"registers", used.registers},
                   {"spillStoreBytes", used.spillStoreBytes},
                   {"spillLoadBytes", used.spillLoadBytes},
                   {"stackBytes", used.stackBytes},
                   {"sharedBytes", used.sharedBytes},
                   {"blockThreads", kernel.blockThreads}};
    if (const std::optional<cuda::Occupancy>& fit = kernel.occupancy)
        object["occupancy"] = {
            {"blocks", fit->blocks}, {"warps", fit->warps}, {"maxWarps", fit->maxWarps}, {"limit", fit->limit}};
    return object;
}

Json benchmarkObject(const run::Benchmark& timed) {
    return {{"warmUps", timed.warmUps},
            {"launches", timed.launches},
            {"fastest", timed.fastest},
            {"lowerQuartile", timed.lowerQuartile},
            {"median", timed.median},
            {"upperQuartile", timed.upperQuartile},
            {"slowest", timed.slowest},
            {"bytes", timed.bytes},
            {"gigabytesPerSecond", timed.gigabytesPerSecond}};
}

} // namespace

int cost(const Options& options) {
    run::Costs costs = run::measureCosts(options.job, options.emit, options.blockThreads);
    Outcome outcome{std::move(costs.diagnostics)};
    if (!costs.kernels.empty()) {
        outcome.summary = concat("compiled ", counted(costs.kernels.size(), "kernel"), " for ", costs.architecture);
        outcome.facts = {{"architecture", costs.architecture}};
        outcome.structuredFacts = {{"kernels", arrayOf(costs.kernels, costObject).dump()}};
        if (options.format == Format::Text)
            print(printable(join(costs.kernels, "", costText)));
    }
    return finish(std::move(outcome), options);
}

int bench(const Options& options) {
    run::Job job = options.job;
    job.task = run::Task::Bench;
    run::Report report = run::Worker().run(job);
    Outcome outcome{report.diagnostics};
    if (report.benchmark) {
        const run::Benchmark& timed = *report.benchmark;
        outcome.summary = concat("timed ", counted(timed.launches, "launch", "launches"), " on ", report.device);
        outcome.structuredFacts = {{"benchmark", benchmarkObject(timed).dump()}};
        if (options.format == Format::Text)
            print(printable(
                concat(report.launch, report.isInferred ? "  // inferred" : "", '\n', run::describe(timed), '\n')));
    }
    if (!report.launch.empty())
        outcome.reports.push_back(std::move(report));
    return finish(std::move(outcome), options);
}

} // namespace slanglens::cli
