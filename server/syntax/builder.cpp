#include "syntax/builder.h"

#include "base/text.h"
#include "syntax/repair.h"
#include "syntax/words.h"

#include <algorithm>

namespace slanglens::syntax {
namespace {

using enum TokenKind;

/// After this many errors in a fragment, the text is taken not to be Slang and is no longer mended.
constexpr uint32_t mostMendedErrors = 50;

std::string explainUnknownWord(std::string_view word) {
    if (isWordOfC(word))
        return concat("Slang has no '", word, "'; its integer types are 'int', 'uint', 'int64_t' and the like");
    if (const std::string nearest = nearestModifier(word); !nearest.empty())
        return concat('\'', word, "' is not a modifier; did you mean '", nearest, "'?");
    if (word.starts_with("__"))
        return concat('\'', word, "' is not a modifier of Slang");
    return concat('\'', word, "' is not defined; if it is a macro, define it with #define or -D ", word, "=...");
}

bool introducesName(const Slot& slot) {
    for (const std::string_view word : {"return", "else", "case", "do", "throw", "import", "is", "as", "new", "where"})
        if (slot.standIn == word)
            return false;
    return slot.isAny(Identifier, Greater, ShiftRight, Star, CloseBracket, CloseBrace);
}

} // namespace

List<Decl> Builder::wholeDeclaration() {
    return declarations(Context::Declarations, 0, static_cast<uint32_t>(fragment_.tokens.size()));
}

const Stmt* Builder::wholeBody() {
    isInBody_ = true;
    const Stmt* whole = block(0);
    fragment_.isBroken = errors_ > 0 || fragment_.tokens.front().isInvented || fragment_.tokens.back().isInvented;
    return whole;
}

void Builder::forEachPiece(Context context, uint32_t begin, uint32_t end,
                           const std::function<void(const Piece&)>& visit) {
    while (begin < end) {
        const uint32_t stop = endOfPiece(fragment_.tokens, begin, end, context);
        if (const Piece piece = parse(context, begin, stop); !piece.slots.empty())
            visit(piece);
        begin = stop;
    }
}

void Builder::forEachPiece(Context context, Node group, const std::function<void(const Piece&)>& visit) {
    if (const Level level(*this, group, Level::ofBraces); !level.isTooDeep())
        forEachPiece(context, group.first().token + 1, group.last().token, visit);
}

Piece Builder::parse(Context context, uint32_t begin, uint32_t end) {
    Piece piece{makeSlots(fragment_.tokens, begin, end)};
    for (const Slot& slot : piece.slots) {
        piece.hasDoubts |= slot.doubt != Doubt::None;
        piece.isRepaired |= fragment_.tokens[slot.token].isInvented;
    }
    if (isNestedTooDeep(piece))
        return piece;
    piece.shape = parseShape(context, piece.slots);
    if (!piece.shape)
        mend(context, piece, end);
    errors_ += piece.isRepaired;
    return piece;
}

/// Refuses what would take tree-sitter itself too deep, before the tree's depth is known.
bool Builder::isNestedTooDeep(const Piece& piece) {
    if (piece.slots.size() <= limit::nesting)
        return false;
    // For each open bracket, the operators since its last comma.
    std::vector<uint32_t> operators{0};
    for (const Slot& slot : piece.slots) {
        const size_t closed = slot.isAny(CloseParen, CloseBracket) + (slot.standIn == ">") + 2 * (slot.standIn == ">>");
        if (slot.isAny(OpenParen, OpenBracket) || slot.standIn == "<")
            operators.push_back(0);
        else if (closed > 0)
            operators.resize(operators.size() - std::min(closed, operators.size() - 1));
        else
            operators.back() = slot.isAny(Comma, Semicolon) ? 0 : operators.back() + (slot.kind >= Plus);
        if (operators.size() > limit::nesting + 1 || operators.back() > limit::operators) {
            reportDepth(slot.token);
            return true;
        }
    }
    return false;
}

void Builder::mend(Context context, Piece& piece, uint32_t end) {
    // A token that stands for an earlier error explains whatever is wrong around it.
    const bool isExplained = std::ranges::any_of(piece.slots, &Slot::isMissing);
    piece.isRepaired = true;
    if (errors_ >= mostMendedErrors)
        return;
    for (const Mistake& mistake : repair(context, piece.slots, end))
        if (!isExplained)
            report(context, mistake);
    piece.shape = parseShape(context, piece.slots);
    if (std::ranges::any_of(piece.slots, [](const Slot& slot) { return slot.isMissing && !slot.is(Semicolon); }))
        for (const Slot& slot : piece.slots)
            fragment_.guessedTokens.push_back(slot.token);
}

void Builder::report(Context context, const Mistake& mistake) {
    const Tokens tokens = fragment_.tokens;
    const Token& previous = tokens[mistake.previous];
    const bool isPastEnd = mistake.token == tokens.size();
    if (previous.isInvented || (!isPastEnd && tokens[mistake.token].isInvented))
        return;
    const bool endsFile = isPastEnd && !previous.isAny(Semicolon, CloseBrace);
    const bool isAtFileScope = context == Context::Declarations && depth_ == 0;
    Finding finding{.token = mistake.token, .mend = mistake.mend, .mendAfter = mistake.previous};
    if (mistake.isUnknownWord) {
        finding.message = explainUnknownWord(previous.text.text());
    } else if (isPastEnd ||
               (mistake.isAtLineEnd && !mistake.expected.empty() && !(isAtFileScope && previous.isExpanded))) {
        finding.token = mistake.previous;
        finding.anchor = endsFile ? Finding::Anchor::EndOfFile : Finding::Anchor::AfterToken;
        finding.message = mistake.expected.empty()
                              ? concat("the code stops short after ", describe(previous))
                              : concat("expected ", mistake.expected, " after ", describe(previous));
    } else if (mistake.expected.empty()) {
        finding.message = concat("unexpected ", describe(tokens[mistake.token]));
        if (isAtFileScope && mistake.token == 0)
            finding.message += "; a declaration should start here";
    } else {
        finding.message = concat("expected ", mistake.expected, " before ", describe(tokens[mistake.token]));
    }
    fragment_.findings.push_back(std::move(finding));
}

void Builder::report(Code code, uint32_t token, std::string message, uint32_t number) {
    errors_ += codeInfo(code).severity == Severity::Error;

    fragment_.findings.push_back({.code = code, .token = token, .message = std::move(message), .number = number});
}

void Builder::reportDepth(uint32_t token) {
    if (!std::exchange(hasReportedDepth_, true))
        report(Code::SourceLimit, token,
               concat("this code is too deep: brackets and blocks may nest ", limit::nesting,
                      " deep, and a chain of operators or of 'else if' may be ", limit::treeDepth, " long"));
}

/// Declares the names that a piece which does not parse seems to declare, so that their uses get no error.
void Builder::salvageNames(const Piece& piece, DeclKind kind, Decls& out) {
    const std::vector<Slot>& slots = piece.slots;
    const size_t before = out.size();
    int depth = 0;
    for (size_t i = 1; i < slots.size(); ++i) {
        depth += slots[i - 1].isAny(OpenParen, OpenBracket) - slots[i - 1].isAny(CloseParen, CloseBracket);
        const bool followsType = introducesName(slots[i - 1]) || (slots[i - 1].is(Comma) && out.size() > before);
        const bool isType = i + 1 < slots.size() && slots[i + 1].is(Identifier) && !slots[i - 1].isPlainName() &&
                            slots[i - 1].standIn != "let" && slots[i - 1].standIn != "var";
        if (depth != 0 || !slots[i].isPlainName() || slots[i].isMissing || !followsType || isType)
            continue;
        Decl* decl = fragment_.arena.make<Decl>(Decl{.kind = kind, .isBroken = true, .name = slots[i].name});
        decl->span = spanOf(piece);
        decl->nameSpan = spanOf(slots[i]);
        if (kind == DeclKind::Variable)
            decl->type = make(ExprKind::Error, decl->nameSpan, slots[i].token);
        out.push_back(decl);
        if (kind == DeclKind::Error)
            return;
    }
    if (kind == DeclKind::Error)
        out.push_back(fragment_.arena.make<Decl>(
            Decl{.isBroken = true, .span = spanOf(piece), .nameSpan = spanOf(slots.front())}));
}

} // namespace slanglens::syntax
