#pragma once

#include "base/map.h"
#include "sema/program.h"

namespace slanglens::lower {

/// What must be known about a body before its first statement is lowered.
struct Usage {
    /// The locals and parameters that are changed, pointed to or indexed by a variable. The rest stay SSA values.
    /// Null stands for `this`.
    Set<const sema::Decl*> inMemory;
    /// The targets of Break and of Continue statements.
    Set<const sema::Stmt*> broken;
    Set<const sema::Stmt*> continued;
};

Usage usageOf(sema::Program& program, const sema::Stmt& body);

bool mentionsThis(const sema::Expr& expr);
/// Whether it uses `this`, a parameter or a local variable.
bool mentionsLocal(const sema::Expr& expr);

} // namespace slanglens::lower
