#pragma once

#include "base/source.h"

namespace slanglens::cuda {

/// A line of Slang. The file is null for code that comes from none.
struct SourceLine {
    const SourceFile* file = nullptr;
    uint32_t number = 0;
    bool operator==(const SourceLine&) const = default;
};

/// Lays out statements, with a `#line` wherever the compiler's own count would name another line of Slang.
class Writer {
public:
    /// Where the statements that follow come from.
    void moveTo(SourceLine line);
    /// Shares a line with the one before, if both come from one line of Slang and they fit.
    void statement(std::string_view text);
    /// Writes "head {" and indents.
    void open(std::string_view head);
    /// Writes "}" and what follows it.
    void close(std::string_view tail = {});
    /// Writes "} else {".
    void otherwise();
    void pragma(std::string_view text);
    std::string take();

private:
    void startLine();
    void locate();

    std::string text_;
    uint32_t depth_ = 0;
    size_t lineStart_ = 0;
    bool mayJoin_ = false;
    SourceLine wanted_;
    /// What the compiler takes the last line written for.
    SourceLine current_;
};

} // namespace slanglens::cuda
