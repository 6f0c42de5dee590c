#include "syntax/parse.h"

#include "syntax/limits.h"
#include "syntax/preprocessor.h"
#include "syntax/reuse.h"
#include "syntax/slots.h"

#include <algorithm>
#include <utility>

namespace slanglens::syntax {
namespace {

/// Adds `distance` to the tokens of the main file at `from` or later, where both count without the top's shift.
void moveTokens(std::span<Token> tokens, uint32_t shift, uint32_t from, uint32_t distance) {
    for (Token& token : tokens) {
        if (token.file == 0 && token.begin + shift >= from) {
            token.begin += distance;
            token.end += distance;
        }
    }
}

bool holds(const Fragment& top, const Body& body, uint32_t begin, uint32_t end) {
    const Place open = top.placeOf(body.open);
    const Place close = top.placeOf(body.close);
    return open.file == 0 && close.file == 0 && open.end <= begin && end <= close.begin;
}

/// Whether the tokens are one whole pair of braces, as written, and end at `end`.
bool isOneBlock(std::vector<Token>& tokens, uint32_t end) {
    return !tokens.empty() && matchBraces(tokens) && tokens.front().extent + 1 == tokens.size() &&
           !tokens.back().isExpanded && tokens.back().end == end;
}

bool isInventedBrace(const Token& token) {
    return token.isInvented && token.isAny(TokenKind::OpenBrace, TokenKind::CloseBrace);
}

std::vector<Tokens> splitDeclarations(Tokens tokens) {
    std::vector<Tokens> pieces;
    for (uint32_t begin = 0, count = static_cast<uint32_t>(tokens.size()); begin < count;) {
        const uint32_t end = endOfPiece(tokens, begin, count, Context::Declarations);
        pieces.push_back(tokens.subspan(begin, end - begin));
        begin = end;
    }
    return pieces;
}

Item makeItem(std::unique_ptr<Fragment> fragment, Tokens tokens) {
    Item item{std::move(fragment)};
    for (const Token& token : tokens) {
        item.isMended |= isInventedBrace(token);
        if (token.file == 0) {
            item.begin = std::min(item.begin, token.begin);
            item.end = std::max(item.end, token.end);
        }
    }
    return item;
}

/// Whether reading may start or stop with the item. Neither the splitter nor the mending of braces looks past the
/// start of a line and a brace.
bool isAnchor(const Item& item) {
    const Tokens tokens = item.fragment->tokens;
    const auto isWritten = [](const Token& token) { return token.file == 0 && !token.isExpanded; };
    return !item.isMended && tokens.front().startsLine && isWritten(tokens.front()) && isWritten(tokens.back()) &&
           std::ranges::find(tokens, TokenKind::OpenBrace, &Token::kind) != tokens.end();
}

/// The old items that new tokens may keep, by their headings.
class Spares {
public:
    explicit Spares(std::span<Item> old) : old_(old) {
        for (size_t i = old.size(); i-- > 0;)
            byHeading_[hashHeading(old[i].fragment->tokens)].push_back(i);
    }

