#include "workspace/workspace.h"

#include "base/text.h"
#include "workspace/lookup.h"

#include <algorithm>

namespace slanglens::workspace {
namespace {

SourceRange startOf(const File& unreadable) { return {std::make_shared<SourceFile>(unreadable.path, "")}; }

Project readProject(const File& file) {
    if (file.source)
        return parseProject(file.source);
    return {.mistakes = {Diagnostic(Code::BadProjectFile, startOf(file), file.whyUnreadable())}};
}

} // namespace

void Workspace::setOptions(Options options) {
    if (options == options_)
        return;
    options_ = std::move(options);
    roots_.clear();
    trim();
}

Root* Workspace::open(const std::string& path) {
    applyChanges();
    File& file = files_.get(path);
    if (!file.source)
        return nullptr;
    if (!roots_.contains(&file)) {
        Set<const File*> probes;
        std::shared_ptr<const Project> project = findProject(file, probes);
        auto root = std::make_unique<Root>(units_, file, options_, std::move(project), std::move(probes));
        root->declarationsRevision_ = ++lastRevision_;
        roots_[&file] = {std::move(root), lastRevision_};
    }
    return roots_[&file].root.get();
}

bool Workspace::readsAlike(const Root& root, const File& imported) {
    Set<const File*> probes;
    return root.hasPlainLinks_ && findProject(imported, probes) == root.project_ &&
           root.project_->optionsFor(imported.path) == root.project_->optionsFor(root.main_->file->path);
}

Diagnostics Workspace::diagnostics(const std::string& path,
                                   const std::function<bool(const std::string&)>& isCheckedToo) {
    if (Root* root = open(path))
        return root->diagnostics([&](const sema::Module& module) {
            const std::string& imported = module.units.front()->file()->path();
            return isCheckedToo && readsAlike(*root, files_.get(imported)) && isCheckedToo(imported);
        });
    const File& file = files_.get(path);
    return {Diagnostic(Code::UnreadableFile, startOf(file), concat("cannot read '", path, "': ", file.problem))};
}

uint64_t Workspace::revisionOf(const std::string& path) { return open(path) ? roots_[&files_.get(path)].revision : 0; }

void Workspace::close(const std::string& path) { roots_.erase(&files_.get(path)); }

void Workspace::trim() {
    for (const ParsedFile* parsed : units_.all())
        if (std::ranges::none_of(roots_, [&](const auto& open) { return open.second.root->parses_.contains(parsed); }))
            units_.erase(*parsed);
}

void Workspace::applyChanges() {
    for (const File* file : files_.takeChanged()) {
        projects_.erase(file);
        // A root follows an edit of a file that it has parsed. Any other change may alter what a name resolves to.
        closeRootsIf([&](const Root& root) {
            const auto isOfFile = [&](const ParsedFile* parsed) { return parsed->file == file; };
            return root.probes_.contains(file) && std::ranges::none_of(root.parses_, isOfFile);
        });
        for (ParsedFile* parsed : units_.all()) {
            if (!parsed->file->source) {
                closeUsersOf(*parsed);
                units_.erase(*parsed);
            } else if (parsed->probes.contains(file)) {
                parsed->probes.clear();
                follow(*parsed, parsed->unit->updateIncludes(parsed->file->source));
            } else if (parsed->file == file && parsed->unit->file() != file->source) {
                follow(*parsed, parsed->unit->update(file->source));
            }
        }
    }
}

void Workspace::follow(const ParsedFile& parsed, const syntax::Change& change) {
    if (change.declarations)
        return closeUsersOf(parsed);
    for (auto& [file, open] : roots_) {
        if (!open.root->parses_.contains(&parsed))
            continue;
        for (const syntax::Body* body : change.bodies)
            sema::forgetBody(open.root->program(), *body);
        open.revision = ++lastRevision_;
    }
    closeRootsIf([](const Root& root) { return sema::isWasteful(*root.program_); });
}

void Workspace::closeRootsIf(const std::function<bool(const Root&)>& isStale) {
    std::vector<std::unique_ptr<Root>> stale;
    for (auto& [file, open] : roots_)
        if (isStale(*open.root))
            stale.push_back(std::move(open.root));
    if (stale.empty())
        return;
    std::erase_if(roots_, [](const auto& open) { return !open.second.root; });
    // Freeing a large program takes longer than the next answer does.
    disposal_ = std::async([stale = std::move(stale)]() mutable { stale.clear(); });
}

void Workspace::closeUsersOf(const ParsedFile& parsed) {
    closeRootsIf([&](const Root& root) { return root.parses_.contains(&parsed); });
}

std::shared_ptr<const Project> Workspace::findProject(const File& file, Set<const File*>& probes) {
    std::vector<std::string> paths = foldersAbove(file.path);
    for (std::string& path : paths)
        append(path, path.ends_with('/') ? "" : "/", projectFileName);
    const File* found = units_.firstPresent(paths, probes);
    std::shared_ptr<const Project>& project = projects_[found];
    if (!project)
        project = std::make_shared<Project>(found ? readProject(*found) : Project{});
    return project;
}

} // namespace slanglens::workspace
