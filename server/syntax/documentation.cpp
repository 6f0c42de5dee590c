#include "base/text.h"
#include "syntax/span.h"

#include <algorithm>

namespace slanglens::syntax {
namespace {

std::string_view withoutMarks(std::string_view line) {
    if (line.ends_with("*/"))
        line = line.substr(0, line.find_last_not_of("* ", line.size() - 2) + 1);
    line.remove_prefix(std::min(line.find_first_not_of("/*!<"), line.size()));
    return line.substr(line.starts_with(' '));
}

/// The first line of the comment that fills the lines right above `line`; `line` if there is none.
uint32_t commentStart(const SourceFile& file, uint32_t line) {
    const auto above = [&](uint32_t below) { return below > 0 ? trimmed(file.lineText(below - 1)) : ""; };
    uint32_t first = line;
    if (above(line).ends_with("*/") && !above(line).starts_with("//")) {
        while (first > 0 && above(first).find("/*") == std::string_view::npos)
            --first;
        return above(first).starts_with("/*") ? first - 1 : line;
    }
    while (above(first).starts_with("//"))
        --first;
    return first;
}

} // namespace

std::string documentation(Span span) {
    const SourceRange range = locate(span);
    if (!range.file)
        return {};
    const SourceFile& file = *range.file;
    const LineColumn start = range.start();
    std::string text;
    if (trimmed(file.lineText(start.line).substr(0, start.column)).empty())
        for (uint32_t line = commentStart(file, start.line); line < start.line; ++line)
            append(text, text.empty() ? "" : "\n", withoutMarks(trimmed(file.lineText(line))));
    if (!text.empty())
        return text.substr(0, text.find_last_not_of('\n') + 1);
    const LineColumn end = file.position(range.end);
    std::string_view rest = file.lineText(end.line);
    rest.remove_prefix(std::min(rest.find_first_not_of(" \t,;", end.column), rest.size()));
    return std::string(rest.starts_with("//") ? withoutMarks(trimmed(rest)) : "");
}

} // namespace slanglens::syntax
