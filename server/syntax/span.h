#pragma once

#include "base/source.h"

namespace slanglens::syntax {

/// A run of preprocessed tokens that is parsed on its own: a top-level declaration without its function bodies, or
/// one such body. It owns their syntax tree and knows where its text now lies.
struct Fragment;

/// Tokens `first` to `last`, inclusive, of one fragment. It stays right when an edit moves the fragment.
struct Span {
    const Fragment* fragment = nullptr;
    uint32_t first = 0;
    uint32_t last = 0;

    explicit operator bool() const { return fragment != nullptr; }
    bool operator==(const Span&) const = default;
};

/// Where the tokens are in the current text. A token of a macro's body counts as that macro's use, and a token of a
/// macro's argument as itself. An empty span gives an empty range.
SourceRange locate(Span span);

/// Where the span's first token is written, if that is in the body of a macro; else an empty range.
SourceRange locateInMacro(Span span);

/// The tokens as the user would write them, after preprocessing.
std::string spell(Span span);

/// Whether the span starts in a statement or heading that has a syntax error and lacked more than its `;`. The parser
/// guessed at that code's structure, so an error found in it may not be the user's.
bool isGuessed(Span span);

enum class WarningLevel : uint8_t { Default, Disabled, Error };

/// What `#pragma warning` makes of slangc's warning `number` at the span's start.
WarningLevel warningLevel(Span span, uint32_t number);

/// The text of the comment that ends on the line above the span, or else of the one that follows on its last line,
/// without the comment's marks. Give it a declaration's span.
std::string documentation(Span span);

} // namespace slanglens::syntax
