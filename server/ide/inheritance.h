#pragma once

// Which types and members build on which, as the user wrote it.

#include "sema/program.h"

namespace slanglens::ide {

/// Every declaration of the module outside function bodies, at any depth.
std::vector<sema::Decl*> declarationsOf(sema::Module& module);
/// What a type, or an extension of it, lists after its colon. For the library's types, nothing.
std::vector<sema::Decl*> basesOf(sema::Program& program, sema::Decl* type);
/// The member of the topmost interface that `member` implements, or null.
sema::Decl* requirementOf(sema::Program& program, sema::Decl* member);

} // namespace slanglens::ide
