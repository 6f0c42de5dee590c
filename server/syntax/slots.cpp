#include "syntax/slots.h"

#include "base/text.h"
#include "syntax/tree.h"
#include "syntax/words.h"

#include <algorithm>

namespace slanglens::syntax {
namespace {

using enum TokenKind;

constexpr std::string_view anyComparison = "<=";
constexpr std::string_view anyPrefix = "!";
constexpr std::string_view anyModifier = "const";
/// Looking further ahead could take time quadratic in the size of a piece.
constexpr uint32_t longestScan = 64;

bool isKeyword(const Token& token) {
    const Word* word = token.is(Identifier) ? findWord(token.text) : nullptr;
    return word && word->role == WordRole::Keyword;
}

/// Finds where a statement or declaration ends. To take two as one does no harm.
class Splitter {
public:
    Splitter(Tokens tokens, uint32_t end, Context context) : tokens_(tokens.first(end)), context_(context) {}

    uint32_t run(uint32_t index) {
        for (; index < tokens_.size(); ++index) {
            const Token& token = tokens_[index];
            if (token.is(Identifier)) {
                noteWord(token.text);
                if (token.text == marker_ && at(index + 1).startsLine && at(index + 1).isAny(Identifier, OpenBracket))
                    return index + 1;
            } else if (token.is(OpenBrace)) {
                index += token.extent;
                if (!continuesAfterBraces(index + 1))
                    return index + 1;
            } else if (token.is(Semicolon) ? endsAtSemicolon(index) : token.is(Dot) && isLeftHanging(index)) {
                return index + 1;
            } else if (token.is(OpenParen)) {
                ++parens_;
            } else if (token.is(CloseParen) && --parens_ <= 0) {
                headerSemicolons_ = 0;
            }
        }
        return static_cast<uint32_t>(tokens_.size());
    }

private:
    Token at(uint32_t index) const { return index < tokens_.size() ? tokens_[index] : Token{}; }

    void noteWord(Name word) {
        if (word == for_) {
            headerSemicolons_ = 2;
            parens_ = 0;
        }
        openDos_ += word == do_;
        definesType_ = definesType_ || word == struct_ || word == enum_ || word == class_;
    }

    bool continuesStatement(const Token& next) {
        const bool closesDo = openDos_ > 0 && (next.text == NAME("while") || next.text == NAME("catch"));
        openDos_ -= closesDo;
        return closesDo || next.text == NAME("else") || next.text == NAME("catch");
    }

    bool endsAtSemicolon(uint32_t index) {
        if (headerSemicolons_ == 0)
            return !continuesStatement(at(index + 1)) && !(parens_ > 0 && closesOnLine(index + 1));
        --headerSemicolons_;
        return false;
    }

    /// Whether a `)` soon after closes a `(` from before `index`.
    bool closesOnLine(uint32_t index) const {
        int depth = 0;
        for (uint32_t i = index; i < index + longestScan && depth >= 0 && !at(i).startsLine && !at(i).is(OpenBrace);
             ++i)
            depth += at(i).is(OpenParen) - at(i).is(CloseParen);
        return depth < 0;
    }

    bool continuesAfterBraces(uint32_t index) {
        const Token next = at(index);
        if (next.is(Identifier))
            return continuesStatement(next) || (definesType_ && !isKeyword(next) &&
                                                at(index + 1).isAny(Semicolon, Comma, OpenBracket, Assign, Colon) &&
                                                !(next.startsLine && at(index + 1).is(OpenBracket)));
        if (next.is(Star))
            return !next.startsLine;
        return !next.isAny(End, OpenBracket, OpenBrace, OpenParen, Scope, Increment, Decrement, Dollar, Invalid);
    }

    /// `v.` at the end of a line, above the start of another statement.
    bool isLeftHanging(uint32_t dot) const {
        const Token next = at(dot + 1);
        return context_ == Context::Statements && next.startsLine && next.is(Identifier) &&
               (at(dot + 2).is(Identifier) || next.text == NAME("return") || next.text == NAME("break") ||
                next.text == NAME("continue"));
    }

