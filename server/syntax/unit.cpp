#include "syntax/unit.h"

#include "base/text.h"
#include "syntax/braces.h"
#include "syntax/fragment.h"
#include "syntax/preprocessor.h"
#include "syntax/slots.h"

#include <algorithm>
#include <cstring>

namespace slanglens::syntax {
namespace {

/// A top-level declaration, and the bytes of the main file that it spans.
struct Item {
    std::unique_ptr<Fragment> fragment;
    uint32_t begin = never;
    uint32_t end = 0;
};

/// Bytes [begin, oldEnd) were replaced by [begin, newEnd).
struct Edit {
    uint32_t begin = 0;
    uint32_t oldEnd = 0;
    uint32_t newEnd = 0;

    uint32_t distance() const { return newEnd - oldEnd; }
};

Edit findEdit(std::string_view before, std::string_view after) {
    const size_t shorter = std::min(before.size(), after.size());
    size_t head = 0;
    size_t tail = 0;
    for (const size_t step : {4096, 64, 1})
        while (head + step <= shorter && std::memcmp(&before[head], &after[head], step) == 0)
            head += step;
    for (const size_t step : {4096, 64, 1})
        while (head + tail + step <= shorter &&
               std::memcmp(&before[before.size() - tail - step], &after[after.size() - tail - step], step) == 0)
            tail += step;
    return {static_cast<uint32_t>(head), static_cast<uint32_t>(before.size() - tail),
            static_cast<uint32_t>(after.size() - tail)};
}

/// Whether the parser cannot tell the two apart.
bool readsTheSame(const Token& a, const Token& b) {
    return a.kind == b.kind && a.text == b.text && a.startsLine == b.startsLine && a.followsSpace == b.followsSpace &&
           a.isInvented == b.isInvented && (!a.is(TokenKind::Invalid) || a.end - a.begin == b.end - b.begin);
}

/// Of the tokens outside braces, which no edit of a body changes.
uint64_t hashHeading(Tokens tokens) {
    uint64_t hash = 0;
    for (size_t i = 0; i < tokens.size(); i += tokens[i].is(TokenKind::OpenBrace) ? tokens[i].extent : 1)
        hash = hash * 1'000'003 + tokens[i].text.id() + static_cast<uint8_t>(tokens[i].kind);
    return hash;
}

/// Pairs the runs of `top` outside its bodies, and then its bodies, with their counterparts in `tokens`.
/// False as soon as `visitRun` is.
template <class VisitRun, class VisitBody>
bool align(Fragment& top, Tokens tokens, VisitRun visitRun, VisitBody visitBody) {
    size_t own = 0;
    for (Body* body : top.bodies) {
        const size_t length = body->open - own;
        if (length >= tokens.size() || !tokens[length].is(TokenKind::OpenBrace) ||
            !visitRun(top.tokens.subspan(own, length), tokens.first(length)))
            return false;
        const Tokens inside = tokens.subspan(length, tokens[length].extent + 1);
        visitBody(*body, inside);
        tokens = tokens.subspan(length + inside.size());
        own = body->close + 1;
    }
    return visitRun(top.tokens.subspan(own), tokens);
}

bool differsOnlyInBodies(Fragment& top, Tokens tokens) {
    return align(
        top, tokens, [](Tokens own, Tokens fresh) { return std::ranges::equal(own, fresh, readsTheSame); },
        [](const Body&, Tokens) {});
}

/// Gives a token the place of `fresh`. An extent stays, since it counts within the old tokens.
void moveTo(Token& token, Token fresh) {
    if (token.is(TokenKind::OpenBrace))
        fresh.extent = token.extent;
    token = fresh;
}

void updateBody(Fragment& top, Body& body, Tokens tokens, Change& change) {
    if (std::ranges::equal(body.fragment->tokens, tokens, readsTheSame)) {
        std::ranges::copy(tokens, body.fragment->tokens.begin());
    } else {
        body.fragment = makeBodyFragment(top);
        body.fragment->own({tokens.begin(), tokens.end()});
        change.bodies.push_back(&body);
    }
    moveTo(top.tokens[body.open], tokens.front());
    moveTo(top.tokens[body.close], tokens.back());
}

void updateItem(Fragment& top, Tokens tokens, Change& change) {
    top.shift = 0;
    const auto moveRun = [](std::span<Token> own, Tokens fresh) {
        for (size_t i = 0; i < own.size(); ++i)
            moveTo(own[i], fresh[i]);
        return true;
    };
    align(top, tokens, moveRun, [&](Body& body, Tokens inside) { updateBody(top, body, inside, change); });
}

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

/// Finds the token at an offset. A name that ends there beats punctuation that starts there.
struct TokenSearch {
    uint32_t offset = 0;
    Span best;
    int bestRank = 0;

