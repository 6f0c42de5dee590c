#include "syntax/repair.h"

#include "base/text.h"
#include "syntax/shape.h"
#include "syntax/words.h"

#include <algorithm>
#include <optional>

namespace slanglens::syntax {
namespace {

using enum TokenKind;
using Slots = std::vector<Slot>;

constexpr int mostMistakes = 4;
constexpr size_t longestInsertion = 7;
/// The search for a repair stops after it has parsed this many slots.
constexpr size_t searchBudget = 6000;
/// An insertion that leaves an error must end a line's statement, and get the parser this much further.
constexpr size_t leastProgress = 3;

Slot missingSlot(const Slots& slots, size_t position, TokenKind kind) {
    return {.standIn = kind == Identifier ? Slot::anyName : spelling(kind),
            .token = slots[position > 0 ? position - 1 : 0].token,
            .kind = kind,
            .isMissing = true};
}

Slots replaced(Slots slots, size_t begin, size_t end, std::initializer_list<TokenKind> kinds) {
    Slots inserted;
    for (const TokenKind kind : kinds)
        inserted.push_back(missingSlot(slots, begin, kind));
    const auto gap =
        slots.erase(slots.begin() + static_cast<ptrdiff_t>(begin), slots.begin() + static_cast<ptrdiff_t>(end));
    slots.insert(gap, inserted.begin(), inserted.end());
    return slots;
}

/// The `(` and `[` that are open before `position`, outermost first.
std::vector<size_t> openBrackets(const Slots& slots, size_t position) {
    std::vector<size_t> open;
    for (size_t i = 0; i < position; ++i) {
        if (slots[i].isAny(OpenParen, OpenBracket))
            open.push_back(i);
        else if (slots[i].isAny(CloseParen, CloseBracket) && !open.empty())
            open.pop_back();
    }
    return open;
}

TokenKind openerOf(TokenKind closer) { return closer == CloseParen ? OpenParen : OpenBracket; }

/// Of closing brackets over opening ones.
ptrdiff_t surplus(const Slots& slots, TokenKind closer) {
    return std::ranges::count(slots, closer, &Slot::kind) - std::ranges::count(slots, openerOf(closer), &Slot::kind);
}

bool mayBeModifierOrMacro(std::string_view name) {
    return isMacroLike(name) || name.starts_with("__") || isWordOfC(name) || !nearestModifier(name).empty();
}

class Repairer {
public:
    Repairer(Context context, Slots& slots, uint32_t end) : context_(context), slots_(slots), end_(end) {}

    std::vector<Mistake> run() {
        std::vector<Mistake> mistakes;
        size_t error = findError(context_, slots_);
        while (error != noError && mistakes.size() < mostMistakes) {
            if (const std::optional<Mistake> word = dropUnknownWord(error)) {
                mistakes.push_back(*word);
                error = findError(context_, slots_);
                continue;
            }
            best_ = {.unread = slots_.size() - std::min(error + leastProgress - 1, slots_.size())};
            search(error);
            if (best_.slots.empty()) {
                mistakes.push_back(mistakeAt(error));
                blankOut(error);
                break;
            }
            mistakes.push_back(explainBest());
            slots_ = std::move(best_.slots);
            error = best_.isSound ? noError : slots_.size() - best_.unread;
        }
        return mistakes;
    }

private:
    struct Attempt {
        Slots slots;
        size_t position = 0;
        size_t inserted = 0;
        bool isSound = false;
        /// How many slots lie at or after its error.
        size_t unread = 0;
    };

    bool startsLine(size_t position) const { return position >= slots_.size() || slots_[position].startsLine; }

    size_t lineStartOf(size_t position) const {
        while (position > 0 && !startsLine(position))
            --position;
        return position;
    }

    void insert(size_t position, TokenKind kind) { attempt(replaced(slots_, position, position, {kind}), position, 1); }

    /// The parser may get far past a missing bracket before it notices.
    void mendBrackets(size_t error) {
        if (surplus(slots_, CloseParen) > 0)
            insert(error, OpenParen);
        if (surplus(slots_, CloseBracket) > 0 && error < slots_.size())
            insert(lineStartOf(error), OpenBracket);
        const std::vector<size_t> open = openBrackets(slots_, error);
        if (surplus(slots_, CloseBracket) >= 0 || open.empty() || !startsLine(open[0]))
            return;
        size_t end = open[0] + 1;
        while (!startsLine(end))
            ++end;
        insert(end, CloseBracket);
    }

