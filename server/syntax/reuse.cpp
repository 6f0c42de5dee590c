#include "syntax/reuse.h"

#include <algorithm>

namespace slanglens::syntax {
namespace {

/// Whether the parser cannot tell the two apart.
bool readsTheSame(const Token& a, const Token& b) {
    return a.kind == b.kind && a.text == b.text && a.file == b.file && a.startsLine == b.startsLine &&
           a.followsSpace == b.followsSpace && a.isInvented == b.isInvented &&
           (!a.is(TokenKind::Invalid) || a.end - a.begin == b.end - b.begin);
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

/// Gives a token the place of `fresh`. An extent stays, since it counts within the old tokens.
void moveTo(Token& token, Token fresh) {
    if (token.is(TokenKind::OpenBrace))
        fresh.extent = token.extent;
    token = fresh;
}

} // namespace

uint64_t hashHeading(Tokens tokens) {
    uint64_t hash = 0;
    for (size_t i = 0; i < tokens.size(); i += tokens[i].is(TokenKind::OpenBrace) ? tokens[i].extent : 1)
        hash = hash * 1'000'003 + tokens[i].text.id() + static_cast<uint8_t>(tokens[i].kind);
    return hash;
}

bool differsOnlyInBodies(Fragment& top, Tokens tokens) {
    // A brace that was put in makes its declaration a broken one.
    bool hasSameBraces = true;
    const auto compareBraces = [&](const Body& body, Tokens fresh) {
        hasSameBraces &= top.tokens[body.open].isInvented == fresh.front().isInvented &&
                         top.tokens[body.close].isInvented == fresh.back().isInvented;
    };
    const auto isSameRun = [](Tokens own, Tokens fresh) { return std::ranges::equal(own, fresh, readsTheSame); };
    return align(top, tokens, isSameRun, compareBraces) && hasSameBraces;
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

void updateFragment(Fragment& top, Tokens tokens, Change& change) {
    top.shift = 0;
    const auto moveRun = [](std::span<Token> own, Tokens fresh) {
        for (size_t i = 0; i < own.size(); ++i)
            moveTo(own[i], fresh[i]);
        return true;
    };
    align(top, tokens, moveRun, [&](Body& body, Tokens inside) { updateBody(top, body, inside, change); });
}

} // namespace slanglens::syntax
