#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace slanglens {

/// Both count from 0; the column is in bytes.
struct LineColumn {
    uint32_t line = 0;
    uint32_t column = 0;
};

/// Bytes [begin, oldEnd) of a text were replaced by [begin, newEnd).
struct Splice {
    uint32_t begin = 0;
    uint32_t oldEnd = 0;
    uint32_t newEnd = 0;

    /// How far the text after it has moved, modulo 2^32.
    uint32_t distance() const { return newEnd - oldEnd; }
};

/// The smallest single splice that turns one text into the other.
Splice findSplice(std::string_view before, std::string_view after);

/// One version of a file's text, in UTF-8. An edit makes a new SourceFile.
class SourceFile {
public:
    SourceFile(std::string path, std::string text) : path_(std::move(path)), text_(std::move(text)) {}
    /// The next version of `earlier`. Only the text that differs is searched for lines.
    SourceFile(const SourceFile& earlier, std::string text);

    const std::string& path() const { return path_; }
    const std::string& text() const { return text_; }
    uint32_t lineCount() const { return static_cast<uint32_t>(lineStarts().size()); }
    /// The end of the text for a line past the last.
    uint32_t lineStart(uint32_t line) const;
    /// Without its line ending.
    std::string_view lineText(uint32_t line) const;
    LineColumn position(uint32_t offset) const;

private:
    const std::vector<uint32_t>& lineStarts() const;

    std::string path_;
    std::string text_;
    mutable std::once_flag indexed_;
    mutable std::vector<uint32_t> lineStarts_;
};

using SourcePointer = std::shared_ptr<const SourceFile>;

/// Bytes [begin, end) of a file. The file is null for what has no place in any.
struct SourceRange {
    SourcePointer file;
    uint32_t begin = 0;
    uint32_t end = 0;

    LineColumn start() const { return file->position(begin); }
    std::string_view text() const { return std::string_view(file->text()).substr(begin, end - begin); }
    bool operator==(const SourceRange&) const = default;
};

} // namespace slanglens
