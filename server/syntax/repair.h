#pragma once

#include "syntax/slots.h"

namespace slanglens::syntax {

/// One mistake in a piece.
struct Mistake {
    /// The token before which something is missing, or that does not fit; past the piece if it stops too early.
    uint32_t token = 0;
    /// "';'", "an expression"...; empty if the token does not fit.
    std::string expected;
    /// Punctuation that mends it, if that is all it takes.
    std::string mend;
    /// The token before, and whether the line ends there.
    uint32_t previous = 0;
    bool isAtLineEnd = false;
    /// The token is a word that stands where only a modifier or a macro could.
    bool isUnknownWord = false;
};

/// Finds the mistakes of slots that do not parse, and changes the slots so that they do, if a small change is enough.
/// `end` is the token after them.
std::vector<Mistake> repair(Context context, std::vector<Slot>& slots, uint32_t end);

} // namespace slanglens::syntax
