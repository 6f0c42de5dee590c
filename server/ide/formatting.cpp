#include "ide/formatting.h"

#include "syntax/format.h"

#include <algorithm>

namespace slanglens::ide {

std::vector<TextEdit> formattingEdits(const SourceRange& range, uint32_t tabSize, bool usesTabs) {
    const std::string_view old = range.file->text();
    const std::string formatted = syntax::format(old, {tabSize, usesTabs});
    const auto gapAt = [](std::string_view text, size_t at) {
        return text.substr(at, text.find_first_not_of(" \t\r\n\f\v", at) - at);
    };
    // Only white space differs, so the other characters pair up one to one.
    std::vector<TextEdit> edits;
    for (size_t from = 0, to = 0; from <= old.size() && to <= formatted.size(); ++from, ++to) {
        const std::string_view oldGap = gapAt(old, from);
        const std::string_view newGap = gapAt(formatted, to);
        const auto end = static_cast<uint32_t>(from + oldGap.size());
        if (oldGap != newGap && range.begin <= end && end <= range.end)
            edits.push_back({{range.file, static_cast<uint32_t>(from), end}, std::string(newGap)});
        from = end;
        to += newGap.size();
    }
    return edits;
}

} // namespace slanglens::ide