    Tokens tokens_;
    Context context_;
    const Name for_ = NAME("for"), do_ = NAME("do"), struct_ = NAME("struct"), enum_ = NAME("enum"),
               class_ = NAME("class"), marker_ = NAME(completionMarker);
    int headerSemicolons_ = 0;
    int parens_ = 0;
    int openDos_ = 0;
    bool definesType_ = false;
};

/// Operators that parse alike share a stand-in.
std::string_view standInOf(TokenKind kind) {
    switch (kind) {
    case Number:
    case Character: return Slot::anyNumber;
    case String: return "\"\"";
    case Identifier:
    case Invalid: return Slot::anyName;
    case Plus: return "-";
    case Percent: return "/";
    case Tilde: return anyPrefix;
    case NotEqual: return "==";
    case Decrement: return "++";
    // These would start a directive or a mark.
    case Hash:
    case HashHash:
    case At: return "`";
    default: return kind > Assign ? "+=" : spelling(kind);
    }
}

/// How many of the tokens after the word `operator` belong to the name of an operator function.
uint32_t lengthOfOperator(Tokens after) {
    const auto kindAt = [&](size_t index) { return index < after.size() ? after[index].kind : End; };
    const bool isPair = (kindAt(0) == OpenParen && kindAt(1) == CloseParen) ||
                        (kindAt(0) == OpenBracket && kindAt(1) == CloseBracket) ||
                        (kindAt(0) == Question && kindAt(1) == Colon);
    const uint32_t length = isPair ? 2 : kindAt(0) >= Plus || kindAt(0) == Comma;
    const TokenKind next = kindAt(length);
    return next == OpenParen || next == Less || next == CloseParen ? length : 0;
}

/// Chooses the stand-ins that depend on a token's neighbours.
class Reader {
public:
    Reader(Tokens tokens, std::vector<Slot>& slots)
        : tokens_(tokens), slots_(slots), hasBothPackWords_(has(NAME("expand")) && has(NAME("each"))) {}

    void run() {
        for (size_t i = 0; i < slots_.size(); ++i)
            if (const Word* word = slots_[i].is(Identifier) ? findWord(slots_[i].name) : nullptr)
                readWord(i, *word);
        for (size_t i = 0; i < slots_.size(); ++i) {
            if (slots_[i].isAny(Less, Greater, GreaterEqual, ShiftRight))
                readAngle(i);
            else if (slots_[i].isAny(OpenParen, OpenBracket))
                open_.push_back(i);
            else if (slots_[i].isAny(CloseParen, CloseBracket, Semicolon))
                readCloser(i);
        }
        giveUpAngles();
    }

private:
    Slot at(size_t index) const { return index < slots_.size() ? slots_[index] : Slot{}; }

    bool has(Name name) const { return std::ranges::find(slots_, name, &Slot::name) != slots_.end(); }

    void readWord(size_t index, const Word& word) {

        if (!slots_[index].startsLine &&
            (at(index - 1).is(Dot) || (at(index - 1).is(Scope) && at(index - 2).isPlainName())))
            return;
        if (const std::string_view standIn = keywordStandIn(index, word); !standIn.empty())
            slots_[index].standIn = standIn;
    }

    std::string_view keywordStandIn(size_t index, const Word& word) const {
        const Slot next = at(index + 1);
        const bool isBeforeName = next.isAny(Identifier, Scope);
        const auto when = [](bool condition, std::string_view standIn) { return condition ? standIn : ""; };
        switch (word.role) {
        case WordRole::KeywordBeforeName: return when(isBeforeName, word.text);
        case WordRole::KeywordBeforeParen: return when(next.is(OpenParen), word.text);
        case WordRole::KeywordBeforeBrace: return when(next.is(OpenBrace), word.text);
        case WordRole::PackKeyword: return when(isBeforeName || (next.is(OpenParen) && hasBothPackWords_), word.text);
        case WordRole::Modifier: return when(isBeforeName || next.is(OpenBracket), anyModifier);
        case WordRole::NameModifier:
            return at(index - 3).name == NAME("for") && at(index - 4).is(Dollar) ? word.text
                                                                                 : when(isBeforeName, anyModifier);
        case WordRole::TypeModifier:
            return when(next.is(Identifier) && at(index + 2).isAny(Identifier, Less, Dot, Scope, Star), anyModifier);
        case WordRole::CallModifier:
            return next.is(OpenParen) ? "layout" : when(isBeforeName && word.text != "layout", anyModifier);
        default: return word.text;
        }
    }

    bool isAngleOpen() const { return !open_.empty() && slots_[open_.back()].is(Less); }

    void giveUpAngles() {
        for (; isAngleOpen(); open_.pop_back())
            slots_[open_.back()].standIn = anyComparison;
    }

    void readAngle(size_t index) {
        Slot& slot = slots_[index];
        if (slot.is(Less) && at(index - 1).is(Identifier))
            return open_.push_back(index);
        const bool closes = !slot.is(Less) && closeAngle(index, !slot.is(Greater));
        if (closes && slot.is(ShiftRight) && isAngleOpen()) {
            slots_[lastClosed_].doubt = Doubt::None;
            closeAngle(index, false);
        }
        if (!closes)
            slot.standIn = slot.is(ShiftRight) ? "<<" : anyComparison;
    }

