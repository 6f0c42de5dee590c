#include "syntax/fragment.h"

#include "base/text.h"
#include "syntax/builder.h"

#include <algorithm>

namespace slanglens::syntax {
namespace {

/// Null if a pragma turns the warning off.
Diagnostic* add(const Record& record, const Problem& problem, Diagnostics& diagnostics) {
    const bool isWarning = codeInfo(problem.code).severity == Severity::Warning;
    const WarningLevel level = isWarning ? record.warningLevel(problem.number, problem.place) : WarningLevel::Error;
    if (level == WarningLevel::Disabled)
        return nullptr;
    Diagnostic& added = diagnostics.emplace_back(problem.code, record.rangeOf(problem.place), problem.message);
    if (level == WarningLevel::Error)
        added.severity = Severity::Error;
    return &added;
}

Place endOf(Place place) { return {place.file, place.end, place.end}; }

const Place* spellingOf(const Fragment& fragment, uint32_t index) {
    const Token& token = fragment.tokens[index];
    return token.is(TokenKind::OpenBrace) || token.origin == 0 ? nullptr
                                                               : &fragment.record->spellings[token.origin - 1];
}

void addFindings(const Fragment& fragment, Diagnostics& diagnostics) {
    const Record& record = *fragment.record;
    for (const Finding& finding : fragment.findings) {
        // The file that was not found may define the macros that this code needs.
        if (finding.code == Code::SyntaxError && record.has(Code::IncludeNotFound))
            continue;
        const Place use = fragment.placeOf(finding.token);
        const Place* written = finding.anchor == Finding::Anchor::Token ? spellingOf(fragment, finding.token) : nullptr;
        // When a macro's first token does not fit a statement, the mistake is in front of the use.
        const bool startsUse =
            fragment.top != &fragment && finding.token > 0 && !fragment.tokens[finding.token - 1].isExpanded;
        const bool isInMacro = written && written->file == use.file && !startsUse;
        Place place = isInMacro ? *written : use;
        if (finding.anchor == Finding::Anchor::EndOfFile)
            place.end = static_cast<uint32_t>(record.files[place.file]->text().size());
        if (finding.anchor != Finding::Anchor::Token)
            place = endOf(place);
        Diagnostic* added = add(record, {finding.code, place, finding.message, finding.number}, diagnostics);
        if (added && isInMacro)
            added->notes.push_back({record.rangeOf(use), "in this use of the macro"});
        if (added && !finding.mend.empty() && !fragment.tokens[finding.mendAfter].isExpanded)
            added->fixes.push_back({concat("Insert '", finding.mend, '\''),
                                    {{record.rangeOf(endOf(fragment.placeOf(finding.mendAfter))), finding.mend}}});
    }
}

} // namespace

std::string_view spelling(Operator op) {
    constexpr std::string_view spellings[] = {"",  "+", "-",  "*", "/",  "%",  "<<", ">>", "&",  "|",
                                              "^", "<", "<=", ">", ">=", "==", "!=", "&&", "||", ",",
                                              "+", "-", "!",  "~", "++", "--", "*",  "&"};
    return spellings[static_cast<size_t>(op)];
}

SourceRange locate(Span span) {
    if (!span)
        return {};
    Place place = span.fragment->placeOf(span.first);
    // A macro may turn its arguments around, and an #include may lie between the two ends.
    if (const Place last = span.fragment->placeOf(span.last); last.file == place.file) {
        place.begin = std::min(place.begin, last.begin);
        place.end = std::max(place.end, last.end);
    }
    return span.fragment->record->rangeOf(place);
}

SourceRange locateInMacro(Span span) {
    const Place* written = span ? spellingOf(*span.fragment, span.first) : nullptr;
    return written ? span.fragment->record->rangeOf(*written) : SourceRange{};
}

std::string spell(Span span) {
    if (!span)
        return {};
    const Tokens all = span.fragment->tokens;
    std::vector<Token> tokens;
    uint32_t next = span.first;
    for (const Body* body : span.fragment->bodies) {
        if (body->open < next || body->close > span.last)
            continue;
        tokens.insert(tokens.end(), all.begin() + next, all.begin() + body->open);
        tokens.insert(tokens.end(), body->fragment->tokens.begin(), body->fragment->tokens.end());
        next = body->close + 1;
    }
    tokens.insert(tokens.end(), all.begin() + next, all.begin() + span.last + 1);
    return spell(tokens);
}

bool isGuessed(Span span) {
    return span && std::ranges::find(span.fragment->guessedTokens, span.first) != span.fragment->guessedTokens.end();
}

WarningLevel warningLevel(Span span, uint32_t number) {
    return span ? span.fragment->record->warningLevel(number, span.fragment->placeOf(span.first))
                : WarningLevel::Default;
}

const Stmt& statementsOf(const Body& body) {
    if (!body.fragment)
        return *body.innerBlock;
    Fragment& fragment = *body.fragment;
    std::call_once(fragment.parsed, [&] { fragment.block = Builder(fragment).wholeBody(); });
    return *fragment.block;
}

bool isBroken(const Body& body) {
    if (!body.fragment)
        return body.isInnerBroken;
    statementsOf(body);
    return body.fragment->isBroken;
}

std::unique_ptr<Fragment> makeBodyFragment(const Fragment& top) {
    auto fragment = std::make_unique<Fragment>();
    fragment->record = top.record;
    fragment->top = &top;
    return fragment;
}

std::unique_ptr<Fragment> parseTopFragment(const Record& record, Tokens tokens) {
    auto fragment = std::make_unique<Fragment>();
    fragment->record = &record;
    fragment->own({tokens.begin(), tokens.end()});
    fragment->declarations = Builder(*fragment).wholeDeclaration();
    return fragment;
}

bool collectFindings(const Fragment& top, Diagnostics& diagnostics) {
    addFindings(top, diagnostics);
    bool hasAny = !top.findings.empty();
    for (const Body* body : top.bodies) {
        statementsOf(*body);
        addFindings(*body->fragment, diagnostics);
        hasAny |= !body->fragment->findings.empty();
    }
    return hasAny;
}

void collectProblems(const Record& record, Diagnostics& diagnostics) {
    for (const Problem& problem : record.problems)
        add(record, problem, diagnostics);
}

} // namespace slanglens::syntax
