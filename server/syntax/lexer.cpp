#include "syntax/lexer.h"

#include "base/text.h"

#include <algorithm>
#include <array>

namespace slanglens::syntax {
namespace {

constexpr bool isLineBreak(char c) { return c == '\n' || c == '\r'; }

bool isWordPart(char c) {
    static constexpr auto table = [] {
        std::array<bool, 256> parts{};
        for (int i = 0; i < 256; ++i)
            parts[i] = i >= 0x80 || i == '_' || (i >= '0' && i <= '9') || ((i | 0x20) >= 'a' && (i | 0x20) <= 'z');
        return parts;
    }();
    return table[static_cast<unsigned char>(c)];
}

/// A character that text pasted from a page brings, and that looks like one of ASCII or like nothing.
struct Lookalike {
    uint32_t codePoint = 0;
    uint32_t size = 0;
};

Lookalike lookalikeAt(std::string_view text) {
    if (text.starts_with("\xC2\xA0"))
        return {0xA0, 2};
    if (text.size() < 3 || (text[0] & 0xF0) != 0xE0)
        return {};
    const auto point = static_cast<uint32_t>((text[0] & 0x0F) << 12 | (text[1] & 0x3F) << 6 | (text[2] & 0x3F));
    const bool isPunctuation = point >= 0x2000 && point <= 0x206F;
    return isPunctuation || point == 0x2212 || point == 0x3000 || point == 0xFEFF ? Lookalike{point, 3} : Lookalike{};
}

} // namespace

Lexer::Lexer(std::string_view text, uint32_t offset, uint16_t file) : text_(text), position_(offset), file_(file) {
    if (offset == 0 && text.starts_with(byteOrderMark))
        position_ = byteOrderMark.size();
    position_ = pastContinuations(position_);
}

uint32_t Lexer::pastContinuations(uint32_t position) const {
    while (position + 1 < text_.size() && text_[position] == '\\' && isLineBreak(text_[position + 1]))
        position += text_.substr(position + 1, 2) == "\r\n" ? 3 : 2;
    return position;
}

char Lexer::peekSecond() const {
    const uint32_t second = pastContinuations(position_ + 1);
    return second < text_.size() ? text_[second] : '\0';
}

inline void Lexer::advance() {
    takenEnd_ = ++position_;
    if (peek() == '\\') {
        position_ = pastContinuations(position_);
        isContinued_ = true;
    }
}

bool Lexer::accept(char wanted) {
    if (peek() != wanted)
        return false;
    advance();
    return true;
}

void Lexer::skipSpace() {
    for (;; advance()) {
        const char c = peek();
        if (c == ' ') {
            while (position_ + 1 < text_.size() && text_[position_ + 1] == ' ')
                ++position_;
        } else if (isLineBreak(c)) {
            startsLine_ = true;
        } else if (c != '\t' && c != '\f' && c != '\v') {
            return;
        }
        followsSpace_ = true;
    }
}

Token Lexer::next() {
    Token token = nextOrComment();
    while (token.is(TokenKind::Comment))
        token = nextOrComment();
    return token;
}

Token Lexer::nextOrComment() {
    skipSpace();
    Token token{.startsLine = startsLine_, .followsSpace = followsSpace_, .file = file_, .begin = position_};
    if (position_ >= text_.size()) {
        token.startsLine = true;
        token.end = token.begin;
        return token;
    }
    isContinued_ = false;
    token.kind = scan();
    token.end = takenEnd_;
    // A comment is a space, so what follows one may still start its line.
    followsSpace_ = token.is(TokenKind::Comment);
    startsLine_ = startsLine_ && followsSpace_;
    if (token.kind < TokenKind::Comment)
        token.text = textOf(token);
    return token;
}

Name Lexer::textOf(const Token& token) const {
    const std::string_view written = text_.substr(token.begin, token.end - token.begin);
    if (!isContinued_ || written.starts_with("R\""))
        return Name(written);
    std::string joined;
    for (uint32_t i = token.begin; i < token.end; i = pastContinuations(i + 1))
        joined += text_[i];
    return Name(joined);
}

TokenKind Lexer::scan() {
    const char first = peek();
    if (isDigit(first))
        return scanNumber(false);
    if (first == 'R' && text_.substr(position_).starts_with("R\""))
        return scanRawString();
    if (const uint32_t size = first & 0x80 ? lookalikeAt(text_.substr(position_)).size : 0) {
        position_ += size - 1;
        advance();
        return TokenKind::Invalid;
    }
    if (isWordPart(first))
        return scanWord();
    advance();
    switch (first) {
    case '"':
    case '\'': return scanQuoted(first);
    case '/': return scanSlash();
    case '.': return isDigit(peek()) ? scanNumber(true) : scanPunctuation(first);
    default: return scanPunctuation(first);
    }
}

inline bool Lexer::continuesWord(uint32_t position) const {
    return position < text_.size() && isWordPart(text_[position]) &&
           !(text_[position] & 0x80 && lookalikeAt(text_.substr(position)).size);
}

TokenKind Lexer::scanWord() {
    do {
        uint32_t last = position_;
        while (continuesWord(last + 1))
            ++last;
        position_ = last;
        advance();
    } while (continuesWord(position_));
    return TokenKind::Identifier;
}

// Takes more than a valid number holds, so that a bad suffix gets a message of its own.
TokenKind Lexer::scanNumber(bool hasPoint) {
    const bool isHex = !hasPoint && peek() == '0' && (peekSecond() | 0x20) == 'x';
    const char exponent = isHex ? 'p' : 'e';
    bool hasLetter = false;
    for (char previous = '\0';; advance()) {
        const char c = peek();
        if (c == '.') {
            const bool startsSwizzle = peekSecond() == 'x' || peekSecond() == 'r';
            if (hasPoint || startsSwizzle || (hasLetter && !isHex))
                return TokenKind::Number;
            hasPoint = true;
        } else if (c == '+' || c == '-') {
            if ((previous | 0x20) != exponent)
                return TokenKind::Number;
        } else if (!continuesWord(position_) && !(c == '#' && text_.substr(position_).starts_with("#INF"))) {
            return TokenKind::Number;
        }
        hasLetter = hasLetter || (!isDigit(c) && c != '_');
        previous = c;
    }
}

TokenKind Lexer::scanQuoted(char quote) {
    while (position_ < text_.size() && !isLineBreak(peek())) {
        if (accept(quote))
            return quote == '"' ? TokenKind::String : TokenKind::Character;
        if (!accept('\\') || position_ < text_.size())
            advance();
    }
    return TokenKind::Invalid;
}

TokenKind Lexer::scanRawString() {
    const size_t open = text_.find_first_of("()\" \t\r\n", position_ + 2);
    if (open == std::string_view::npos || text_[open] != '(')
        return scanWord();
    const std::string closing = concat(')', text_.substr(position_ + 2, open - position_ - 2), '"');
    const size_t close = text_.find(closing, open);
    const bool isClosed = close != std::string_view::npos;
    position_ = static_cast<uint32_t>(isClosed ? close + closing.size() : text_.size()) - 1;
    advance();
    return isClosed ? TokenKind::String : TokenKind::Invalid;
}

TokenKind Lexer::scanSlash() {
    if (accept('/')) {
        while (position_ < text_.size() && !isLineBreak(peek())) {
            uint32_t last = position_;
            while (last + 1 < text_.size() && !isLineBreak(text_[last + 1]) && text_[last + 1] != '\\')
                ++last;
            position_ = last;
            advance();
        }
        return TokenKind::Comment;
    }
    if (!accept('*'))
        return accept('=') ? TokenKind::SlashAssign : TokenKind::Slash;
    for (size_t star = 0; (star = text_.find('*', position_)) != std::string_view::npos;) {
        position_ = static_cast<uint32_t>(star);
        advance();
        if (accept('/'))
            return TokenKind::Comment;
    }
    takenEnd_ = position_ = static_cast<uint32_t>(text_.size());
    return TokenKind::Invalid;
}

TokenKind Lexer::scanPunctuation(char first) {
    using enum TokenKind;
    const auto orAssign = [this](TokenKind plain, TokenKind assign) { return accept('=') ? assign : plain; };
    switch (first) {
    case '(': return OpenParen;
    case ')': return CloseParen;
    case '[': return OpenBracket;
    case ']': return CloseBracket;
    case '{': return OpenBrace;
    case '}': return CloseBrace;
    case ';': return Semicolon;
    case ',': return Comma;
    case '?': return Question;
    case '~': return Tilde;
    case '$': return Dollar;
    case '@': return At;
    case '.': return peek() == '.' && peekSecond() == '.' && accept('.') && accept('.') ? Ellipsis : Dot;
    case ':': return accept(':') ? Scope : Colon;
    case '#': return accept('#') ? HashHash : Hash;
    case '+': return accept('+') ? Increment : orAssign(Plus, PlusAssign);
    case '-': return accept('-') ? Decrement : accept('>') ? Arrow : orAssign(Minus, MinusAssign);
    case '*': return orAssign(Star, StarAssign);
    case '%': return orAssign(Percent, PercentAssign);
    case '^': return orAssign(Caret, CaretAssign);
    case '!': return orAssign(Not, NotEqual);
    case '=': return accept('>') ? FatArrow : orAssign(Assign, Equal);
    case '&': return accept('&') ? And : orAssign(Ampersand, AmpersandAssign);
    case '|': return accept('|') ? Or : orAssign(Pipe, PipeAssign);
    case '<': return accept('<') ? orAssign(ShiftLeft, ShiftLeftAssign) : orAssign(Less, LessEqual);
    case '>': return accept('>') ? orAssign(ShiftRight, ShiftRightAssign) : orAssign(Greater, GreaterEqual);
    default: return Invalid;
    }
}

std::vector<Token> lexWithComments(std::string_view text) {
    std::vector<Token> tokens;
    Lexer lexer(text);
    for (Token token = lexer.nextOrComment(); !token.is(TokenKind::End); token = lexer.nextOrComment())
        tokens.push_back(token);
    return tokens;
}

bool wouldJoin(std::string_view left, std::string_view right) {
    return Lexer(concat(left, right)).nextOrComment().end != left.size();
}

std::string_view firstCharacter(std::string_view text) { return text.substr(0, std::max(lookalikeAt(text).size, 1U)); }

std::string explainInvalid(std::string_view text) {
    if (const uint32_t point = lookalikeAt(text).codePoint) {
        std::string digits;
        for (const int shift : {12, 8, 4, 0})
            digits += "0123456789ABCDEF"[point >> shift & 0xF];
        return concat("the character U+", digits, " is invisible, or only looks like one of Slang's; type it again");
    }
    switch (text.front()) {
    case '"':
    case 'R': return "this string has no closing quote";
    case '\'': return "this character has no closing quote";
    case '/': return "this comment has no closing '*/'";
    case '\\': return "a backslash may only end a line that another continues";
    default: break;
    }
    if (text.front() > ' ' && text.front() < '\x7F')
        return concat('\'', text.front(), "' cannot be used outside comments and strings");
    return concat("the control character with code ", int{text.front()}, " cannot be used outside comments");
}

} // namespace slanglens::syntax