    /// Whether the `>` at `close` may end generic arguments. The grammar prefers that reading where both parse.
    bool closeAngle(size_t close, bool isPartOfOperator) {
        if (!isAngleOpen())
            return false;
        const size_t open = open_.back();
        const Slot next = at(close + 1);
        if (!slots_[close].is(GreaterEqual) && next.isAny(Number, Character, Not, Tilde)) {
            giveUpAngles();
            return false;
        }
        open_.pop_back();
        const bool isSpaced = tokens_[slots_[open].token].followsSpace;
        const bool isLogical = holds(open, close, And) || holds(open, close, Or);
        if (isSpaced && isLogical) {
            slots_[open].standIn = anyComparison;
            return false;
        }
        lastClosed_ = open;
        const bool mayBeOperand = next.isAny(OpenParen, Minus, Plus, Star, Ampersand, Increment, Decrement, Scope);
        const bool readsAsComparison = isSpaced || isLogical || holds(open, close, Question) ||
                                       (holds(open, close, Comma) && (!open_.empty() || !slots_.back().is(Semicolon)));
        if ((isPartOfOperator || (mayBeOperand && readsAsComparison)) && !isBuiltinType(open - 1) &&
            !(isBuiltinType(open + 1) && !at(open + 2).isAny(OpenParen, Dot)))
            slots_[open].doubt = Doubt::Generic;
        return true;
    }

    bool isBuiltinType(size_t index) const { return isBuiltinTypeName(at(index).name.text()); }

    /// Outside any parentheses.
    bool holds(size_t open, size_t close, TokenKind kind) const {
        int depth = 0;
        for (size_t i = open + 1; i < close && i < open + longestScan; ++i) {
            depth += slots_[i].is(OpenParen) - slots_[i].is(CloseParen);
            if (depth == 0 && slots_[i].is(kind))
                return true;
        }
        return false;
    }

    void readCloser(size_t index) {
        giveUpAngles();
        if (slots_[index].is(Semicolon) || open_.empty())
            return;
        const size_t open = open_.back();
        open_.pop_back();
        if (slots_[index].is(CloseParen) && at(index + 1).isAny(Minus, Plus, Star, Ampersand, Increment, Decrement))
            readPossibleCast(open, index);
    }

    /// `(a) - b`
    void readPossibleCast(size_t open, size_t close) {
        const Slot before = at(open - 1);
        if ((before.is(Identifier) && before.standIn != "return" && before.standIn != "case") ||
            !slots_[open + 1].is(Identifier) || slots_[open + 1].isMissing ||
            !at(close + 2).isAny(Identifier, Number, OpenParen, Minus, Star))
            return;
        const std::string_view name = slots_[open + 1].name.text();
        const bool isOneName = close == open + 2;
        const bool isPath = isOneName || slots_[open + 2].isAny(Dot, Scope, Less);
        const bool looksLikeType = (name[0] >= 'A' && name[0] <= 'Z') || name.ends_with("_t") || name == "half";
        Slot& op = slots_[close + 1];
        if (slots_[open + 1].standIn == anyModifier || (isOneName && isBuiltinTypeName(name) && !before.is(Greater)))
            op.standIn = anyPrefix;
        else if (isPath && (looksLikeType || (isOneName && op.isAny(Minus, Plus)) ||
                            slots_[close - 1].isAny(Greater, ShiftRight)))
            op.doubt = Doubt::Cast;
    }

    Tokens tokens_;
    std::vector<Slot>& slots_;
    bool hasBothPackWords_;
    /// The slots of the `(`, `[` and `<` that are open.
    std::vector<size_t> open_;
    size_t lastClosed_ = 0;
};

} // namespace

uint32_t endOfPiece(Tokens tokens, uint32_t begin, uint32_t end, Context context) {
    if (context == Context::EnumCases || context == Context::Operands)
        return end;
    return Splitter(tokens, end, context).run(begin);
}

std::vector<Slot> makeSlots(Tokens tokens, uint32_t begin, uint32_t end) {
    constexpr uint32_t usualLength = 48;
    const Name operatorWord = NAME("operator");
    std::vector<Slot> slots;
    slots.reserve(std::min(end - begin, usualLength));
    for (uint32_t i = begin; i < end; i += tokens[i].is(OpenBrace) ? tokens[i].extent : 1) {
        const Token& token = tokens[i];
        // A string with no end is still an operand; a stray character is nothing.
        if (token.is(Invalid) && token.end - token.begin == token.text.text().size() && token.text != NAME("\""))
            continue;
        const bool isMissing = token.isInvented && token.isAny(Identifier, Invalid);
        slots.push_back({standInOf(token.kind), isMissing ? Name() : token.text, i, isMissing ? Identifier : token.kind,
                         Doubt::None, token.startsLine, isMissing});
        if (token.text != operatorWord)
            continue;
        for (uint32_t length = lengthOfOperator(tokens.first(end).subspan(i + 1)); length > 0; --length)
            slots.back().name = Name(concat(slots.back().name, spelling(tokens[++i])));
    }
    Reader(tokens, slots).run();
    return slots;
}

void takeOtherReading(Slot& slot) {
    slot.standIn = slot.doubt == Doubt::Generic ? anyComparison : anyPrefix;
    slot.doubt = Doubt::None;
}

} // namespace slanglens::syntax
