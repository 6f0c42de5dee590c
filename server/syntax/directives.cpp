#include "syntax/directives.h"

#include "base/text.h"
#include "syntax/literal.h"

#include <algorithm>

namespace slanglens::syntax {
namespace {

using enum TokenKind;

constexpr uint32_t unknownSpecifierWarning = 15613;

/// Steps through a directive's operands.
class Operands {
public:
    Operands(MacroHost& host, const Directive& directive) : host_(host), directive_(directive) {}

    Tokens rest() const { return Tokens(directive_.operands).subspan(next_); }
    Token peek() const { return rest().empty() ? Token{} : rest().front(); }
    Token take() { return directive_.operands[next_++]; }

    bool accept(TokenKind kind) {
        const bool isThere = peek().is(kind);
        next_ += isThere;
        return isThere;
    }

    bool fail(std::string message) const {
        host_.report(Code::InvalidDirective, placeOf(rest().empty() ? directive_.name : peek()), std::move(message));
        return false;
    }
    bool expected(std::string_view what) const { return fail(concat("expected ", what, " before ", describe(peek()))); }
    bool expect(TokenKind kind) { return accept(kind) || expected(concat('\'', spelling(kind), '\'')); }

private:
    MacroHost& host_;
    const Directive& directive_;
    size_t next_ = 0;
};

bool readParameters(Operands& operands, Macro& macro) {
    if (operands.accept(CloseParen))
        return true;
    do {
        const Token name = operands.peek();
        if (macro.isVariadic)
            return operands.fail("'...' must be a macro's last parameter");
        if (!name.isAny(Identifier, Ellipsis))
            return operands.expected("the name of a parameter");
        if (std::ranges::find(macro.parameters, name.text) != macro.parameters.end())
            return operands.fail(concat("the macro has two parameters named ", describe(name)));
        macro.parameters.push_back(operands.accept(Identifier) ? name.text : NAME("__VA_ARGS__"));
        macro.isVariadic = operands.accept(Ellipsis);
    } while (operands.accept(Comma));
    return operands.expect(CloseParen);
}

bool readBody(Operands& operands, Macro& macro) {
    while (!operands.peek().is(End)) {
        const Tokens rest = operands.rest();
        if (rest[0].is(HashHash) && (macro.body.empty() || rest.size() == 1))
            return operands.fail("'##' needs a token on each side");
        if (rest[0].is(Hash) && macro.takesArguments &&
            (rest.size() == 1 || std::ranges::find(macro.parameters, rest[1].text) == macro.parameters.end()))
            return operands.fail("'#' must be followed by one of the macro's parameters");
        macro.body.push_back(operands.take());
    }
    return true;
}

std::optional<WarningAction> actionNamed(std::string_view name) {
    constexpr std::pair<std::string_view, WarningAction> actions[] = {
        {"default", WarningAction::Default}, {"once", WarningAction::Default}, {"disable", WarningAction::Disable},
        {"error", WarningAction::Error},     {"push", WarningAction::Push},    {"suppress", WarningAction::Suppress},
        {"pop", WarningAction::Pop}};
    for (const auto& [spelled, action] : actions)
        if (spelled == name)
            return action;
    return std::nullopt;
}

} // namespace

void rejectOperandsFrom(MacroHost& host, const Directive& directive, size_t first) {
    if (first < directive.operands.size())
        host.report(Code::InvalidDirective, placeOf(directive.operands[first]),
                    concat("unexpected ", describe(directive.operands[first]), " after '#", directive.name.text, '\''));
}

Name readMacroName(MacroHost& host, const Directive& directive) {
    Operands operands(host, directive);
    if (!operands.peek().is(Identifier)) {
        operands.expected("the name of a macro");
        return {};
    }
    rejectOperandsFrom(host, directive, 1);
    return operands.peek().text;
}

std::optional<Macro> readDefinition(MacroHost& host, const Directive& directive) {
    Operands operands(host, directive);
    if (!operands.peek().is(Identifier)) {
        operands.expected("the name of a macro");
        return std::nullopt;
    }
    const Token name = operands.take();
    Macro macro{.name = name.text, .place = placeOf(name)};
    macro.takesArguments = !operands.peek().followsSpace && operands.accept(OpenParen);
    if ((macro.takesArguments && !readParameters(operands, macro)) || !readBody(operands, macro))
        return std::nullopt;
    return macro;
}

std::vector<WarningPragma> readWarningPragma(MacroHost& host, const Directive& directive) {
    std::vector<WarningPragma> pragmas;
    Operands operands(host, directive);
    operands.take();
    if (!operands.expect(OpenParen))
        return {};
    while (operands.peek().is(Identifier)) {
        const Token specifier = operands.take();
        const std::optional<WarningAction> action = actionNamed(specifier.text.text());
        if (!action) {
            host.report(Code::IgnoredText, placeOf(specifier), concat("'#pragma warning' has no ", describe(specifier)),
                        unknownSpecifierWarning);
            return pragmas;
        }
        if (*action == WarningAction::Push || *action == WarningAction::Pop)
            pragmas.push_back({*action, 0, placeOf(specifier)});
        else if (!operands.expect(Colon))
            return pragmas;
        while (operands.peek().isAny(Number, Identifier))
            pragmas.push_back(
                {*action, static_cast<uint32_t>(readNumber(operands.take().text.text()).integer), placeOf(specifier)});
        operands.accept(Semicolon);
    }
    operands.expect(CloseParen);
    return pragmas;
}

int readLanguageVersion(MacroHost& host, const Directive& directive) {
    constexpr std::pair<std::string_view, int> versions[] = {{"legacy", 2018}, {"default", 2018}, {"2018", 2018},
                                                             {"2025", 2025},   {"2026", 2026},    {"latest", 2026}};
    Operands operands(host, directive);
    if (operands.peek().text == "slang" || operands.peek().text == "Slang")
        operands.take();
    for (const auto& [spelled, year] : versions)
        if (operands.peek().text == spelled)
            return year;
    operands.expected("a version of Slang (2018, 2025, 2026 or latest)");
    return 0;
}

} // namespace slanglens::syntax
