#include "ide/folders.h"

#include "base/text.h"

#include <algorithm>
#include <filesystem>

namespace slanglens::ide {
namespace {

namespace fs = std::filesystem;

void collect(const std::string& folder, bool descends, std::vector<std::string>& paths) {
    for (const FolderEntry& entry : entriesOf(folder)) {
        const std::string path = concat(folder, '/', entry.name);
        const auto endsName = [&](std::string_view extension) { return entry.name.ends_with(extension); };
        std::error_code ignored;
        if (!entry.isFolder && std::ranges::any_of(sourceExtensions, endsName))
            paths.push_back(path);
        else if (entry.isFolder && descends && entry.name != "node_modules" && entry.name != "site-packages" &&
                 !fs::is_symlink(path, ignored))
            collect(path, descends, paths);
    }
}

} // namespace

std::vector<FolderEntry> entriesOf(const std::string& folder) {
    std::vector<FolderEntry> entries;
    std::error_code error;
    // An entry knows its type from the listing, which saves a system call for each.
    for (fs::directory_iterator at(folder, error), end; at != end; at.increment(error))
        if (std::string name = at->path().filename().string(); !name.starts_with('.'))
            entries.push_back({std::move(name), at->is_directory(error)});
    std::ranges::sort(entries, {}, &FolderEntry::name);
    return entries;
}

std::vector<std::string> sourcesIn(const std::string& folder) {
    std::vector<std::string> paths;
    collect(folder, false, paths);
    return paths;
}

std::vector<std::string> sourcesBelow(const std::vector<std::string>& folders) {
    std::vector<std::string> paths;
    for (const std::string& folder : folders)
        collect(folder, true, paths);
    return paths;
}

} // namespace slanglens::ide
