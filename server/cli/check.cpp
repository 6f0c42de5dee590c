#include "base/text.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/paths.h"
#include "platform/platform.h"
#include "run/comments.h"
#include "workspace/levels.h"
#include "workspace/workspace.h"

#include <algorithm>
#include <atomic>
#include <thread>

namespace slanglens::cli {
namespace {

struct CheckedFile {
    Diagnostics diagnostics;
    std::vector<SourcePointer> included;
};

CheckedFile checkFile(workspace::Workspace& workspace, const std::string& path) {
    CheckedFile checked{workspace.diagnostics(path)};
    if (const workspace::Root* root = workspace.open(path)) {
        Diagnostics ofComments = run::checkRunComments(root->unit().file());
        workspace::applyLevels(ofComments, root->project());
        checked.diagnostics.insert(checked.diagnostics.end(), ofComments.begin(), ofComments.end());
        checked.included = root->unit().includedFiles();
    }
    return checked;
}

std::vector<CheckedFile> checkInParallel(const std::vector<InputFile>& inputs, const workspace::Options& reading) {
    std::vector<CheckedFile> checked(inputs.size());
    std::atomic<size_t> next = 0;
    const auto work = [&] {
        workspace::Workspace workspace(reading);
        for (size_t i = 0; (i = next++) < inputs.size(); workspace.close(inputs[i].path))
            checked[i] = checkFile(workspace, inputs[i].path);
    };
    const size_t threads = std::min<size_t>(inputs.size(), std::thread::hardware_concurrency());
    platform::runOnLargeStacks(static_cast<unsigned>(threads), work);
    return checked;
}

} // namespace

int check(const Options& options) {
    Outcome outcome;
    const std::vector<InputFile> inputs = findInputs(options.paths, outcome.diagnostics);
    // The process ends sooner than one file's workspace could be freed.
    const std::vector<CheckedFile> checked =
        inputs.size() == 1 ? std::vector{checkFile(*new workspace::Workspace(options.reading), inputs[0].path)}
                           : checkInParallel(inputs, options.reading);

    Set<std::string> included;
    for (size_t i = 0; i < inputs.size(); ++i)
        for (const SourcePointer& file : checked[i].included)
            if (displayPath(file->path()) != displayPath(inputs[i].path))
                included.insert(displayPath(file->path()));
    // A file that another includes has been checked there, and need not stand alone.
    for (size_t i = 0; i < inputs.size(); ++i)
        if (inputs[i].isNamed || !included.contains(displayPath(inputs[i].path)))
            outcome.add(checked[i].diagnostics);
    outcome.summary = concat("checked ", counted(inputs.size(), "file"));
    return finish(std::move(outcome), options);
}

} // namespace slanglens::cli
