#include "lsp/changes.h"

#include "ide/source_text.h"

#include <deque>

namespace slanglens::lsp {
namespace {

/// Edits of one text that are not yet applied.
class Batch {
public:
    Batch(const Codec& codec, SourcePointer file) : codec_(codec), file_(std::move(file)) {}

    /// False if the change does not lie clear of those so far.
    bool add(const Json& change) {
        const Json& range = lookup(change, {"range"});
        std::string text = change.at("text");
        if (edits_.empty())
            return addLast(range.is_null() ? ide::wholeOf(file_) : codec_.range(file_, range), std::move(text));
        if (range.is_null() || mayJoinLines_)
            return false;
        if (const SourceRange early = codec_.range(file_, range); early.end < edits_.front().range.begin) {
            edits_.push_front({early, std::move(text)});
            knowsEnd_ = false;
            return true;
        }
        const LineColumn start = readPosition(range.at("start"));
        const std::optional<uint32_t> begin = oldOffset(start);
        const std::optional<uint32_t> end = oldOffset(readPosition(range.at("end")));
        return begin && end && *begin <= *end && addLast({file_, *begin, *end}, std::move(text));
    }

    std::vector<TextEdit> edits() const { return {edits_.begin(), edits_.end()}; }

private:
    /// Of a position in the new text that lies after all the edits.
    std::optional<uint32_t> oldOffset(LineColumn position) const {
        if (!knowsEnd_ || std::pair(position.line, position.column) < std::pair(newEnd_.line, newEnd_.column))
            return std::nullopt;
        return codec_.offset(*file_, shifted(position, newEnd_, oldEnd_));
    }

    /// Where a position at or after `from` goes, when `from` goes to `to`.
    static LineColumn shifted(LineColumn position, LineColumn from, LineColumn to) {
        return {position.line - from.line + to.line,
                position.line == from.line ? position.column - from.column + to.column : position.column};
    }

    bool addLast(const SourceRange& range, std::string text) {
        const LineColumn start = shifted(codec_.place(file_, range.begin), oldEnd_, newEnd_);
        const auto inserted = std::make_shared<const SourceFile>("", text);
        newEnd_ = shifted(codec_.place(inserted, static_cast<uint32_t>(text.size())), {}, start);
        oldEnd_ = codec_.place(file_, range.end);
        mayJoinLines_ = text.ends_with('\r') || (range.begin > 0 && file_->text()[range.begin - 1] == '\r');
        edits_.push_back({range, std::move(text)});
        return true;
    }

    const Codec& codec_;
    SourcePointer file_;
    std::deque<TextEdit> edits_;
    /// Where the last edit ends, before and after the batch. An edit in front of the others moves the second.
    LineColumn oldEnd_;
    LineColumn newEnd_;
    bool knowsEnd_ = true;
    /// A lone CR may have met an LF, which makes one line ending of two.
    bool mayJoinLines_ = false;
};

} // namespace

void readChanges(const Codec& codec, SourcePointer file, const Json& changes,
                 const std::function<SourcePointer(const std::vector<TextEdit>&)>& apply) {
    for (size_t next = 0; next < changes.size();) {
        Batch batch(codec, file);
        while (next < changes.size() && batch.add(changes.at(next)))
            ++next;
        file = apply(batch.edits());
    }
}

} // namespace slanglens::lsp
