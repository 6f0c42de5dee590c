#pragma once

// Where the text spells a name, including the places that the checker does not read as they stand.

#include "ide/references.h"

namespace slanglens::ide {

/// Each place to edit in a rename: in code, in `@run` lines, in the bodies of macros and in code that `#if` leaves out.
/// Throws a Refusal if one of them may mean something else too.
std::vector<SourceRange> spellingsOf(Session& session, const std::string& path, const Identity& identity, Name newName);

} // namespace slanglens::ide