    void consider(const Fragment& fragment, size_t begin, size_t end) {
        for (auto i = static_cast<uint32_t>(begin); i < end; ++i) {
            const Place place = fragment.placeOf(i);
            if (place.file != 0 || offset < place.begin || offset > place.end || place.begin == place.end)
                continue;
            const int rank = 1 + (offset < place.end) + 2 * fragment.tokens[i].is(TokenKind::Identifier);
            if (rank > bestRank) {
                best = {&fragment, i, i};
                bestRank = rank;
            }
        }
    }
};

MacroInfo describeMacro(const Record& record, const Macro& macro) {
    std::string text = concat("#define ", macro.name);
    if (macro.takesArguments) {
        const auto show = [](Name name) { return name == NAME("__VA_ARGS__") ? "" : name.text(); };
        append(text, '(', join(macro.parameters, ", ", show), macro.isVariadic ? "...)" : ")");
    }
    if (!macro.body.empty())
        append(text, ' ', spell(macro.body));
    return {macro.name, macro.isPredefined ? SourceRange{} : record.rangeOf(macro.place), std::move(text)};
}

} // namespace

struct Unit::State {
    ParseOptions options;
    Record record;
    std::vector<SourcePointer> includedFiles;
    std::vector<Item> items;
    std::vector<const Decl*> declarations;
    /// No brace had to be added or dropped.
    bool isBalanced = true;

    /// Preprocesses the whole file, and parses the declarations that are new.
    Change rebuild(SourcePointer file) {
        const int oldVersion = record.languageVersion;
        record = Record{.files = {std::move(file)}};
        std::vector<Token> tokens = preprocess(record, options);
        includedFiles.assign(record.files.begin() + 1, record.files.end());
        isBalanced = matchBraces(tokens);
        if (!isBalanced)
            repairBraces(tokens, record);

        std::vector<Item> old = std::exchange(items, {});
        Map<uint64_t, std::vector<size_t>> unused;
        for (size_t i = old.size(); i-- > 0;)
            unused[hashHeading(old[i].fragment->tokens)].push_back(i);
        Change change;
        for (uint32_t begin = 0, count = static_cast<uint32_t>(tokens.size()); begin < count;) {
            const uint32_t end = endOfPiece(tokens, begin, count, Context::Declarations);
            const Tokens piece = Tokens(tokens).subspan(begin, end - begin);
            std::unique_ptr<Fragment> kept =
                old.empty() ? nullptr : reuse(old, unused[hashHeading(piece)], piece, change);
            change.declarations |= !kept;
            addItem(kept ? std::move(kept) : parseTopFragment(record, piece), piece);
            begin = end;
        }
        change.declarations |= items.size() != old.size() || oldVersion != record.languageVersion;
        declarations.clear();
        for (const Item& item : items)
            declarations.insert(declarations.end(), item.fragment->declarations.begin(),
                                item.fragment->declarations.end());
        if (change.declarations)
            change.bodies.clear();
        return change;
    }

    /// `candidates` index `old`, the earliest last.
    std::unique_ptr<Fragment> reuse(std::vector<Item>& old, std::vector<size_t>& candidates, Tokens piece,
                                    Change& change) const {
        constexpr size_t mostTried = 4;
        for (size_t tried = 1; tried <= std::min(mostTried, candidates.size()); ++tried) {
            const auto candidate = candidates.end() - static_cast<ptrdiff_t>(tried);
            const size_t index = *candidate;
            if (!differsOnlyInBodies(*old[index].fragment, piece))
                continue;
            candidates.erase(candidate);
            updateItem(*old[index].fragment, piece, change);
            change.declarations |= index != items.size();
            return std::move(old[index].fragment);
        }
        return nullptr;
    }

    void addItem(std::unique_ptr<Fragment> fragment, Tokens tokens) {
        Item& item = items.emplace_back(std::move(fragment));
        for (const Token& token : tokens) {
            if (token.file == 0) {
                item.begin = std::min(item.begin, token.begin);
                item.end = std::max(item.end, token.end);
            }
        }
    }

    std::pair<Fragment*, Body*> findBody(uint32_t begin, uint32_t end) const {
        for (const Item& item : items)
            if (item.begin <= begin && end <= item.end)
                for (Body* body : item.fragment->bodies)
                    if (holds(*item.fragment, *body, begin, end))
                        return {item.fragment.get(), body};
        return {};
    }

