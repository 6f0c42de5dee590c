#pragma once

// For text that is indexed once, at build time, and parsed piece by piece later.

#include "base/diagnostic.h"
#include "syntax/tree.h"

namespace slanglens::syntax {

/// The file's text with its macros expanded and without its directives. Other text, comments too, stays as it is.
/// Each declaration that a macro yields starts a line.
std::string expandMacros(const SourcePointer& file, Diagnostics& diagnostics);

/// Bytes [begin, end) of a file, and the top-level declarations in them: one, except as in `int a, b;`.
struct OutlineEntry {
    uint32_t begin = 0;
    uint32_t end = 0;
    List<Decl> declarations;
};

/// Splits text that has no directives, and reports its syntax errors. The trees live as long as the process.
std::vector<OutlineEntry> outline(const SourcePointer& file, Diagnostics& diagnostics);

/// Parses the range of one entry. The trees live as long as the process, and any thread may read them.
List<Decl> parseRange(const SourcePointer& file, uint32_t begin, uint32_t end);

} // namespace slanglens::syntax
