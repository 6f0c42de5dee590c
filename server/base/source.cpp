#include "base/source.h"

#include <algorithm>
#include <cstring>

namespace slanglens {
namespace {

/// Appends the start of the line after each line ending in bytes [begin, end).
void findLineStarts(std::string_view text, size_t begin, size_t end, std::vector<uint32_t>& starts) {
    const std::string_view searched = text.substr(0, end);
    // Both searches are memchr. A lone CR ends a line too, as it does for editors.
    size_t feed = searched.find('\n', begin);
    size_t carriage = searched.find('\r', begin);
    for (size_t last = 0; (last = std::min(feed, carriage)) != std::string_view::npos;) {
        if (last == feed || !text.substr(last).starts_with("\r\n"))
            starts.push_back(static_cast<uint32_t>(last + 1));
        (last == feed ? feed : carriage) = searched.find(text[last], last + 1);
    }
}

} // namespace

Splice findSplice(std::string_view before, std::string_view after) {
    const size_t shorter = std::min(before.size(), after.size());
    size_t head = 0;
    size_t tail = 0;
    for (const size_t step : {4096, 64, 1})
        while (head + step <= shorter && std::memcmp(&before[head], &after[head], step) == 0)
            head += step;
    for (const size_t step : {4096, 64, 1})
        while (head + tail + step <= shorter &&
               std::memcmp(&before[before.size() - tail - step], &after[after.size() - tail - step], step) == 0)
            tail += step;
    return {static_cast<uint32_t>(head), static_cast<uint32_t>(before.size() - tail),
            static_cast<uint32_t>(after.size() - tail)};
}

SourceFile::SourceFile(const SourceFile& earlier, std::string text) : SourceFile(earlier.path_, std::move(text)) {
    std::call_once(indexed_, [&] {
        const Splice splice = findSplice(earlier.text_, text_);
        const std::vector<uint32_t>& old = earlier.lineStarts();
        // A CR just before the splice may have gained or lost its LF.
        const uint32_t begin = std::max(splice.begin, 1U) - 1;
        std::vector<uint32_t> added;
        findLineStarts(text_, begin, splice.newEnd, added);
        lineStarts_.reserve(old.size() + added.size());
        lineStarts_.assign(old.begin(), std::ranges::upper_bound(old, begin));
        lineStarts_.insert(lineStarts_.end(), added.begin(), added.end());
        const auto moved =
            lineStarts_.insert(lineStarts_.end(), std::ranges::upper_bound(old, splice.oldEnd), old.end());
        std::for_each(moved, lineStarts_.end(), [distance = splice.distance()](uint32_t& start) { start += distance; });
    });
}

const std::vector<uint32_t>& SourceFile::lineStarts() const {
    std::call_once(indexed_, [this] {
        lineStarts_.push_back(0);
        findLineStarts(text_, 0, text_.size(), lineStarts_);
    });
    return lineStarts_;
}

uint32_t SourceFile::lineStart(uint32_t line) const {
    return line < lineCount() ? lineStarts()[line] : static_cast<uint32_t>(text_.size());
}

std::string_view SourceFile::lineText(uint32_t line) const {
    std::string_view view = std::string_view(text_).substr(lineStart(line), lineStart(line + 1) - lineStart(line));
    while (view.ends_with('\n') || view.ends_with('\r'))
        view.remove_suffix(1);
    return view;
}

LineColumn SourceFile::position(uint32_t offset) const {
    const std::vector<uint32_t>& starts = lineStarts();
    const auto line = static_cast<uint32_t>(std::ranges::upper_bound(starts, offset) - starts.begin() - 1);
    return {line, offset - starts[line]};
}

} // namespace slanglens
