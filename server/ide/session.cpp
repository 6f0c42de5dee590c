#include "ide/session.h"

#include "base/text.h"
#include "ide/folders.h"

#include <algorithm>
#include <filesystem>

namespace slanglens::ide {

void Session::edit(const std::string& path, std::string text) {
    open_.insert(path);
    workspace.files().setBuffer(path, std::move(text));
}

void Session::close(const std::string& path) {
    open_.erase(path);
    seenThroughIncluder_.erase(path);
    workspace.files().closeBuffer(path);
    release(path);
    if (const auto includer = includers_.extract(path); includer && !includer->second.empty())
        release(includer->second);
    workspace.trim();
}

void Session::refresh() {
    workspace.files().refresh();
    listing_.reset();
    std::erase_if(includers_, [](const auto& entry) { return entry.second.empty(); });
}

SourcePointer Session::text(const std::string& path) {
    const workspace::File& file = workspace.files().get(path);
    if (!file.source)
        throw Refusal(concat("cannot read '", path, "': ", file.problem));
    return file.source;
}

View Session::view(const std::string& path) {
    SourcePointer file = text(path);
    return {*workspace.open(rootPathOf(path)), std::move(file)};
}

std::string Session::rootPathOf(const std::string& path) {
    return seenThroughIncluder_.contains(path) && includes(includers_[path], path) ? includers_[path] : path;
}

void Session::useIncluder(const std::string& path, bool isUsed) {
    if (isUsed)
        seenThroughIncluder_.insert(path);
    else
        seenThroughIncluder_.erase(path);
}

uint64_t Session::revisionOf(const std::string& path) {
    const auto known = includers_.find(path);
    const bool hasIncluder = known != includers_.end() && !known->second.empty();
    return workspace.revisionOf(path) + (hasIncluder ? workspace.revisionOf(known->second) : 0);
}

bool Session::includes(const std::string& includer, const std::string& path) {
    const workspace::Root* root = workspace.open(includer);
    return root && std::ranges::count(root->unit().includedFiles(), workspace.files().get(path).source) > 0;
}

std::string Session::includerOf(const std::string& path) {
    const auto [known, isNew] = includers_.emplace(path, "");
    const std::string last = known->second;
    if (!last.empty() && includes(last, path))
        return last;
    includers_[path].clear();
    useIncluder(path, false);
    std::vector<std::string> candidates = open_.values();
    // Most .slang files are modules, and opening one must not cost a walk of the whole workspace.
    if (isNew || !last.empty())
        std::ranges::move(path.ends_with(".slang") ? sourcesIn(workspace::folderOf(path)) : sourcePaths(),
                          std::back_inserter(candidates));

    // Climb from includer to includer: the outermost has all the context.
    std::vector<std::string> chain{path};
    for (bool hasClimbed = true; hasClimbed;) {
        const std::string name = std::filesystem::path(chain.back()).filename().string();
        const auto next = std::ranges::find_if(candidates, [&](const std::string& candidate) {
            const SourcePointer source = workspace.files().get(candidate).source;
            if (!source || std::ranges::count(chain, source->path()) || source->text().find(name) == std::string::npos)
                return false;
            const bool isIncluder = includes(candidate, path);
            release(candidate);
            return isIncluder;
        });
        hasClimbed = next != candidates.end();
        if (hasClimbed)
            chain.push_back(includers_[path] = *next);
    }
    return includers_[path];
}

std::vector<std::string> Session::sourcePaths() {
    if (!listing_)
        listing_ = sourcesBelow(folders);
    Set<std::string> paths = open_;
    Set<std::string> nearby;
    for (const std::string& path : open_)
        nearby.insert(workspace::folderOf(path));
    const auto add = [&](const std::vector<std::string>& found) {
        for (const std::string& path : found)
            paths.insert(workspace.files().get(path).path);
    };
    add(*listing_);
    for (const std::string& folder : nearby)
        add(sourcesIn(folder));
    return std::move(paths).extract();
}

void Session::forEachFileWith(std::string_view word, const std::function<void(const View&)>& visit) {
    for (const std::string& path : sourcePaths()) {
        const SourcePointer source = workspace.files().get(path).source;
        if (!source || source->text().find(word) == std::string::npos)
            continue;
        pause();
        visit(view(path));
        release(rootPathOf(path));
    }
    workspace.trim();
}

void Session::release(const std::string& path) {
    const auto needsIt = [&](const auto& entry) { return entry.second == path && open_.contains(entry.first); };
    if (!open_.contains(path) && std::ranges::none_of(includers_, needsIt))
        workspace.close(path);
}

} // namespace slanglens::ide
