#pragma once

// The formatter's rules for the space between two tokens of a line.

#include "syntax/token.h"

#include <vector>

namespace slanglens::syntax {

enum class Gap : uint8_t {
    None,
    Space,
    /// One space if there was any.
    Either,
    /// At least one space; more may line up columns.
    Wide,
};

/// The gap before each token. `code` has no comments or directives.
std::vector<Gap> chooseGaps(Tokens code);

} // namespace slanglens::syntax
