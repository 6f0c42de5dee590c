#pragma once

// Small questions about a file's text that need no parse.

#include "base/diagnostic.h"
#include "base/text.h"
#include "syntax/tree.h"

namespace slanglens::ide {

/// The run of name characters around the offset; it may be empty.
SourceRange wordAt(const SourcePointer& file, uint32_t offset);
/// The next place, from `from` on, where `word` stands alone and is no part of a longer name; or npos.
size_t findWord(std::string_view text, std::string_view word, size_t from = 0);
/// Whether the name holds the letters in order, in any case.
bool holdsInOrder(std::string_view name, std::string_view letters);
SourceRange wholeOf(const SourcePointer& file);
/// Whether the offset is in the range, or at its end.
bool touches(const SourceRange& range, const SourcePointer& file, uint32_t offset);
/// Whether the two share a byte, or one ends where the other begins.
bool touches(const SourceRange& one, const SourceRange& other);
/// Whether `range` begins in `part`. Of parts that follow each other, just one is that.
bool beginsIn(const SourceRange& range, const SourceRange& part);
/// "path:line"
std::string describePlace(const SourceRange& range);
/// The part of its line that comes before the range.
std::string_view textBefore(const SourceRange& range);
/// Before the line ending.
uint32_t lineEnd(const SourceFile& file, uint32_t line);
/// The first of the lines of attributes that lead up to `line`, or `line` itself.
uint32_t firstAttributeLine(const SourceFile& file, uint32_t line);
/// Inserts `text` as a line of its own above `line`, with that line's indentation and the file's line ending.
TextEdit insertLine(const SourcePointer& file, uint32_t line, std::string_view text);
/// The edits must not overlap. Those at one place are applied in order.
std::string applyEdits(const SourceFile& file, std::vector<TextEdit> edits);
/// The declaration's comment, without the lines that are addressed to slanglens. Empty for null.
std::string documentationOf(const syntax::Decl* decl);

} // namespace slanglens::ide
