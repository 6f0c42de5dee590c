#pragma once

#include "base/name.h"

#include <cstdint>
#include <span>
#include <string>

namespace slanglens::syntax {

// clang-format off
#define SLANGLENS_PUNCTUATION(X) \
    X(OpenParen, "(") X(CloseParen, ")") X(OpenBracket, "[") X(CloseBracket, "]") X(OpenBrace, "{") X(CloseBrace, "}") \
    X(Semicolon, ";") X(Comma, ",") X(Dot, ".") X(Ellipsis, "...") X(Colon, ":") X(Scope, "::") X(Question, "?") \
    X(Arrow, "->") X(FatArrow, "=>") X(Hash, "#") X(HashHash, "##") X(Dollar, "$") X(At, "@") \
    X(Plus, "+") X(Minus, "-") X(Star, "*") X(Slash, "/") X(Percent, "%") X(ShiftLeft, "<<") X(ShiftRight, ">>") \
    X(Ampersand, "&") X(Pipe, "|") X(Caret, "^") X(Less, "<") X(LessEqual, "<=") X(Greater, ">") \
    X(GreaterEqual, ">=") X(Equal, "==") X(NotEqual, "!=") X(And, "&&") X(Or, "||") X(Not, "!") X(Tilde, "~") \
    X(Increment, "++") X(Decrement, "--") X(Assign, "=") X(PlusAssign, "+=") X(MinusAssign, "-=") \
    X(StarAssign, "*=") X(SlashAssign, "/=") X(PercentAssign, "%=") X(ShiftLeftAssign, "<<=") \
    X(ShiftRightAssign, ">>=") X(AmpersandAssign, "&=") X(PipeAssign, "|=") X(CaretAssign, "^=")

enum class TokenKind : uint8_t {
    End, Identifier, Number, String, Character, Comment,
    Invalid, ///< a stray byte, or a string, character or comment with no end
#define X(name, text) name,
    SLANGLENS_PUNCTUATION(X)
#undef X
};
// clang-format on

struct Token {
    TokenKind kind = TokenKind::End;
    bool startsLine : 1 = false;
    bool followsSpace : 1 = false;
    /// It came out of a macro, from its body or from an argument.
    bool isExpanded : 1 = false;
    /// A macro's name inside that macro's own expansion, which stays as it is from then on.
    bool isInert : 1 = false;
    /// Put in to mend an error that has been reported.
    bool isInvented : 1 = false;
    /// Counts among the files of a unit; 0 is the main file.
    uint16_t file = 0;
    /// Of an identifier or a literal.
    Name text;
    uint32_t begin = 0;
    uint32_t end = 0;
    union {
        /// For `{`, how many tokens later its `}` comes.
        uint32_t extent = 0;
        /// For another token, from a macro's body: 1 + its index in Record::spellings. Else 0.
        uint32_t origin;
    };

    bool is(TokenKind other) const { return kind == other; }
    template <class... Kinds>
    bool isAny(Kinds... kinds) const {
        return ((kind == kinds) || ...);
    }
};

using Tokens = std::span<const Token>;

std::string_view spelling(TokenKind punctuation);
inline std::string_view spelling(const Token& token) { return token.text ? token.text.text() : spelling(token.kind); }

/// The tokens on one line, with a space where there was white space.
std::string spell(Tokens tokens);

/// "'x'", or "the end of the line" for End.
std::string describe(const Token& token);

} // namespace slanglens::syntax
