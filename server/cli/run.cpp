// The commands that run launches: run, gradcheck and test.

#include "base/text.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/paths.h"
#include "cli/progress.h"
#include "run/array_text.h"
#include "run/comments.h"
#include "run/worker.h"
#include "workspace/files.h"

#include <algorithm>

namespace slanglens::cli {
namespace {

std::string timing(const run::Report& report) {
    const double time = report.milliseconds;
    return concat("on ", report.device, " in ",
                  time < 1000 ? run::printReal(time, 3) + " ms" : run::printReal(time / 1000, 3) + " s");
}

std::string asText(const run::ValueReport& value, run::Task task) {
    if (task == run::Task::Gradcheck)
        return concat(value.name, ": ", value.text, '\n');
    if (value.statistics.empty())
        return concat(value.name, ": ", value.type, " = ", value.text, '\n');
    return concat(value.name, ": ", value.type, ", ", value.statistics, '\n', value.text, '\n');
}

std::string asText(const run::Report& report, run::Task task) {
    std::string text = concat(report.launch, report.isInferred ? "  // inferred" : "", '\n');
    for (const run::PrintReport& printed : report.printed)
        text += printed.text;
    if (!text.ends_with('\n'))
        text += '\n';
    for (const run::ValueReport& value : report.values)
        text += asText(value, task);
    if (report.trace)
        text += cli::asText(*report.trace);
    return printable(text);
}

void addReport(Outcome& outcome, run::Report report) {
    outcome.add(report.diagnostics);
    if (!report.launch.empty())
        outcome.reports.push_back(std::move(report));
}

bool isText(const Options& options) { return options.format == Format::Text || options.format == Format::Github; }

} // namespace

int runLaunch(const Options& options) {
    Outcome outcome;
    run::Worker worker;
    addReport(outcome, runWithProgress(worker, options.job));
    for (const run::Report& report : outcome.reports) {
        outcome.summary = concat("ran ", timing(report));
        if (isText(options))
            print(asText(report, run::Task::Run));
    }
    return finish(std::move(outcome), options);
}

int gradcheck(const Options& options) {
    Outcome outcome;
    run::Worker worker;
    run::Job job = options.job;
    job.task = run::Task::Gradcheck;
    std::string problem;
    if (const SourcePointer file = workspace::readSource(job.path, problem);
        file && job.launch.empty() && job.backwardLaunch.empty()) {
        run::Job ofComment = job;
        ofComment.skipsUndifferentiable = true;
        for (const run::RunComment& comment : run::findRunComments(file)) {
            ofComment.commentLine = comment.launch.start().line;
            addReport(outcome, runWithProgress(worker, ofComment));
        }
    }
    if (outcome.reports.empty() && !hasErrors(outcome.diagnostics))
        addReport(outcome, runWithProgress(worker, job));
    for (const run::Report& report : outcome.reports) {
        outcome.summary =
            concat("checked the gradients of ", counted(outcome.reports.size(), "launch", "launches"), " on cpu");
        if (isText(options))
            print(asText(report, job.task));
    }
    return finish(std::move(outcome), options);
}

int test(const Options& options) {
    Outcome outcome;
    run::Worker worker;
    run::Job job = options.job;
    size_t launches = 0;
    size_t passed = 0;
    for (const InputFile& input : findInputs(options.paths, outcome.diagnostics)) {
        std::string problem;
        const SourcePointer file = workspace::readSource(job.path = input.path, problem);
        if (!file) {
            outcome.diagnostics.emplace_back(Code::UnreadableFile, SourceRange{},
                                             concat("cannot read '", input.path, "': ", problem));
            continue;
        }
        const std::vector<run::RunComment> comments = run::findRunComments(file);
        outcome.add(run::findStrayExpectations(file));
        for (const run::RunComment& comment : comments) {
            job.commentLine = comment.launch.start().line;
            run::Report report = runWithProgress(worker, job);
            const bool hasPassed = !hasErrors(report.diagnostics);
            ++launches;
            passed += hasPassed;
            if (isText(options)) {
                print(printableLine(concat(hasPassed ? "ok     " : "FAILED ", displayPath(input.path), ':',
                                           *job.commentLine + 1, ' ', comment.target(),
                                           report.device.empty() ? "" : ' ' + timing(report))) +
                      '\n');
                std::fflush(stdout);
            }
            addReport(outcome, std::move(report));
        }
    }
    outcome.summary = launches == 0 ? "found no @run line"
                                    : concat(passed, " of ", counted(launches, "launch", "launches"), " passed");
    return finish(std::move(outcome), options);
}

} // namespace slanglens::cli
