#include "workspace/levels.h"

#include "base/text.h"

#include <algorithm>

namespace slanglens::workspace {
namespace {

bool ignores(std::string_view line, Code code) {
    const size_t start = line.find(ignoreComment);
    if (start == std::string_view::npos)
        return false;
    std::string words = concat(line.substr(start + ignoreComment.size()), ' ');
    std::ranges::replace(words, ',', ' ');
    return words.find(concat(' ', codeInfo(code).name, ' ')) != std::string::npos;
}

bool isIgnoredByComment(const Diagnostic& diagnostic) {
    const SourcePointer& file = diagnostic.range.file;
    if (!file)
        return false;
    const uint32_t line = diagnostic.range.start().line;
    const std::string_view above = line > 0 ? file->lineText(line - 1) : "";
    return ignores(file->lineText(line), diagnostic.code) ||
           (above.find_first_not_of(" \t") == above.find(ignoreComment) && ignores(above, diagnostic.code));
}

} // namespace

void applyLevels(Diagnostics& diagnostics, const Project& project) {
    Diagnostics kept;
    for (Diagnostic& diagnostic : diagnostics) {
        if (diagnostic.severity != Severity::Error) {
            const auto level = std::ranges::find(project.levels, diagnostic.code, &Project::Level::code);
            const auto severity = level == project.levels.end() ? diagnostic.severity : level->severity;
            if (!severity || isIgnoredByComment(diagnostic))
                continue;
            diagnostic.severity = *severity;
        }
        kept.push_back(std::move(diagnostic));
    }
    diagnostics = std::move(kept);
}

} // namespace slanglens::workspace
