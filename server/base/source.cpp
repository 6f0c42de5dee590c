#include "base/source.h"

#include <algorithm>

namespace slanglens {

const std::vector<uint32_t>& SourceFile::lineStarts() const {
    std::call_once(indexed_, [this] {
        lineStarts_.push_back(0);
        // Both searches are memchr. A lone CR ends a line too, as it does for editors.
        size_t feed = text_.find('\n');
        size_t carriage = text_.find('\r');
        while (std::min(feed, carriage) != std::string::npos) {
            const size_t start = (carriage < feed && carriage + 1 != feed ? carriage : feed) + 1;
            lineStarts_.push_back(static_cast<uint32_t>(start));
            if (feed < start)
                feed = text_.find('\n', start);
            if (carriage < start)
                carriage = text_.find('\r', start);
        }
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
