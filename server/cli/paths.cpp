#include "cli/paths.h"

#include "base/map.h"
#include "base/text.h"
#include "platform/process.h"

#include <algorithm>
#include <filesystem>

namespace slanglens::cli {
namespace {

namespace fs = std::filesystem;

Set<std::string> ignoredByGit(const fs::path& folder) {
    // A repository's own settings could otherwise name a program for git to run.
    const std::string listing = platform::outputOf({"git", "-c", "core.fsmonitor=", "-C", folder.string(), "ls-files",
                                                    "-z", "--others", "--ignored", "--exclude-standard", "--directory"})
                                    .value_or("");
    Set<std::string> ignored;
    for (size_t start = 0, end = 0; (end = listing.find('\0', start)) != std::string::npos; start = end + 1)
        ignored.insert((folder / listing.substr(start, end - start - (listing[end - 1] == '/'))).string());
    return ignored;
}

void walk(const fs::path& folder, const Set<std::string>& ignored, std::vector<InputFile>& inputs,
          Diagnostics& diagnostics) {
    std::error_code error;
    std::vector<fs::directory_entry> entries;
    for (fs::directory_iterator next(folder, error), end; next != end; next.increment(error))
        entries.push_back(*next);
    if (error)
        diagnostics.emplace_back(Code::UnreadableFile, SourceRange{},
                                 concat("cannot read the folder '", folder.string(), "': ", error.message()));
    std::sort(entries.begin(), entries.end());
    for (const fs::directory_entry& entry : entries) {
        const fs::path& path = entry.path();
        if (path.filename().string().starts_with('.') || ignored.contains(path.string()))
            continue;
        if (!entry.is_directory(error)) {
            if (path.extension() == ".slang")
                inputs.push_back({path.string()});
        } else if (!entry.is_symlink(error)) {
            walk(path, ignored, inputs, diagnostics);
        }
    }
}

} // namespace

std::vector<InputFile> findInputs(const std::vector<std::string>& paths, Diagnostics& diagnostics) {
    std::vector<InputFile> inputs;
    for (const std::string& path : paths.empty() ? std::vector<std::string>{"."} : paths) {
        std::error_code error;
        if (fs::is_directory(path, error))
            walk(path, ignoredByGit(path), inputs, diagnostics);
        else
            inputs.push_back({path, true});
    }
    Map<std::string, size_t> positions;
    std::vector<InputFile> distinct;
    for (const InputFile& input : inputs)
        if (const auto [first, isNew] = positions.try_emplace(displayPath(input.path), distinct.size()); isNew)
            distinct.push_back(input);
        else
            distinct[first->second].isNamed |= input.isNamed;
    return distinct;
}

std::string displayPath(const std::string& path) {
    if (path.starts_with('<'))
        return path;
    std::error_code error;
    static const fs::path working = fs::current_path(error);
    const fs::path whole = (working / path).lexically_normal();
    const fs::path relative = whole.lexically_relative(working);
    return (relative.empty() || *relative.begin() == ".." ? whole : relative).generic_string();
}

} // namespace slanglens::cli
