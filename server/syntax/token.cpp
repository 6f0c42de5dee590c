#include "syntax/token.h"

#include "base/text.h"

namespace slanglens::syntax {

std::string_view spelling(TokenKind punctuation) {
    static constexpr std::string_view spellings[] = {
#define X(name, text) text,
        SLANGLENS_PUNCTUATION(X)
#undef X
    };
    if (punctuation < TokenKind::OpenParen)
        return {};
    return spellings[static_cast<size_t>(punctuation) - static_cast<size_t>(TokenKind::OpenParen)];
}

std::string spell(Tokens tokens) {
    std::string text;
    for (const Token& token : tokens)
        append(text, token.followsSpace && !text.empty() ? " " : "", spelling(token));
    return text;
}

std::string describe(const Token& token) {
    switch (token.kind) {
    case TokenKind::End: return "the end of the line";
    case TokenKind::String: return "a string";
    case TokenKind::Character: return "a character";
    default: return concat('\'', spelling(token), '\'');
    }
}

} // namespace slanglens::syntax
