#include "syntax/outline.h"

#include "base/text.h"
#include "syntax/braces.h"
#include "syntax/fragment.h"
#include "syntax/lexer.h"
#include "syntax/preprocessor.h"
#include "syntax/slots.h"

namespace slanglens::syntax {
namespace {

using enum TokenKind;

/// Holds trees until the process ends.
struct Keeper {
    std::mutex mutex;
    std::deque<Record> records;
    std::vector<std::unique_ptr<Fragment>> fragments;
};

Keeper& keeper() {
    static Keeper& kept = *new Keeper;
    return kept;
}

Record& keptRecord(const SourcePointer& file) {
    const std::lock_guard lock(keeper().mutex);
    for (Record& record : keeper().records)
        if (record.files[0] == file)
            return record;
    return keeper().records.emplace_back(Record{.files = {file}});
}

const Fragment& parseAndKeep(const Record& record, Tokens tokens) {
    std::unique_ptr<Fragment> fragment = parseTopFragment(record, tokens);
    const std::lock_guard lock(keeper().mutex);
    return *keeper().fragments.emplace_back(std::move(fragment));
}

/// Writes tokens that came out of macros, a statement or member to a line.
class ExpansionWriter {
public:
    explicit ExpansionWriter(std::string& out) : out_(out) {}

    void write(const Token& token, const Token* previous) {
        depth_ -= token.is(CloseBrace);
        if (previous && previous->isExpanded) {
            const bool breaks =
                parens_ == 0 && previous->isAny(Semicolon, OpenBrace, CloseBrace) && !token.is(Semicolon);
            if (breaks || token.startsLine)
                append(out_, '\n', std::string(4 * std::max(depth_, 0), ' '));
            else if (token.followsSpace || wouldJoin(spelling(*previous), spelling(token)))
                out_ += ' ';
        }
        out_ += spelling(token);
        count(token);
    }

    /// Of a token that is copied as it stands.
    void pass(const Token& token) {
        depth_ -= token.is(CloseBrace);
        count(token);
    }

private:
    void count(const Token& token) {
        depth_ += token.is(OpenBrace);
        parens_ += token.is(OpenParen) - token.is(CloseParen);
    }

    std::string& out_;
    int depth_ = 0;
    int parens_ = 0;
};

/// The white space and comments right before `wanted`, or before the macro that starts a line with it as an argument.
std::string_view triviaBefore(const Record& record, uint32_t from, const Token& wanted) {
    const std::string_view text = record.files[0]->text();
    std::string_view trivia;
    Lexer lexer(text.substr(0, wanted.end), from);
    for (Token token = lexer.next(); !token.is(End); token = lexer.next()) {
        const bool opensLine = token.startsLine && record.macros.find(token.text, token.begin);
        if (opensLine || !wanted.isExpanded || !wanted.startsLine)
            trivia = text.substr(from, token.begin - from);
        from = token.end;
    }
    return trivia;
}

} // namespace

std::string expandMacros(const SourcePointer& file, Diagnostics& diagnostics) {
    Record record{.files = {file}};
    const std::vector<Token> tokens = preprocess(record, {});
    collectProblems(record, diagnostics);
    std::string out;
    ExpansionWriter writer(out);
    const Token* previous = nullptr;
    uint32_t copied = 0;
    for (const Token& token : tokens) {
        // A macro's use comes before its arguments, so only its first token may lie past what has been copied.
        const bool startsUse = token.begin >= copied && (!previous || !previous->isExpanded || token.startsLine);
        if (!token.isExpanded || startsUse)
            out += triviaBefore(record, copied, token);
        if (token.isExpanded) {
            writer.write(token, startsUse ? nullptr : previous);
        } else {
            out += record.rangeOf(placeOf(token)).text();
            writer.pass(token);
        }
        copied = std::max(copied, token.end);
        previous = &token;
    }
    return out + '\n';
}

std::vector<OutlineEntry> outline(const SourcePointer& file, Diagnostics& diagnostics) {
    Record record{.files = {file}};
    std::vector<Token> tokens = preprocess(record, {});
    repairBraces(tokens, record);
    collectProblems(record, diagnostics);
    std::vector<OutlineEntry> entries;
    for (uint32_t begin = 0, count = static_cast<uint32_t>(tokens.size()); begin < count;) {
        const uint32_t end = endOfPiece(tokens, begin, count, Context::Declarations);
        const Fragment& fragment = parseAndKeep(keptRecord(file), Tokens(tokens).subspan(begin, end - begin));
        collectFindings(fragment, diagnostics);
        entries.push_back({tokens[begin].begin, tokens[end - 1].end, fragment.declarations});
        begin = end;
    }
    return entries;
}

List<Decl> parseRange(const SourcePointer& file, uint32_t begin, uint32_t end) {
    std::vector<Token> tokens;
    tokens.reserve((end - begin) / 4);
    Lexer lexer(std::string_view(file->text()).substr(0, end), begin);
    for (Token token = lexer.next(); !token.is(End); token = lexer.next())
        tokens.push_back(token);
    matchBraces(tokens);
    return parseAndKeep(keptRecord(file), tokens).declarations;
}

} // namespace slanglens::syntax
