#pragma once

#include "base/arena.h"
#include "syntax/record.h"
#include "syntax/tree.h"

#include <mutex>

namespace slanglens::syntax {

/// A diagnostic of the parser, tied to one token of its fragment.
struct Finding {
    enum class Anchor : uint8_t { Token, AfterToken, EndOfFile };

    Code code = Code::SyntaxError;
    uint32_t token = 0;
    Anchor anchor = Anchor::Token;
    std::string message;
    /// Text that mends the error when it is put after the token `mendAfter`.
    std::string mend;
    uint32_t mendAfter = 0;
    /// slangc's number for a warning.
    uint32_t number = 0;
};

struct Fragment {
    const Record* record = nullptr;
    /// The top-level declaration: this fragment, or the one whose body it is.
    const Fragment* top = this;
    /// Of a top fragment: how far its text has moved in the main file (modulo 2^32) since its tokens were placed.
    uint32_t shift = 0;
    /// A body views its top fragment's storage until an edit gives it tokens of its own. From then on, the tokens
    /// between its braces in the top fragment mean nothing.
    std::span<Token> tokens;
    std::vector<Token> storage;

    Arena arena;
    std::vector<Finding> findings;
    /// Of the pieces that lacked more than a semicolon.
    std::vector<uint32_t> guessedTokens;
    /// Of a top fragment.
    List<Decl> declarations;
    std::vector<Body*> bodies;
    /// Of a body.
    std::once_flag parsed;
    const Stmt* block = nullptr;
    bool isBroken = false;

    Place placeOf(uint32_t index) const {
        const Token& token = tokens[index];
        const uint32_t distance = token.file == 0 ? top->shift : 0;
        return {token.file, token.begin + distance, token.end + distance};
    }

    void own(std::vector<Token> own) {
        storage = std::move(own);
        tokens = storage;
    }
};

struct Body {
    /// Null inside another body and for a lambda: such a tree is part of the code around it.
    std::unique_ptr<Fragment> fragment;
    /// Its braces in the top fragment.
    uint32_t open = 0;
    uint32_t close = 0;
    const Stmt* innerBlock = nullptr;
    bool isInnerBroken = false;
};

/// A body's fragment with no tokens yet.
std::unique_ptr<Fragment> makeBodyFragment(const Fragment& top);

/// Parses tokens whose braces pair up as one top-level declaration, but for its bodies.
std::unique_ptr<Fragment> parseTopFragment(const Record& record, Tokens tokens);

/// Adds what the parser finds in a top fragment and in its bodies, which it parses. False if that is nothing.
bool collectFindings(const Fragment& top, Diagnostics& diagnostics);
void collectProblems(const Record& record, Diagnostics& diagnostics);

} // namespace slanglens::syntax