    /// As in `unsigned int i`, `__shared__ float x` or `UNDEFINED_MACRO struct S`.
    std::optional<Mistake> dropUnknownWord(size_t error) {
        constexpr size_t furthestBack = 12;
        for (size_t i = error - std::min(error, furthestBack); i <= error && i < slots_.size(); ++i) {
            const bool startsItem = i == 0 || (!slots_[i - 1].isPlainName() &&
                                               slots_[i - 1].isAny(Identifier, OpenParen, Comma, CloseBracket));
            if (!startsItem || !slots_[i].isPlainName() || !mayBeModifierOrMacro(slots_[i].name.text()))
                continue;
            const size_t next = endOfUse(i);
            const bool isAlone = next == slots_.size() && i == 0 && context_ == Context::Declarations;
            const bool precedesDeclaration =
                next + 1 < slots_.size() &&
                (slots_[next].is(OpenBracket) ||
                 (slots_[next].is(Identifier) && slots_[next + 1].isAny(Identifier, Less, Star)));
            if (!isAlone && !precedesDeclaration)
                continue;
            const Slots shorter = replaced(slots_, i, next, {});
            if (const size_t later = probe(shorter); later == noError || later + (next - i) >= error + leastProgress) {
                const Mistake mistake{.token = slots_[i].token, .previous = slots_[i].token, .isUnknownWord = true};
                slots_ = shorter;
                return mistake;
            }
        }
        return std::nullopt;
    }

    /// Past a name and its arguments, if it has any.
    size_t endOfUse(size_t name) const {
        size_t next = name + 1;
        for (int depth = 0; next < slots_.size() && (depth > 0 || (next == name + 1 && slots_[next].is(OpenParen)));
             ++next)
            depth += slots_[next].is(OpenParen) - slots_[next].is(CloseParen);
        return next;
    }

    void search(size_t error) {
        mendBrackets(error);
        // An unfinished line can swallow the start of the next, and whole lines of attributes as indices.
        size_t lineStart = lineStartOf(error);
        while (lineStart > 0 && slots_[lineStart - 1].is(CloseBracket) &&
               slots_[lineStartOf(lineStart - 1)].is(OpenBracket))
            lineStart = lineStartOf(lineStart - 1);
        if (lineStart > 0 && lineStart < error && !slots_[lineStart - 1].isAny(Semicolon, CloseBrace))
            complete(slots_, lineStart, 0, true);
        complete(slots_, error, 0, false);
        if (error == slots_.size())
            return;
        // A wrong guess in a body would change what the code means, and bring errors of its own.
        if (context_ == Context::Statements || (context_ == Context::Declarations && isInValue(error)))
            return;
        for (const TokenKind kind : {Comma, Greater, Colon})
            insert(error, kind);
        if (!slots_[error].isAny(OpenBrace, CloseBrace, Identifier) && slots_.size() > 1)
            attempt(replaced(slots_, error, error + 1, {}), error, 0);
    }

    bool isInValue(size_t position) const {
        return std::any_of(slots_.begin(), slots_.begin() + static_cast<ptrdiff_t>(position),
                           [](const Slot& slot) { return slot.is(Assign); });
    }

    /// Tries what would finish the code before `position`: an operand, closing brackets and a semicolon.
    void complete(const Slots& slots, size_t position, size_t inserted, bool mustEndStatement) {
        const size_t next = position + inserted;
        const std::vector<size_t> open = openBrackets(slots, next);
        const TokenKind last = inserted > 0 ? slots[next - 1].kind : End;
        if (inserted == longestInsertion || (last == Semicolon && open.empty()))
            return;
        for (const TokenKind kind : {Semicolon, CloseParen, CloseBracket, Identifier}) {
            const bool closes = !open.empty() && slots[open.back()].is(openerOf(kind)) && surplus(slots, kind) < 0;
            const bool fits = kind == Semicolon    ? !open.empty() || mayStartStatement(position)
                              : kind == Identifier ? last != Identifier
                                                   : closes;
            if (!fits)
                continue;
            const Slots longer = replaced(slots, next, next, {kind});
            const bool counts = !mustEndStatement || kind == Semicolon;
            const size_t error = counts ? attempt(longer, position, inserted + 1) : probe(longer);
            if (error > next && !best_.isSound)
                complete(longer, position, inserted + 1, mustEndStatement);
        }
    }

    bool mayStartStatement(size_t position) const {
        return startsLine(position) ||
               (slots_[position].is(Identifier) &&
                (!slots_[position].isPlainName() ||
                 (position + 1 < slots_.size() && slots_[position + 1].isAny(Identifier, Assign))));
    }

    size_t probe(const Slots& slots) {
        spent_ += slots.size();
        return spent_ > searchBudget || best_.isSound ? 0 : findError(context_, slots);
    }

