#include "syntax/indenter.h"

#include "syntax/limits.h"
#include "syntax/words.h"

#include <algorithm>

namespace slanglens::syntax {
namespace {

using enum TokenKind;

bool isLabelWord(Name word) { return word == NAME("case") || word == NAME("default"); }

Token following(Tokens rest) { return rest.size() > 1 ? rest[1] : Token{}; }

Indent deeper(Indent indent, uint32_t levels) {
    return {std::min(indent.levels + levels, limit::nesting), indent.spaces};
}

} // namespace

Indent Indenter::indentFor(Tokens rest, bool isComment) const {
    const Scope& scope = scopes_.back();
    const Token token = rest.empty() ? Token{} : rest[0];
    if (!isComment && token.isAny(CloseBrace, CloseParen, CloseBracket))
        return scope.closer;
    if (scope.opener != OpenBrace)
        return scope.inside;
    if (isLabelWord(token.text) && !scope.hasBegun)
        return {scope.inside.levels - std::min(scope.labelOutdent, scope.inside.levels), scope.inside.spaces};
    if (token.text == NAME("else") && !scope.ifs.empty())
        return deeper(scope.inside, scope.ifs.back());
    const bool followsLabel = token.is(OpenBrace) && previous_.is(Colon) && !scope.hasBegun && scope.inside.levels > 0;
    if (followsLabel)
        return {scope.inside.levels - scope.labelOutdent, scope.inside.spaces};
    return deeper(scope.inside, scope.nesting + (scope.hasBegun && !token.is(OpenBrace)));
}

void Indenter::take(Tokens rest, const Written& written) {
    if (rest[0].isAny(OpenBrace, OpenParen, OpenBracket))
        open(rest, written);
    else if (rest[0].isAny(CloseBrace, CloseParen, CloseBracket))
        close(rest, written);
    else if (scopes_.back().opener == OpenBrace)
        continueStatement(rest, written);
    previous_ = rest[0];
}

void Indenter::open(Tokens rest, const Written& written) {
    Scope& outer = scopes_.back();
    Scope scope{.opener = rest[0].kind, .closer = written.line};
    const Name word = previous_.text;
    if (scope.opener != OpenBrace) {
        scope.isHeading = word == NAME("if") || word == NAME("for") || word == NAME("while");
        outer.hasBegun = outer.hasBegun || scope.opener == OpenParen;
    } else {
        const bool isValue = outer.opener != OpenBrace || outer.hasValue || outer.isList;
        scope.isList = outer.isEnum || (isValue && !previous_.is(FatArrow));
        scope.labelOutdent = isLabelWord(following(rest).text);
        if (!isValue && !rest[0].startsLine && !previous_.is(Colon))
            scope.closer = deeper(outer.inside, outer.nesting);
    }
    // Namespaces and case labels are indented or not, as their author has them.
    const bool isFlush = written.endsLine && written.isNextFlush && scope.closer.levels == written.line.levels;
    if (scope.labelOutdent > 0)
        scope.inside = deeper(scope.closer, isFlush ? 1 : 2);
    else if (!written.endsLine && (scope.opener != OpenBrace || scope.isList))
        scope.inside = {written.line.levels, written.nextColumn};
    else
        scope.inside = deeper(scope.closer, !(isFlush && outer.firstWord == NAME("namespace")));
    scopes_.push_back(std::move(scope));
}

void Indenter::close(Tokens rest, const Written& written) {
    const bool isBrace = rest[0].is(CloseBrace);
    while (isBrace && scopes_.back().opener != OpenBrace)
        scopes_.pop_back();
    if (scopes_.size() == 1 || isBrace != (scopes_.back().opener == OpenBrace))
        return;
    const bool wasHeading = scopes_.back().isHeading;
    scopes_.pop_back();
    const Scope& scope = scopes_.back();
    if (scope.opener != OpenBrace)
        return;
    if (wasHeading)
        endHeading(rest);
    else if (isBrace && !scope.hasValue && !scope.isList)
        endStatement(rest);
    else if (written.endsLine && !scope.hasValue && isMacroLike(scope.firstWord.text()))
        startOver();
}

void Indenter::continueStatement(Tokens rest, const Written& written) {
    Scope& scope = scopes_.back();
    const Token& token = rest[0];
    const bool isFirst = !scope.hasBegun;
    if (isFirst)
        scope.firstWord = token.text;
    scope.hasBegun = true;
    scope.hasValue = scope.hasValue || token.is(Assign) || token.text == NAME("return");
    scope.isEnum = scope.isEnum || token.text == NAME("enum");
    if (token.text == NAME("if")) {
        scope.ifs.push_back(scope.nesting);
    } else if (token.text == NAME("else") && !scope.ifs.empty()) {
        scope.nesting = scope.ifs.back();
        scope.ifs.pop_back();
    }
    const bool endsPrefix = written.endsLine && !scope.hasValue &&
                            (isFirst ? isMacroLike(token.text.text())
                                     : scope.firstWord == NAME("__generic") && token.isAny(Greater, ShiftRight));
    const bool endsLabel =
        token.is(Colon) && (isLabelWord(scope.firstWord) || (written.endsLine && previous_.text == scope.firstWord));
    if (token.is(Semicolon) || (token.is(Comma) && scope.isList))
        endStatement(rest);
    else if (token.text == NAME("else") || token.text == NAME("do"))
        endHeading(rest);
    else if (endsPrefix || endsLabel)
        startOver();
}

/// What follows is the body of an `if` or a loop.
void Indenter::endHeading(Tokens rest) {
    const Token next = following(rest);
    scopes_.back().nesting += next.startsLine && !next.is(OpenBrace);
    startOver();
}

void Indenter::endStatement(Tokens rest) {
    startOver();
    if (following(rest).text == NAME("else"))
        return;
    scopes_.back().nesting = 0;
    scopes_.back().ifs.clear();
}

void Indenter::startOver() {
    Scope& scope = scopes_.back();
    scope.hasBegun = scope.hasValue = scope.isEnum = false;
    scope.firstWord = {};
}

} // namespace slanglens::syntax
