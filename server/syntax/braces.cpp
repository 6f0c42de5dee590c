#include "syntax/braces.h"

#include "base/text.h"

#include <algorithm>

namespace slanglens::syntax {
namespace {

using enum TokenKind;

constexpr size_t none = SIZE_MAX;
constexpr int mostRepairs = 16;
constexpr uint32_t tabWidth = 4;

/// The first `}` that closes nothing, or else the last `{` that nothing closes.
size_t findUnmatched(std::span<Token> tokens) {
    std::vector<size_t> open;
    for (size_t i = 0; i < tokens.size(); ++i) {
        if (tokens[i].is(OpenBrace)) {
            open.push_back(i);
        } else if (tokens[i].is(CloseBrace)) {
            if (open.empty())
                return i;
            tokens[open.back()].extent = static_cast<uint32_t>(i - open.back());
            open.pop_back();
        }
    }
    return open.empty() ? none : open.back();
}

class Repairer {
public:
    Repairer(std::vector<Token>& tokens, Record& record) : tokens_(tokens), record_(record) {}

    Repair run() {
        Repair repair = Repair::None;
        for (int i = 0; i < mostRepairs; ++i) {
            const size_t unmatched = findUnmatched(tokens_);
            if (unmatched == none)
                return repair;
            const bool isUnclosed = tokens_[unmatched].is(OpenBrace);
            repair = std::max(repair, isUnclosed ? Repair::Closed : Repair::Other);
            if (isUnclosed)
                addClosing(unmatched);
            else
                addOpeningOrDrop(unmatched);
        }
        balanceBlindly();
        return Repair::Other;
    }

private:
    size_t lineStartOf(size_t index) const {
        while (index > 0 && !tokens_[index].startsLine)
            --index;
        return index;
    }

    /// Of the line that holds the token.
    uint32_t indentOf(size_t index) const {
        const Token& token = tokens_[index];
        const SourceFile& file = *record_.files[token.file];
        uint32_t width = 0;
        for (const char c : file.lineText(file.position(token.begin).line)) {
            if (c != ' ' && c != '\t')
                break;
            width += c == '\t' ? tabWidth - width % tabWidth : 1;
        }
        return width;
    }

    /// Of the line on which the statement or declaration that opens a brace starts, though its parentheses go on.
    uint32_t indentOfOwner(size_t open) const {
        size_t index = open;
        for (int depth = 0; index > 0 && (depth > 0 || !tokens_[index].startsLine);) {
            const Token& before = tokens_[index - 1];
            if (before.isAny(OpenBrace, CloseBrace))
                break;
            depth += before.is(CloseParen) - before.is(OpenParen);
            --index;
        }
        return indentOf(index);
    }

    bool isLabel(size_t index) const {
        const Name text = tokens_[index].text;
        return text == NAME("case") || text == NAME("default") ||
               (index + 1 < tokens_.size() && tokens_[index + 1].is(Colon));
    }

    struct Block {
        size_t open;
        uint32_t indent;
        bool isInitializer;
        /// Its lines are indented, so one that is not lies outside it.
        bool isIndented;
    };

    Block blockAt(size_t open, const Block* outer) const {
        const bool followsOperator =
            open > 0 && (tokens_[open - 1].isAny(Assign, OpenParen) || tokens_[open - 1].text == NAME("return"));
        const bool isNamespace = open > 1 && tokens_[open - 2].text == NAME("namespace");
        const uint32_t indent = indentOfOwner(open);
        const size_t first = open + 1;
        const bool isIndented = first < tokens_.size() && (!tokens_[first].startsLine || indentOf(first) > indent);
        // A block that has just been opened holds nothing yet, and code at the margin follows it.
        const bool isEmpty =
            !isNamespace && !isIndented && first < tokens_.size() && !isLabel(first) && (outer || !isLastOpening(open));
        return {open, indent, followsOperator || (outer && outer->isInitializer), isIndented || isEmpty};
    }

    bool isLastOpening(size_t open) const {
        return std::none_of(tokens_.begin() + static_cast<ptrdiff_t>(open) + 1, tokens_.end(),
                            [](const Token& token) { return token.is(OpenBrace); });
    }

    bool liesOutside(size_t index, const Block& block) const {
        const Token& token = tokens_[index];
        if (block.isInitializer && token.is(Semicolon))
            return true;
        if (!token.startsLine || token.file != tokens_[block.open].file)
            return false;
        if (token.is(CloseBrace))
            return indentOf(index) < block.indent;
        // What is left of `} else` is one column in.
        return block.isIndented && indentOf(index) + isLabel(index) <= block.indent + (token.text == NAME("else"));
    }

    void addClosing(size_t unmatched) {
        std::vector<Block> blocks{blockAt(unmatched, nullptr)};
        size_t index = unmatched + 1;
        for (; index < tokens_.size() && !liesOutside(index, blocks.back()); ++index) {
            if (tokens_[index].is(OpenBrace))
                blocks.push_back(blockAt(index, &blocks.back()));
            else if (tokens_[index].is(CloseBrace))
                blocks.pop_back();
        }
        const uint32_t line = record_.rangeOf(placeOf(tokens_[blocks.back().open])).start().line + 1;
        const auto end = static_cast<uint32_t>(record_.files[0]->text().size());
        const Place place = index < tokens_.size() ? endOf(index - 1) : Place{0, end, end};
        report(place, concat("expected '}' to close the '{' on line ", line));
        insert(index, CloseBrace);
    }

