#pragma once

#include "syntax/record.h"

namespace slanglens::syntax {

/// Gives each `{` its extent. False if the braces do not pair up.
bool matchBraces(std::span<Token> tokens);

enum class Repair : uint8_t {
    None,
    Closed, ///< Only closing braces were added. Each was placed by what follows its opening one.
    Other,
};

/// Makes the braces pair up, going by indentation, and reports each one that it adds or drops. Gives each its extent.
Repair repairBraces(std::vector<Token>& tokens, Record& record);

} // namespace slanglens::syntax