    size_t attempt(const Slots& slots, size_t position, size_t inserted) {
        const size_t error = probe(slots);
        if (error == noError)
            best_ = {slots, position, inserted, true, 0};
        else if (inserted > 0 && slots[position + inserted - 1].is(Semicolon) && startsLine(position) &&
                 error > position + inserted && slots.size() - error < best_.unread)
            best_ = {slots, position, inserted, false, slots.size() - error};
        return error;
    }

    Mistake mistakeAt(size_t position) const {
        return {.token = position < slots_.size() ? slots_[position].token : end_,
                .previous = slots_[position > 0 ? position - 1 : 0].token,
                .isAtLineEnd = position > 0 && startsLine(position)};
    }

    Mistake explainBest() {
        Mistake mistake = mistakeAt(best_.position);
        const auto inserted = std::span(best_.slots).subspan(best_.position, best_.inserted);
        if (inserted.empty())
            return mistake;
        if (inserted[0].is(Identifier)) {
            mistake.expected = describeOperand(best_.position);
            return mistake;
        }
        mistake.expected = concat('\'', inserted[0].standIn, '\'');
        if (std::ranges::find(inserted, Identifier, &Slot::kind) == inserted.end())
            mistake.mend = join(inserted, "", [](const Slot& slot) { return slot.standIn; });
        return mistake;
    }

    std::string describeOperand(size_t position) const {
        if (position > 0 && slots_[position - 1].isAny(Dot, Arrow, Scope))
            return "the name of a member";
        Slots withNumber = best_.slots;
        withNumber[position].standIn = Slot::anyNumber;
        return findError(context_, withNumber) > position ? "an expression" : "a name";
    }

    /// Puts one missing operand in place of the value or the parentheses that hold the error.
    void blankOut(size_t error) {
        const size_t size = slots_.size();
        const std::vector<size_t> open = openBrackets(slots_, error);
        size_t value = open.empty() ? error : open[0];
        while (value > 0 && !slots_[value - 1].is(Assign) && slots_[value - 1].standIn != "return")
            --value;
        const size_t semicolon = std::find_if(slots_.begin() + static_cast<ptrdiff_t>(error), slots_.end(),
                                              [](const Slot& slot) { return slot.is(Semicolon); }) -
                                 slots_.begin();
        if (value > 0 && adopt(replaced(slots_, value, std::min(semicolon + 1, size), {Identifier, Semicolon})))
            return;
        if (context_ == Context::Declarations && !open.empty() && adoptParameter(open[0], error))
            return;
        // The heading of an `if`, a loop or a function, up to its block.
        const auto heading = std::ranges::find(slots_, OpenParen, &Slot::kind) - slots_.begin();
        const size_t inside = (open.empty() ? heading : open[0]) + 1;
        size_t block = error;
        while (block < size && !slots_[block].is(OpenBrace))
            ++block;
        if (inside > block || block == size)
            return;
        if (!adopt(replaced(slots_, inside, block, {Identifier, CloseParen})) && inside > 1 &&
            slots_[inside - 2].standIn == "for" && context_ == Context::Statements)
            adoptLoop(inside, block);
    }

    /// Keeps the name of a parameter whose type is broken, and the other parameters. A comma near the error may be
    /// one of that type's own, so this tries the second nearest too.
    bool adoptParameter(size_t open, size_t error) {
        std::vector<size_t> starts;
        std::vector<size_t> ends;
        for (size_t i = error; i > open && starts.size() < 2; --i)
            if (slots_[i - 1].isAny(Comma, OpenParen))
                starts.push_back(i);
        for (size_t i = error; i < slots_.size() && ends.size() < 2; ++i)
            if (slots_[i].isAny(Comma, CloseParen) && slots_[i - 1].isPlainName())
                ends.push_back(i);
        for (const size_t start : starts)
            for (const size_t end : ends)
                if (start < end && adopt(replaced(slots_, start, end - 1, {Identifier})))
                    return true;
        return false;
    }

    /// Keeps a broken loop's variables if it can, since its block uses them.
    void adoptLoop(size_t inside, size_t block) {
        for (size_t end = inside; end < block; ++end)
            if (slots_[end].is(Assign) &&
                adopt(replaced(slots_, end + 1, block, {Identifier, Semicolon, Identifier, Semicolon, CloseParen})))
                return;
    }

    bool adopt(Slots slots) {
        const bool isSound = parseShape(context_, slots) != nullptr;
        if (isSound)
            slots_ = std::move(slots);
        return isSound;
    }

    Context context_;
    Slots& slots_;
    uint32_t end_;
    Attempt best_;
    size_t spent_ = 0;
};

} // namespace

std::vector<Mistake> repair(Context context, std::vector<Slot>& slots, uint32_t end) {
    return Repairer(context, slots, end).run();
}

} // namespace slanglens::syntax
