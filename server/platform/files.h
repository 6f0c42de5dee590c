#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace slanglens::platform {

/// The bytes of a regular file. On failure, `problem` says why.
std::optional<std::string> readFile(const std::filesystem::path& path, std::string& problem);

/// The entries of a folder, sorted; none if it cannot be read.
std::vector<std::filesystem::path> listFolder(const std::filesystem::path& folder);

/// Empty if it is not set.
std::string environmentVariable(const char* name);

/// The absolute folders of PATH.
std::vector<std::filesystem::path> programFolders();

std::filesystem::path executablePath();

/// SLANGLENS_CACHE, or else "slanglens" in the user's cache folder. It may not exist yet. Empty if the user has no
/// home.
std::filesystem::path cacheFolder();

} // namespace slanglens::platform
