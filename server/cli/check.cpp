#include "base/text.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/paths.h"
#include "platform/threads.h"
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
    /// Both are display paths.
    std::vector<std::string> included;
    std::vector<std::string> trusted;
};

/// An import that is itself among the inputs is trusted to give its errors there.
CheckedFile checkFile(workspace::Workspace& workspace, const std::string& path, const Set<std::string>& inputs) {
    CheckedFile checked;
    checked.diagnostics = workspace.diagnostics(path, [&](const std::string& imported) {
        return inputs.contains(checked.trusted.emplace_back(displayPath(imported)));
    });
    if (const workspace::Root* root = workspace.open(path)) {
        Diagnostics ofComments = run::checkRunComments(root->unit().file());
        workspace::applyLevels(ofComments, root->project());
        checked.diagnostics.insert(checked.diagnostics.end(), ofComments.begin(), ofComments.end());
        for (const SourcePointer& file : root->unit().includedFiles())
            if (std::string included = displayPath(file->path()); included != displayPath(path))
                checked.included.push_back(std::move(included));
    }
    return checked;
}

std::vector<CheckedFile> checkAll(const std::vector<InputFile>& inputs, const workspace::Options& reading) {
    Set<std::string> paths;
    for (const InputFile& input : inputs)
        paths.insert(displayPath(input.path));
    std::vector<CheckedFile> checked(inputs.size());
    std::atomic<size_t> next = 0;
    const auto work = [&] {
        // The process ends sooner than this could be freed.
        workspace::Workspace& workspace = *new workspace::Workspace(reading);
        for (size_t i = 0; (i = next++) < inputs.size();) {
            checked[i] = checkFile(workspace, inputs[i].path, paths);
            if (next < inputs.size())
                workspace.close(inputs[i].path);
        }
    };
    if (const size_t threads = std::min<size_t>(inputs.size(), std::thread::hardware_concurrency()); threads > 1)
        platform::runOnLargeStacks(static_cast<unsigned>(threads), work);
    else
        work();
    return checked;
}

/// A file that another includes has been checked there, and need not stand alone.
std::vector<const CheckedFile*> standingAlone(const std::vector<InputFile>& inputs,
                                              const std::vector<CheckedFile>& checked) {
    Set<std::string> included;
    Set<std::string> trusted;
    for (const CheckedFile& file : checked) {
        included.insert(file.included.begin(), file.included.end());
        trusted.insert(file.trusted.begin(), file.trusted.end());
    }
    std::vector<const CheckedFile*> alone;
    Set<std::string> covered;
    // What is left for the second round is included only from a cycle of includes.
    for (const bool takesRest : {false, true})
        for (size_t i = 0; i < inputs.size(); ++i) {
            const std::string path = displayPath(inputs[i].path);
            if (takesRest ? covered.contains(path)
                          : !inputs[i].isNamed && included.contains(path) && !trusted.contains(path))
                continue;
            alone.push_back(&checked[i]);
            covered.insert(path);
            covered.insert(checked[i].included.begin(), checked[i].included.end());
        }
    return alone;
}

} // namespace

int check(const Options& options) {
    Outcome outcome;
    const std::vector<InputFile> inputs = findInputs(options.paths, outcome.diagnostics);
    const std::vector<CheckedFile> checked = checkAll(inputs, options.reading);
    for (const CheckedFile* file : standingAlone(inputs, checked))
        outcome.add(file->diagnostics);
    outcome.summary = concat("checked ", counted(inputs.size(), "file"));
    return finish(std::move(outcome), options);
}

} // namespace slanglens::cli
