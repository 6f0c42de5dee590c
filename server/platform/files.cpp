#include "platform/files.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include <fnmatch.h>

namespace slanglens::platform {

namespace fs = std::filesystem;

std::optional<std::string> readFile(const fs::path& path, std::string& problem) {
    std::error_code error;
    const uintmax_t size = fs::file_size(path, error);
    std::FILE* stream = error ? nullptr : std::fopen(path.c_str(), "rb");
    if (!stream) {
        problem = error ? error.message() : std::generic_category().message(errno);
        return std::nullopt;
    }
    std::string bytes(size, '\0');
    bytes.resize(std::fread(bytes.data(), 1, bytes.size(), stream));
    const bool isWhole = !std::ferror(stream);
    if (!isWhole)
        problem = std::generic_category().message(errno);
    std::fclose(stream);
    return isWhole ? std::optional(std::move(bytes)) : std::nullopt;
}

std::vector<fs::path> listFolder(const fs::path& folder) {
    std::vector<fs::path> entries;
    std::error_code error;
    for (fs::directory_iterator next(folder, error); !error && next != fs::directory_iterator(); next.increment(error))
        entries.push_back(next->path());
    std::ranges::sort(entries);
    return entries;
}

bool matchesPattern(const std::string& pattern, const std::string& path) {
    return fnmatch(pattern.c_str(), path.c_str(), 0) == 0;
}

std::string environmentVariable(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

std::vector<fs::path> programFolders() {
    const std::string list = environmentVariable("PATH") + ':';
    std::vector<fs::path> folders;
    for (size_t start = 0, end = 0; (end = list.find(':', start)) != std::string::npos; start = end + 1)
        if (list[start] == '/')
            folders.emplace_back(list.substr(start, end - start));
    return folders;
}

fs::path executablePath() {
    std::error_code ignored;
    return fs::read_symlink("/proc/self/exe", ignored);
}

fs::path cacheFolder() {
    if (const std::string chosen = environmentVariable("SLANGLENS_CACHE"); !chosen.empty())
        return chosen;
    if (const fs::path caches = environmentVariable("XDG_CACHE_HOME"); caches.is_absolute())
        return caches / "slanglens";
    const fs::path home = environmentVariable("HOME");
    return home.is_absolute() ? home / ".cache/slanglens" : fs::path();
}

} // namespace slanglens::platform
