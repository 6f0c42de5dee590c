#pragma once

// The passes that both back ends share. The order is: lower, differentiate, simplify, addChecks, simplify.

#include "base/diagnostic.h"
#include "ir/ir.h"

namespace slanglens::ir {

/// Inlines calls, splits and forwards variables, folds constants, and drops what no entry reaches. Afterwards a Call is
/// left only where the callee is [noinline] or too large to copy. Functions are renumbered, callees first, and each
/// holds only the instructions of its body. Entries and globals keep their indices.
void simplify(Module& module);

/// Puts a test, a Fault and a Guard before each tensor, buffer and array access that may be out of bounds or of the
/// wrong rank.
void addChecks(Module& module);

/// The module as text, for tests and debugging.
std::string print(const Module& module);

/// What is malformed in the module; empty if nothing is.
std::string verify(const Module& module);

} // namespace slanglens::ir
