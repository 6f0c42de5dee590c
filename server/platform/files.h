#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace slanglens::platform {

/// The bytes of a regular file. On failure, `problem` says why.
std::optional<std::string> readFile(const std::filesystem::path& path, std::string& problem);

/// Writes the pieces so that the file is either as it was or complete. It keeps its mode, and a symbolic link stays
/// one. Returns why it failed, or nothing.
std::string replaceFile(const std::string& path, std::span<const std::string_view> pieces);

/// Whether the path fits a shell pattern, in which `*` also crosses folders.
bool matchesPattern(const std::string& pattern, const std::string& path);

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
