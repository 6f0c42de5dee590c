#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace slanglens::ide {

/// How the names of Slang files, and of the headers written for them, end.
inline constexpr std::string_view sourceExtensions[] = {".slang", ".slangh", ".hlsli"};

struct FolderEntry {
    std::string name;
    bool isFolder = false;
};

/// Sorted, and without hidden entries. A folder that cannot be read is empty.
std::vector<FolderEntry> entriesOf(const std::string& folder);
std::vector<std::string> sourcesIn(const std::string& folder);
/// At any depth, but not inside installed packages or through links to folders.
std::vector<std::string> sourcesBelow(const std::vector<std::string>& folders);

} // namespace slanglens::ide
