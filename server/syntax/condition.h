#pragma once

#include "syntax/expander.h"

namespace slanglens::syntax {

/// The truth of the tokens that follow `directive`, an #if or #elif. False after an error.
bool evaluateCondition(MacroHost& host, const Token& directive, std::vector<Token> tokens);

} // namespace slanglens::syntax
