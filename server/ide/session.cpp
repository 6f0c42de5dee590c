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
    const std::string rootPath = rootPathOf(path);
    open_.erase(path);
    workspace.files().closeBuffer(path);
    release(rootPath);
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
    const auto known = includers_.find(path);
    return known != includers_.end() && !known->second.empty() && includes(known->second, path) ? known->second : path;
}

bool Session::includes(const std::string& includer, const std::string& path) {
    const workspace::Root* root = workspace.open(includer);
    return root && std::ranges::count(root->unit().includedFiles(), workspace.files().get(path).source) > 0;
}

bool Session::adoptIncluder(const std::string& path) {
    if (!includers_.emplace(path, "").second)
        return false;
    // Most .slang files are modules, and opening one must not cost a walk of the whole workspace.
    const std::string folder = workspace::folderOf(path);
    std::vector<std::string> candidates = path.ends_with(".slang") ? sourcesIn(folder) : sourcePaths();
    candidates.insert(candidates.begin(), open_.begin(), open_.end());

    // Climb from includer to includer: the outermost has all the context.
    std::vector<std::string> chain{path};
    for (bool hasClimbed = true; hasClimbed;) {
        const std::string name = std::filesystem::path(chain.back()).filename().string();
        const auto next = std::ranges::find_if(candidates, [&](const std::string& candidate) {
            const SourcePointer source = workspace.files().get(candidate).source;
            if (!source || source->text().find(name) == std::string::npos || std::ranges::count(chain, candidate))
                return false;
            const bool isIncluder = includes(candidate, path);
            release(candidate);
            return isIncluder;
        });
        hasClimbed = next != candidates.end();
        if (hasClimbed)
            chain.push_back(includers_[path] = *next);
    }
    return chain.size() > 1;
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
