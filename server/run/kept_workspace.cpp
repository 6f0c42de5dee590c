#include "run/kept_workspace.h"

#include <algorithm>

namespace slanglens::run {
namespace {

bool readsAlike(const Job& a, const Job& b) {
    const auto isSame = [](const syntax::MacroDefinition& first, const syntax::MacroDefinition& second) {
        return first.name == second.name && first.value == second.value;
    };
    return a.path == b.path && a.searchPaths == b.searchPaths && std::ranges::equal(a.macros, b.macros, isSame);
}

} // namespace

std::shared_ptr<workspace::Workspace> KeptWorkspace::prepare(const Job& job) {
    if (!workspace_ || !readsAlike(job, previous_)) {
        workspace_ = std::make_shared<workspace::Workspace>(workspace::Options{job.macros, job.searchPaths});
        previous_.unsaved.clear();
        revision_ = 0;
    }
    workspace::FileStore& files = workspace_->files();
    for (const SourcePointer& buffer : previous_.unsaved)
        if (std::ranges::find(job.unsaved, buffer->path(), &SourceFile::path) == job.unsaved.end())
            files.closeBuffer(buffer->path());
    for (const SourcePointer& buffer : job.unsaved)
        if (std::ranges::find(previous_.unsaved, buffer) == previous_.unsaved.end())
            files.setBuffer(buffer->path(), buffer->text());
    files.refresh();
    previous_ = job;
    return workspace_;
}

const Diagnostics& KeptWorkspace::diagnostics() {
    const uint64_t revision = workspace_->revisionOf(previous_.path);
    if (revision == 0 || revision != revision_)
        diagnostics_ = workspace_->diagnostics(previous_.path);
    revision_ = revision;
    return diagnostics_;
}

const std::vector<RunComment>& KeptWorkspace::commentsOf(const SourcePointer& file) {
    if (file != scanned_) {
        comments_ = findRunComments(file);
        scanned_ = file;
    }
    return comments_;
}

} // namespace slanglens::run
