#include "syntax/expander.h"

#include "base/text.h"
#include "syntax/lexer.h"
#include "syntax/limits.h"
#include "syntax/literal.h"

#include <algorithm>
#include <optional>

namespace slanglens::syntax {
namespace {

constexpr uint32_t pasteWarning = 15503;
constexpr size_t longestPastedToken = 4096;

Token placedAt(Token token, const Token& use) {
    token.file = use.file;
    token.begin = use.begin;
    token.end = use.end;
    return token;
}

Token lexAt(std::string_view text, const Token& use) { return placedAt(Lexer(text).next(), use); }

/// Stands for a use that failed, so that the code around it gets no error of its own.
Token stopgap(Token use) {
    use.isInvented = use.isInert = use.isExpanded = true;
    return use;
}

std::optional<size_t> parameterIndex(const Macro& macro, size_t position) {
    if (position >= macro.body.size() || !macro.body[position].is(TokenKind::Identifier))
        return std::nullopt;
    const auto found = std::ranges::find(macro.parameters, macro.body[position].text);
    return found == macro.parameters.end() ? std::nullopt : std::optional<size_t>(found - macro.parameters.begin());
}

} // namespace

Expander::Expander(MacroHost& host, std::vector<Token> tokens) : host_(host) {
    frames_.push_back({std::move(tokens), nullptr, true});
}

Token Expander::nextUnexpanded() {
    while (!frames_.empty()) {
        Frame& frame = frames_.back();
        if (frame.next < frame.tokens.size())
            return frame.tokens[frame.next++];
        if (frame.isFenced)
            return {};
        busy_.erase(frame.macro);
        frames_.pop_back();
    }
    return host_.read();
}

Token Expander::next() {
    for (;;) {
        Token token = frames_.empty() ? host_.read() : nextUnexpanded();
        if (!token.is(TokenKind::Identifier) || token.isInert)
            return token;
        const Macro* macro = host_.findMacro(token.text);
        if (!macro)
            return token;
        if (!token.isExpanded && depth_ == 0) {
            outermost_ = token;
            workBefore_ = host_.macroWork;
            hasGivenUp_ = false;
        }
        token.isInert = busy_.contains(macro);
        if (token.isInert || !expand(*macro, token))
            return token;
    }
}

bool Expander::expand(const Macro& macro, const Token& use) {
    Arguments arguments;
    if (macro.takesArguments) {
        const Token open = nextUnexpanded();
        if (!open.is(TokenKind::OpenParen)) {
            if (!open.is(TokenKind::End))
                frames_.push_back({{open}});
            return false;
        }
    }
    std::vector<Token> tokens;
    if (macro.takesArguments && !readArguments(macro, use, arguments))
        tokens = {stopgap(use)};
    else if (charge(1))
        tokens = substitute(macro, use, arguments);
    if (hasGivenUp_) {
        for (; !frames_.empty() && !frames_.back().isFenced; frames_.pop_back())
            busy_.erase(frames_.back().macro);
        frames_.push_back({{stopgap(outermost_)}});
        return true;
    }
    for (Token& token : tokens) {
        token.isExpanded = true;
        token.startsLine = false;
    }
    if (!tokens.empty()) {
        tokens.front().startsLine = use.startsLine;
        tokens.front().followsSpace = use.followsSpace;
    }
    busy_.insert(&macro);
    frames_.push_back({std::move(tokens), &macro});
    return true;
}

bool Expander::readArguments(const Macro& macro, const Token& use, Arguments& arguments) {
    const size_t wanted = macro.parameters.size();
    arguments.emplace_back();
    for (int depth = 0;;) {
        const Token token = nextUnexpanded();
        if (token.is(TokenKind::End)) {
            host_.report(Code::InvalidMacroUse, placeOf(use),
                         concat("the arguments of the macro '", macro.name, "' have no closing ')'"));
            return false;
        }
        depth += token.is(TokenKind::OpenParen) - token.is(TokenKind::CloseParen);
        if (depth < 0)
            break;
        if (depth == 0 && token.is(TokenKind::Comma) && !(macro.isVariadic && arguments.size() == wanted))
            arguments.emplace_back();
        else
            arguments.back().push_back(token);
    }
    if (wanted == 0 && arguments.size() == 1 && arguments[0].empty())
        arguments.clear();
    if (macro.isVariadic && arguments.size() + 1 == wanted)
        arguments.emplace_back();
    if (arguments.size() != wanted)
        host_.report(Code::InvalidMacroUse, placeOf(use),
                     concat("the macro '", macro.name, "' takes ", macro.isVariadic ? "at least " : "",
                            counted(wanted - macro.isVariadic, "argument"), ", not ", arguments.size()));
    return arguments.size() == wanted;
}

std::vector<Token> Expander::substitute(const Macro& macro, const Token& use, const Arguments& arguments) {
    if (macro.isPredefined && (macro.name == NAME("__LINE__") || macro.name == NAME("__FILE__")))
        return {lexAt(host_.builtinText(macro.name, use), use)};
    std::vector<Token> tokens;
    std::vector<std::optional<std::vector<Token>>> expanded(arguments.size());
    // Where the left operand of a `##` starts; it may be empty.
    size_t operand = 0;
    bool isPasted = false;
    for (size_t i = 0; i < macro.body.size(); ++i) {
        const Token& token = macro.body[i];
        if (token.is(TokenKind::HashHash)) {
            isPasted = true;
            continue;
        }
        const size_t start = tokens.size();
        const bool isString = token.is(TokenKind::Hash) && parameterIndex(macro, i + 1);
        if (const std::optional<size_t> parameter = parameterIndex(macro, i += isString); !parameter) {
            tokens.push_back(placedAt(token, use));
        } else if (isString) {
            tokens.push_back(lexAt(quoteString(spell(arguments[*parameter])), use));
            tokens.back().origin = token.origin;
        } else {
            const bool isRaw = isPasted || (i + 1 < macro.body.size() && macro.body[i + 1].is(TokenKind::HashHash));
            if (!isRaw && !expanded[*parameter])
                expanded[*parameter] = expandArgument(arguments[*parameter]);
            const std::vector<Token>& argument = isRaw ? arguments[*parameter] : *expanded[*parameter];
            tokens.insert(tokens.end(), argument.begin(), argument.end());
        }
        if (!charge(tokens.size() - start + (isString ? spelling(tokens.back()).size() : 0)))
            return {};
        if (start < tokens.size())
            tokens[start].followsSpace = token.followsSpace;
        if (!isPasted)
            operand = start;
        else if (operand < start && start < tokens.size())
            paste(tokens, start, use);
        isPasted = false;
    }
    return tokens;
}

std::vector<Token> Expander::expandArgument(const std::vector<Token>& argument) {
    if (depth_ >= limit::nesting)
        giveUp(concat("macros are nested more than ", limit::nesting, " deep here"));
    if (!charge(argument.size()))
        return {};
    const size_t outer = frames_.size();
    frames_.push_back({argument, nullptr, true});
    ++depth_;
    std::vector<Token> tokens;
    for (Token token = next(); !token.is(TokenKind::End) && !hasGivenUp_; token = next())
        tokens.push_back(token);
    --depth_;
    for (; frames_.size() > outer; frames_.pop_back())
        busy_.erase(frames_.back().macro);
    return tokens;
}

void Expander::paste(std::vector<Token>& tokens, size_t right, const Token& use) {
    Token& left = tokens[right - 1];
    const std::string text = concat(spelling(left), spelling(tokens[right]));
    if (text.size() > longestPastedToken)
        return giveUp(concat("'##' makes a token of more than ", longestPastedToken, " characters here"));
    Token joined = Lexer(text).next();
    if (joined.end != text.size() || joined.isAny(TokenKind::End, TokenKind::Invalid))
        return host_.report(Code::IgnoredText, placeOf(use), concat("'##' makes '", text, "', which is not one token"),
                            pasteWarning);
    joined.followsSpace = left.followsSpace;
    left = placedAt(joined, use);
    tokens.erase(tokens.begin() + static_cast<ptrdiff_t>(right));
}

bool Expander::charge(size_t tokens) {
    if (hasGivenUp_)
        return false;
    host_.macroWork += tokens;
    if (host_.macroWork - workBefore_ > limit::macroTokens)
        giveUp(concat("the macro '", outermost_.text, "' expands to more than ", limit::macroTokens, " tokens"));
    else if (host_.macroWork > limit::allMacroTokens)
        giveUp(concat("the macros of this file expand to more than ", limit::allMacroTokens, " tokens"));
    return !hasGivenUp_;
}

void Expander::giveUp(std::string message) {
    if (!hasGivenUp_)
        host_.report(Code::SourceLimit, placeOf(outermost_), std::move(message));
    hasGivenUp_ = true;
}

} // namespace slanglens::syntax