    /// Handles an edit that lies inside one body and cannot affect anything outside it.
    std::optional<Change> editBody(const SourcePointer& file, Edit edit) {
        const auto [top, body] = findBody(edit.begin, edit.oldEnd);
        if (!body || !isBalanced || top->tokens[body->open].isExpanded || movesCountedLines(*file, edit))
            return std::nullopt;
        const Token open = top->tokens[body->open];
        const uint32_t begin = top->placeOf(body->open).begin;
        const uint32_t oldEnd = top->placeOf(body->close).end;
        std::optional<Excerpt> before = preprocessExcerpt(record, record.files[0], begin, oldEnd);
        std::optional<Excerpt> after = preprocessExcerpt(record, file, begin, oldEnd + edit.distance());
        if (!before || !after || !isOneBlock(before->tokens, oldEnd) ||
            !isOneBlock(after->tokens, oldEnd + edit.distance()))
            return std::nullopt;

        record.files[0] = file;
        std::erase_if(record.inactive, [&](const Place& place) { return begin < place.begin && place.begin < oldEnd; });
        record.shift(oldEnd, edit.distance());
        record.inactive.insert(std::ranges::lower_bound(record.inactive, begin + 1, {}, &Place::begin),
                               after->inactive.begin(), after->inactive.end());
        moveItems(*top, oldEnd, edit.distance());

        std::vector<Token>& tokens = after->tokens;
        tokens.front().startsLine = open.startsLine;
        tokens.front().followsSpace = open.followsSpace;
        moveTokens(tokens, 0, 0, 0 - top->shift);
        Change change;
        updateBody(*top, *body, tokens, change);
        return change;
    }

    bool movesCountedLines(const SourceFile& file, Edit edit) const {
        return record.countsLines && record.files[0]->position(edit.oldEnd).line != file.position(edit.newEnd).line;
    }

    void moveItems(Fragment& edited, uint32_t from, uint32_t distance) {
        moveTokens(edited.storage, edited.shift, from, distance);
        for (const Body* body : edited.bodies)
            moveTokens(body->fragment->storage, edited.shift, from, distance);
        for (Item& item : items) {
            if (item.end < from)
                continue;
            item.end += distance;
            if (item.fragment.get() != &edited) {
                item.begin += distance;
                item.fragment->shift += distance;
            }
        }
    }
};

Unit::Unit(SourcePointer file, ParseOptions options) : state_(std::make_unique<State>(std::move(options))) {
    state_->rebuild(std::move(file));
}

Unit::~Unit() = default;

Change Unit::update(SourcePointer file) {
    if (std::optional<Change> change = state_->editBody(file, findEdit(this->file()->text(), file->text())))
        return *change;
    return state_->rebuild(std::move(file));
}

const SourcePointer& Unit::file() const { return state_->record.files[0]; }
const std::vector<SourcePointer>& Unit::includedFiles() const { return state_->includedFiles; }
List<Decl> Unit::declarations() const { return state_->declarations; }
int Unit::languageVersion() const { return state_->record.languageVersion; }
const Body* Unit::bodyAt(uint32_t offset) const { return state_->findBody(offset, offset).second; }

Diagnostics Unit::diagnostics() const {
    Diagnostics diagnostics;
    collectProblems(state_->record, diagnostics);
    for (const Item& item : state_->items)
        collectFindings(*item.fragment, diagnostics);
    sortDiagnostics(diagnostics);
    return diagnostics;
}

Span Unit::tokenAt(uint32_t offset) const {
    TokenSearch search{offset};
    for (const Item& item : state_->items) {
        if (offset < item.begin || offset > item.end)
            continue;
        const Fragment& top = *item.fragment;
        size_t next = 0;
        for (const Body* body : top.bodies) {
            search.consider(top, next, body->open);
            const bool isOutside = offset < top.placeOf(body->open).begin || offset > top.placeOf(body->close).end;
            if (!isOutside || top.tokens[body->open].isExpanded)
                search.consider(*body->fragment, 0, body->fragment->tokens.size());
            next = body->close + 1;
        }
        search.consider(top, next, top.tokens.size());
    }
    return search.best;
}

std::vector<Include> Unit::includes() const {
    const Record& record = state_->record;
    std::vector<Include> found;
    for (const Inclusion& inclusion : record.inclusions)
        found.push_back({record.rangeOf(inclusion.place), record.files[inclusion.target]});
    return found;
}

std::vector<SourceRange> Unit::inactiveRanges() const {
    std::vector<SourceRange> ranges;
    for (const Place& place : state_->record.inactive)
        if (place.begin < place.end)
            ranges.push_back(state_->record.rangeOf(place));
    return ranges;
}

std::vector<MacroInfo> Unit::macrosAt(uint32_t offset) const {
    std::vector<MacroInfo> found;
    for (const Macro& macro : state_->record.macros.all())
        if (macro.from <= offset && offset < macro.until)
            found.push_back(describeMacro(state_->record, macro));
    return found;
}

std::optional<MacroInfo> Unit::findMacro(Name name, uint32_t offset) const {
    const Macro* macro = state_->record.macros.find(name, offset);
    return macro ? std::optional(describeMacro(state_->record, *macro)) : std::nullopt;
}

} // namespace slanglens::syntax