    /// The position of one that differs from `piece` only in bodies, if there is any.
    std::optional<size_t> take(Tokens piece) {
        constexpr ptrdiff_t mostTried = 4;
        if (old_.empty())
            return std::nullopt;
        std::vector<size_t>& candidates = byHeading_[hashHeading(piece)];
        for (auto next = candidates.end(); next != candidates.begin() && candidates.end() - next < mostTried;)
            if (const size_t index = *--next; differsOnlyInBodies(*old_[index].fragment, piece)) {
                candidates.erase(next);
                return index;
            }
        return std::nullopt;
    }

private:
    std::span<Item> old_;
    /// The earliest comes last.
    Map<uint64_t, std::vector<size_t>> byHeading_;
};

} // namespace

/// Bytes [begin, oldEnd) of the main file, preprocessed before and after an edit.
struct Parse::Rereading {
    uint32_t begin;
    uint32_t oldEnd;
    Excerpt before;
    Excerpt after;
};

Parse::Parse(SourcePointer file, ParseOptions options) : options_(std::move(options)) { rebuild(std::move(file)); }

Change Parse::update(SourcePointer file) {
    const Splice splice = findSplice(record.files[0]->text(), file->text());
    if (mayReadPart(*file, splice))
        for (const auto edit : {&Parse::editBody, &Parse::editItems})
            if (std::optional<Change> change = (this->*edit)(file, splice))
                return std::move(*change);
    return rebuild(std::move(file));
}

Change Parse::rebuild(SourcePointer file) {
    const Record old = std::exchange(record, Record{.files = {std::move(file)}});
    std::vector<Token> tokens = preprocess(record, options_);
    includedFiles.assign(record.files.begin() + 1, record.files.end());
    pairBraces(tokens);
    const Change change = replaceItems(0, items.size(), splitDeclarations(tokens));
    const bool meansTheSame = old.languageVersion == record.languageVersion && old.lacksText() == record.lacksText() &&
                              std::ranges::equal(old.files, record.files, {}, &SourceFile::path, &SourceFile::path);
    return meansTheSame ? change : Change{.declarations = true};
}

bool Parse::mayReadPart(const SourceFile& file, Splice splice) const {
    size_t bytes = file.text().size();
    for (const Inclusion& inclusion : record.inclusions)
        bytes += record.files[inclusion.target]->text().size();
    const bool isNearLimit = bytes > size_t{limit::fileMebibytes} << 20 || record.problems.size() > limit::errors / 2;
    // A message about a directive may name a line.
    const bool countsLines = record.countsLines || record.has(Code::InvalidDirective);
    return !isNearLimit && !record.has(Code::SourceLimit) && repair_ != Repair::Other &&
           (!countsLines || record.files[0]->position(splice.oldEnd).line == file.position(splice.newEnd).line);
}

std::optional<Parse::Rereading> Parse::reread(const SourcePointer& file, Splice splice, uint32_t begin,
                                              uint32_t oldEnd) const {
    std::optional<Excerpt> before = preprocessExcerpt(record, record.files[0], {0, begin, oldEnd}, {});
    std::optional<Excerpt> after = preprocessExcerpt(record, file, {0, begin, oldEnd + splice.distance()}, splice);
    const auto isUntouched = [&](Place old, Place fresh) {
        const uint32_t distance = old.begin > splice.oldEnd ? splice.distance() : 0;
        return (old.end < splice.begin || old.begin > splice.oldEnd) && old.begin + distance == fresh.begin &&
               old.end + distance == fresh.end;
    };
    if (!before || !after || !std::ranges::equal(before->directives, after->directives, isUntouched))
        return std::nullopt;
    return Rereading{begin, oldEnd, std::move(*before), std::move(*after)};
}

void Parse::adopt(const SourcePointer& file, Splice splice, const Rereading& rereading) {
    const Excerpt& after = rereading.after;
    record.files[0] = file;
    record.problems.resize(record.problems.size() - std::exchange(braceProblems_, 0));
    std::erase_if(record.problems,
                  [&](const Problem& problem) { return std::ranges::count(rereading.before.problems, problem) != 0; });
    std::erase_if(record.inactive,
                  [&](const Place& place) { return rereading.begin < place.begin && place.begin <= rereading.oldEnd; });
    record.shift(splice);
    record.problems.insert(record.problems.end(), after.problems.begin(), after.problems.end());
    record.inactive.insert(std::ranges::upper_bound(record.inactive, rereading.begin, {}, &Place::begin),
                           after.inactive.begin(), after.inactive.end());
}

void Parse::pairBraces(std::vector<Token>& tokens) {
    const size_t problemsBefore = record.problems.size();
    repair_ = repairBraces(tokens, record);
    braceProblems_ = record.problems.size() - problemsBefore;
}

std::pair<Item*, Body*> Parse::findBody(uint32_t begin, uint32_t end) {
    for (Item& item : items)
        if (item.begin <= begin && end <= item.end)
            for (Body* body : item.fragment->bodies)
                if (holds(*item.fragment, *body, begin, end))
                    return {&item, body};
    return {};
}

std::optional<Change> Parse::editBody(const SourcePointer& file, Splice splice) {
    const auto [item, body] = findBody(splice.begin, splice.oldEnd);
    if (!body || repair_ != Repair::None || item->fragment->tokens[body->open].isExpanded)
        return std::nullopt;
    Fragment& top = *item->fragment;
    const Token open = top.tokens[body->open];
    const uint32_t oldEnd = top.placeOf(body->close).end;
    std::optional<Rereading> rereading = reread(file, splice, top.placeOf(body->open).begin, oldEnd);
    if (!rereading || !isOneBlock(rereading->before.tokens, oldEnd) ||
        !isOneBlock(rereading->after.tokens, oldEnd + splice.distance()))
        return std::nullopt;

    adopt(file, splice, *rereading);
    moveTokens(top.storage, top.shift, oldEnd, splice.distance());
    for (const Body* other : top.bodies)
        moveTokens(other->fragment->storage, top.shift, oldEnd, splice.distance());
    item->end += splice.distance();
    item->isSound = false;
    moveItems(item - items.data() + 1, splice);

    std::vector<Token>& tokens = rereading->after.tokens;
    tokens.front().startsLine = open.startsLine;
    tokens.front().followsSpace = open.followsSpace;
    moveTokens(tokens, 0, 0, 0 - top.shift);
    Change change;
    updateBody(top, *body, tokens, change);
    return change;
}

std::optional<Change> Parse::editItems(const SourcePointer& file, Splice splice) {
    // The items from one anchor to another, around the edit and around every brace that was put in.
    const auto isAtOrAfter = [&](const Item& item) { return item.isMended || item.end >= splice.begin; };
    const auto isAtOrBefore = [&](const Item& item) {
        return item.isMended || (item.begin != never && item.begin <= splice.oldEnd);
    };
    const auto pastLeft = std::make_reverse_iterator(std::ranges::find_if(items, isAtOrAfter));
    const auto left = std::find_if(pastLeft, items.rend(), isAnchor);
    const auto right =
        std::find_if(std::find_if(items.rbegin(), items.rend(), isAtOrBefore).base(), items.end(), isAnchor);
    const bool startsFile = left == items.rend();
    const bool endsFile = right == items.end();
    const size_t first = startsFile ? 0 : items.rend() - left - 1;
    const size_t end = endsFile ? items.size() : right - items.begin() + 1;
    const uint32_t oldEnd = endsFile ? static_cast<uint32_t>(record.files[0]->text().size()) : right->end;
    // An `#if` with no end is reported at the end of the file.
    if (endsFile && record.has(Code::InvalidDirective))
        return std::nullopt;
    std::optional<Rereading> rereading = reread(file, splice, startsFile ? 0 : left->begin, oldEnd);
    if (!rereading)
        return std::nullopt;

    // The record may change before it is known that this works, since a rebuild makes a new one.
    adopt(file, splice, *rereading);
    std::vector<Token>& tokens = rereading->after.tokens;
    if (!startsFile)
        tokens.front().followsSpace = left->fragment->tokens.front().followsSpace;
    pairBraces(tokens);
    const std::vector<Tokens> pieces = splitDeclarations(tokens);
    const auto isAnchorAgain = [&](Tokens piece) {
        return piece.front().begin == right->begin + splice.distance() && !piece.back().isExpanded &&
               piece.back().end == oldEnd + splice.distance() && std::ranges::none_of(piece, isInventedBrace) &&
               differsOnlyInBodies(*right->fragment, piece);
    };
    if (repair_ == Repair::Other || (!endsFile && (pieces.empty() || !isAnchorAgain(pieces.back()))))
        return std::nullopt;
    moveItems(end, splice);
    return replaceItems(first, end, pieces);
}

void Parse::moveItems(size_t first, Splice splice) {
    for (Item& item : std::span(items).subspan(first)) {
        if (item.begin == never)
            continue;
        item.begin += splice.distance();
        item.end += splice.distance();
        item.fragment->shift += splice.distance();
    }
}

Change Parse::replaceItems(size_t first, size_t end, std::span<const Tokens> pieces) {
    const std::span<Item> old = std::span(items).subspan(first, end - first);
    Spares spares(old);
    Change change{.declarations = pieces.size() != old.size()};
    std::vector<Item> fresh;
    fresh.reserve(pieces.size());
    for (const Tokens piece : pieces) {
        const std::optional<size_t> kept = spares.take(piece);
        change.declarations |= kept != fresh.size();
        if (kept)
            updateFragment(*old[*kept].fragment, piece, change);
        fresh.push_back(makeItem(kept ? std::move(old[*kept].fragment) : parseTopFragment(record, piece), piece));
    }
    if (!change.declarations) {
        std::ranges::move(fresh, old.begin());
        return change;
    }
    const auto start = items.begin() + static_cast<ptrdiff_t>(first);
    items.insert(items.erase(start, start + std::ssize(old)), std::move_iterator(fresh.begin()),
                 std::move_iterator(fresh.end()));
    declarations.clear();
    for (const Item& item : items)
        declarations.insert(declarations.end(), item.fragment->declarations.begin(), item.fragment->declarations.end());
    return {.declarations = true};
}

} // namespace slanglens::syntax
