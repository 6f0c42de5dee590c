#pragma once

// Tree-sitter is given one piece at a time: a statement or a declaration, with nothing between its braces. Each token
// is spelled by a stand-in, such as `Z` for any name, so that pieces of one shape are parsed once.

#include "syntax/token.h"

#include <vector>

namespace slanglens::syntax {

/// What a run of tokens is a list of.
enum class Context : uint8_t { Declarations, Statements, Accessors, EnumCases, Operands };

/// A reading that only name lookup can confirm.
enum class Doubt : uint8_t {
    None,
    Generic, ///< This `<` is taken to open arguments, but may compare.
    Cast,    ///< This operator is taken as binary, but may start the operand of a cast.
};

/// A token as tree-sitter sees it.
struct Slot {
    std::string_view standIn;
    /// Of a name or a literal. `operator +` is the one name "operator+".
    Name name;
    /// Its index in the fragment. A missing slot has that of the token before it.
    uint32_t token = 0;
    TokenKind kind = TokenKind::End;
    Doubt doubt = Doubt::None;
    bool startsLine = false;
    bool isMissing = false;

    bool is(TokenKind other) const { return kind == other; }
    template <class... Kinds>
    bool isAny(Kinds... kinds) const {
        return ((kind == kinds) || ...);
    }
    bool isPlainName() const { return standIn == anyName; }

    static constexpr std::string_view anyName = "Z";
    static constexpr std::string_view anyNumber = "0";
};

/// Where the piece that starts at `begin` ends, at `end` or before.
uint32_t endOfPiece(Tokens tokens, uint32_t begin, uint32_t end, Context context);

std::vector<Slot> makeSlots(Tokens tokens, uint32_t begin, uint32_t end);

/// Gives the slot the reading that its doubt names as the other one.
void takeOtherReading(Slot& slot);

} // namespace slanglens::syntax
