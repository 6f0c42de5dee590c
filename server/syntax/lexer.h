#pragma once

#include "syntax/token.h"

#include <vector>

namespace slanglens::syntax {

inline constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";

/// Cuts raw text into tokens. A directive is a Hash that starts a line, and the tokens up to the next that starts one.
class Lexer {
public:
    /// Starts at `offset`, and stops at the end of `text`.
    explicit Lexer(std::string_view text, uint32_t offset = 0, uint16_t file = 0);

    /// The next token that is not a comment.
    Token next();
    Token nextOrComment();

private:
    char peek() const { return position_ < text_.size() ? text_[position_] : '\0'; }
    char peekSecond() const;
    void advance();
    bool accept(char wanted);
    bool continuesWord(uint32_t position) const;
    uint32_t pastContinuations(uint32_t position) const;

    void skipSpace();
    TokenKind scan();
    TokenKind scanWord();
    TokenKind scanNumber(bool hasPoint);
    TokenKind scanQuoted(char quote);
    TokenKind scanRawString();
    TokenKind scanSlash();
    TokenKind scanPunctuation(char first);
    Name textOf(const Token& token) const;

    std::string_view text_;
    uint32_t position_;
    /// Just past the last character taken, before any line continuation that follows it.
    uint32_t takenEnd_ = 0;
    uint16_t file_;
    bool startsLine_ = true;
    bool followsSpace_ = false;
    bool isContinued_ = false;
};

/// Every token of `text`, comments too, without the End.
std::vector<Token> lexWithComments(std::string_view text);

/// Whether two tokens need a space between them to stay two.
bool wouldJoin(std::string_view left, std::string_view right);

/// Of the text of an Invalid token. It is enough to tell what is wrong.
std::string_view firstCharacter(std::string_view text);

/// What is wrong with the text of an Invalid token.
std::string explainInvalid(std::string_view text);

} // namespace slanglens::syntax
