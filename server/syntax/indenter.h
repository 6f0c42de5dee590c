#pragma once

#include "syntax/token.h"

#include <vector>

namespace slanglens::syntax {

/// Levels of indentation, and then spaces that line a continued line up with an open bracket.
struct Indent {
    uint32_t levels = 0;
    uint32_t spaces = 0;
};

/// Follows the structure of code token by token, to tell the formatter how to indent each line.
class Indenter {
public:
    /// How a token was written.
    struct Written {
        /// The indent of its line, and for a bracket the next token's column, not counting that indent's levels.
        Indent line;
        uint32_t nextColumn = 0;
        /// The next token starts a line, and does so no further right than this token's line starts.
        bool endsLine = false;
        bool isNextFlush = false;
    };

    /// For a line that starts with `rest[0]`, or with a comment above it.
    Indent indentFor(Tokens rest, bool isComment) const;
    /// Takes `rest[0]`.
    void take(Tokens rest, const Written& written);

private:
    struct Scope {
        TokenKind opener = TokenKind::OpenBrace;
        Indent inside;
        Indent closer;
        /// Of enum cases or of an initializer.
        bool isList = false;
        /// The parentheses of an `if` or a loop.
        bool isHeading = false;
        /// How many levels less than its statements a `case` gets.
        uint32_t labelOutdent = 0;

        // Of the current statement in braces:
        /// Levels added by the `if`s and loops that it is the body of.
        uint32_t nesting = 0;
        /// The nesting of each `if` that an `else` could still belong to.
        std::vector<uint32_t> ifs;
        Name firstWord;
        bool hasBegun = false;
        bool hasValue = false;
        bool isEnum = false;
    };

    void open(Tokens rest, const Written& written);
    void close(Tokens rest, const Written& written);
    void continueStatement(Tokens rest, const Written& written);
    void endStatement(Tokens rest);
    void endHeading(Tokens rest);
    void startOver();

    std::vector<Scope> scopes_{1};
    Token previous_;
};

} // namespace slanglens::syntax
