#include "workspace/lookup.h"

#include "platform/files.h"
#include "workspace/files.h"

#include <algorithm>
#include <filesystem>

namespace slanglens::workspace {

namespace fs = std::filesystem;

std::vector<std::string> spellingsOf(const syntax::Decl& directive) {
    std::string name(directive.name.text());
    if (!directive.isQuoted)
        std::ranges::replace(name, '.', '/');
    if (!name.ends_with(".slang"))
        name += ".slang";
    std::string hyphenated = name;
    std::ranges::replace(hyphenated, '_', '-');
    return hyphenated == name ? std::vector{name} : std::vector{name, hyphenated};
}

std::vector<std::string> candidatePaths(const std::vector<std::string>& spellings, const std::string& fromPath,
                                        const std::vector<std::string>& searchPaths) {
    std::vector<std::string> paths;
    for (std::string spelling : spellings) {
        std::ranges::replace(spelling, '\\', '/');
        paths.push_back((fs::path(folderOf(fromPath)) / spelling).string());
        for (const std::string& folder : searchPaths)
            paths.push_back((fs::path(folder) / spelling).string());
    }
    return paths;
}

std::vector<std::string> foldersAbove(const std::string& path) {
    std::vector<std::string> folders{folderOf(path)};
    while (folderOf(folders.back()) != folders.back())
        folders.push_back(folderOf(folders.back()));
    return folders;
}

std::vector<std::string> slangpyFolders(const std::string& path) {
    std::vector<fs::path> environments;
    for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"})
        if (const std::string prefix = platform::environmentVariable(variable); !prefix.empty())
            environments.emplace_back(prefix);
    for (const std::string& folder : foldersAbove(path))
        for (const char* name : {".venv", "venv"})
            environments.push_back(fs::path(folder) / name);

    std::vector<std::string> folders;
    std::error_code absent;
    for (const fs::path& environment : environments)
        for (const fs::path& python : platform::listFolder(environment / "lib")) {
            const fs::path modules = python / "site-packages/slangpy/slang";
            if (python.filename().string().starts_with("python") && fs::is_directory(modules, absent))
                folders.push_back(modules.string());
        }
    return folders;
}

} // namespace slanglens::workspace
