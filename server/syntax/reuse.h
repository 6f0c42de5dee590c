#pragma once

// Keeps the trees of a top-level declaration whose tokens have been read again.

#include "syntax/fragment.h"
#include "syntax/unit.h"

namespace slanglens::syntax {

/// Of the tokens outside braces, which no edit of a body changes.
uint64_t hashHeading(Tokens tokens);

bool differsOnlyInBodies(Fragment& top, Tokens tokens);

/// Takes the places of `tokens`, which differ only in bodies. Notes each body that they change.
void updateFragment(Fragment& top, Tokens tokens, Change& change);

/// The same for one body. The places of its tokens count without the top's shift.
void updateBody(Fragment& top, Body& body, Tokens tokens, Change& change);

} // namespace slanglens::syntax
