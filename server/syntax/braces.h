#pragma once

#include "syntax/record.h"

namespace slanglens::syntax {

/// Gives each `{` its extent. False if the braces do not pair up.
bool matchBraces(std::span<Token> tokens);

/// Makes the braces of a whole unit pair up, going by indentation, and reports each one that it adds or drops.
void repairBraces(std::vector<Token>& tokens, Record& record);

} // namespace slanglens::syntax