    /// A `}` with no `{` of its own takes the next one out, and so on up to `unmatched`.
    void addOpeningOrDrop(size_t unmatched) {
        std::vector<size_t> open;
        size_t lacking = none;
        size_t stray = unmatched;
        for (size_t i = 0; i < unmatched; ++i) {
            if (tokens_[i].is(OpenBrace)) {
                open.push_back(i);
            } else if (opensNamespaceWithoutBrace(i)) {
                lacking = i;
            } else if (tokens_[i].is(CloseBrace)) {
                const size_t partner = open.back();
                open.pop_back();
                if (partner >= lineStartOf(i) || opensList(partner))
                    continue;
                if (const size_t first = missingOpening(i); first != none && first > partner)
                    lacking = first;
                const bool isEarly = indentOf(i) > indentOfOwner(partner) && indentOf(i + 1) > indentOfOwner(partner);
                if (tokens_[i].startsLine && isEarly && (stray == unmatched || stray < partner))
                    stray = i;
            }
        }
        if (const size_t first = missingOpening(unmatched); first != none)
            lacking = first;
        if (lacking == none) {
            report(placeOf(tokens_[stray]), "this '}' has no '{' to close");
            tokens_.erase(tokens_.begin() + static_cast<ptrdiff_t>(stray));
            return;
        }
        report(endOf(lacking - 1), concat("expected '{' after ", describe(tokens_[lacking - 1])));
        insert(lacking, OpenBrace);
    }

    /// Of an initializer or an enum, where `=` may well come before the `}`.
    bool opensList(size_t open) const {
        for (size_t i = open; i > 0 && !tokens_[i - 1].isAny(Semicolon, OpenBrace, CloseBrace, CloseParen); --i)
            if (tokens_[i - 1].is(Assign) || tokens_[i - 1].text == NAME("enum"))
                return true;
        return false;
    }

    /// Where the layout says that the block of `close` starts, if that is after a heading with no `{`.
    size_t missingOpening(size_t close) const {
        if (const size_t first = firstOfInitializer(close); first != none)
            return first;
        const size_t first = tokens_[close].startsLine ? firstOfBlock(close) : firstOfLineBlock(close);
        const bool followsHeading =
            first > 0 && first < close && !tokens_[first - 1].isAny(Semicolon, OpenBrace, CloseBrace, Comma);
        return followsHeading ? first : none;
    }

    /// The first of the lines before `close` that are indented more than it, less those that continue a heading.
    size_t firstOfBlock(size_t close) const {
        const uint32_t indent = indentOf(close);
        size_t first = close;
        while (first > 0 && indentOf(lineStartOf(first - 1)) + isLabel(lineStartOf(first - 1)) > indent)
            first = lineStartOf(first - 1);
        int depth = 0;
        for (size_t i = first > 0 ? lineStartOf(first - 1) : 0; i < close; ++i) {
            if (i >= first && depth <= 0 && tokens_[i].startsLine)
                return i;
            depth += tokens_[i].is(OpenParen) - tokens_[i].is(CloseParen);
        }
        return first;
    }

    /// In `int f() return 1; }`, what follows the heading.
    size_t firstOfLineBlock(size_t close) const {
        for (size_t i = lineStartOf(close); i + 1 < close; ++i)
            if (tokens_[i].is(CloseParen) && tokens_[i + 1].is(Identifier))
                return i + 1;
        return close;
    }

    /// In `a = 1, 2 };`, what follows the `=`.
    size_t firstOfInitializer(size_t close) const {
        if (close + 1 == tokens_.size() || !tokens_[close + 1].is(Semicolon))
            return none;
        for (size_t i = close, depth = 0; i > 0 && !tokens_[i - 1].is(Semicolon); --i) {
            const Token& before = tokens_[i - 1];
            if (before.is(Assign) || before.text == NAME("return"))
                return i;
            if (before.is(OpenBrace) && depth == 0)
                break;
            depth += before.is(CloseBrace) - before.is(OpenBrace);
        }
        return none;
    }

    /// Since its members are often not indented, a namespace shows a missing `{` only by its heading.
    bool opensNamespaceWithoutBrace(size_t index) const {
        return index >= 2 && tokens_[index - 2].text == NAME("namespace") && tokens_[index - 2].startsLine &&
               tokens_[index].isAny(Identifier, OpenBracket);
    }

    void balanceBlindly() {
        size_t depth = 0;
        std::erase_if(tokens_, [&](const Token& token) {
            if (token.is(CloseBrace) && depth == 0)
                return true;
            depth += token.is(OpenBrace) - token.is(CloseBrace);
            return false;
        });
        for (; depth > 0; --depth)
            insert(tokens_.size(), CloseBrace);
        matchBraces(tokens_);
    }

    Place endOf(size_t index) const { return {tokens_[index].file, tokens_[index].end, tokens_[index].end}; }

    void report(Place place, std::string message) {
        // Text that was cut short, or swallowed by a string with no end, has had its error.
        const bool isRepeat = std::ranges::any_of(record_.problems, [&](const Problem& earlier) {
            return earlier.place.file == place.file && earlier.place.end == place.end;
        });
        if (!isRepeat && !record_.has(Code::SourceLimit) && !record_.has(Code::InvalidMacroUse) &&
            !record_.has(Code::InvalidLiteral) && !record_.has(Code::IncludeNotFound))
            record_.problems.push_back({Code::SyntaxError, place, std::move(message)});
    }

    void insert(size_t index, TokenKind kind) {
        const Place place = endOf(index - 1);
        const Token brace{.kind = kind, .isInvented = true, .file = place.file, .begin = place.begin, .end = place.end};
        tokens_.insert(tokens_.begin() + static_cast<ptrdiff_t>(index), brace);
    }

    std::vector<Token>& tokens_;
    Record& record_;
};

} // namespace

bool matchBraces(std::span<Token> tokens) { return findUnmatched(tokens) == none; }

Repair repairBraces(std::vector<Token>& tokens, Record& record) { return Repairer(tokens, record).run(); }

} // namespace slanglens::syntax
