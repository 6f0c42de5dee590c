#include "ide/session.h"

#include "base/text.h"
#include "ide/folders.h"
#include "ide/source_text.h"

#include <algorithm>
#include <filesystem>

namespace slanglens::ide {

constexpr size_t none = std::string_view::npos;

std::vector<const syntax::Decl*> View::declarationsIn(uint32_t begin, uint32_t end) const {
    if (!isIncluded())
        return root.unit().declarationsIn(begin, end);
    // An `#include` may stand inside a declaration.
    return {root.unit().declarations().begin(), root.unit().declarations().end()};
}

uint32_t View::lexingStart(uint32_t offset) const {
    if (const syntax::Body* body = bodyAt(offset))
        return syntax::locate(syntax::statementsOf(*body).span).begin;
    constexpr uint32_t reach = 4096;
    if (offset > reach)
        for (const syntax::Decl* decl : declarationsIn(offset - reach, offset))
            if (const SourceRange range = syntax::locate(decl->span); range.file == file && range.begin <= offset)
                return range.begin;
    return 0;
}

LaunchIndex& View::launches() const {
    launchIndex.follow(file);
    return launchIndex;
}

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
    neighbours_.clear();
    std::erase_if(includers_, [](const auto& entry) { return entry.second.empty(); });
}

SourcePointer Session::text(const std::string& path) {
    const workspace::File& file = workspace.files().get(path);
    if (!file.source)
        throw Refusal(file.whyUnreadable());
    return file.source;
}

View Session::view(const std::string& path) {
    SourcePointer file = text(path);
    return {*workspace.open(rootPathOf(path)), std::move(file), launchIndexes_[path]};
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
        for (const workspace::File* file : path.ends_with(".slang") ? filesIn(workspace::folderOf(path)) : sources())
            candidates.push_back(file->path);

    // Climb from includer to includer: the outermost has all the context.
    std::vector<std::string> chain{path};
    for (bool hasClimbed = true; hasClimbed;) {
        const std::string name = std::filesystem::path(chain.back()).filename().string();
        const auto next = std::ranges::find_if(candidates, [&](const std::string& candidate) {
            const SourcePointer source = workspace.files().get(candidate).source;
            if (!source || std::ranges::count(chain, source->path()) || findWord(source->text(), name) == none)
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

void Session::forEachPart(const SourceRange& range, const std::function<void(const View&, const SourceRange&)>& visit) {
    constexpr uint32_t partBytes = 8192;
    SourceRange part{range.file, range.begin, range.begin};
    do {
        pause(range.end - range.begin);
        const View now = view(range.file->path());
        if (now.file != range.file)
            throw Refusal("the file has changed");
        part.begin = part.end;
        part.end = now.isIncluded() ? range.end : std::min(range.end, part.begin + partBytes);
        for (const syntax::Decl* decl : now.declarationsIn(part.end, part.end))
            if (const SourceRange cut = syntax::locate(decl->span); cut.file == range.file)
                part.end = std::clamp(cut.end, part.end, range.end);
        visit(now, part);
    } while (part.end < range.end);
}

void Session::checkBodies(const std::string& path) {
    const size_t bytes = text(path)->text().size();
    while (bytes > longWorkBytes && !view(path).root.checkBodies(isPauseDue))
        pause(bytes);
}

std::vector<const workspace::File*> Session::filesAt(const std::vector<std::string>& paths) {
    std::vector<const workspace::File*> files;
    for (const std::string& path : paths)
        files.push_back(&workspace.files().get(path));
    return files;
}

const std::vector<const workspace::File*>& Session::filesIn(const std::string& folder) {
    if (!neighbours_.contains(folder))
        neighbours_[folder] = filesAt(sourcesIn(folder));
    return neighbours_[folder];
}

std::vector<const workspace::File*> Session::sources() {
    if (!listing_)
        listing_ = filesAt(sourcesBelow(folders));
    Set<const workspace::File*> all;
    const auto add = [&](const std::vector<const workspace::File*>& files) { all.insert(files.begin(), files.end()); };
    add(filesAt(open_.values()));
    add(*listing_);
    Set<std::string> nearby;
    for (const std::string& path : open_)
        if (const std::string folder = workspace::folderOf(path); nearby.insert(folder).second)
            add(filesIn(folder));
    return std::move(all).extract();
}

void Session::forEachSourceWith(std::string_view word, const std::function<void(const SourcePointer&)>& visit) {
    std::vector<const workspace::File*> files = sources();
    std::erase_if(files, [&](const workspace::File* file) {
        return !file->source || (!word.empty() && findWord(file->source->text(), word) == none);
    });
    size_t bytes = 0;
    for (const workspace::File* file : files)
        bytes += file->source->text().size();
    for (const workspace::File* file : files) {
        pause(bytes);
        visit(text(file->path));
    }
}

void Session::forEachFileWith(std::string_view word, const std::function<void(const View&)>& visit) {
    forEachSourceWith(word, [&](const SourcePointer& file) {
        visit(view(file->path()));
        release(rootPathOf(file->path()));
    });
    workspace.trim();
}

void Session::release(const std::string& path) {
    const auto needsIt = [&](const auto& entry) { return entry.second == path && open_.contains(entry.first); };
    if (open_.contains(path) || std::ranges::any_of(includers_, needsIt))
        return;
    workspace.close(path);
    launchIndexes_.erase(path);
}

} // namespace slanglens::ide
