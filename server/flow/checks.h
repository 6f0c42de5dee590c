#pragma once

// The checks that need one function alone, and the signatures of what it calls.

#include "flow/finding.h"
#include "flow/queries.h"

namespace slanglens::flow {

/// What kernels and host functions may take and give.
void checkSignature(Program& program, Decl& function, Findings& findings);
/// Missing returns, reads of what nothing assigned, and outputs left unassigned.
void checkInitialization(const Function& function, Findings& findings);
/// In a [Differentiable] function: derivatives that are lost, and loops without a bound.
void checkDerivatives(const Function& function, Findings& findings);
/// Whether the module has a differentiable type, or has or calls a function with a derivative, such as `sin`. slangc
/// skips some of its checks in a module that does not.
bool involvesDerivatives(Program& program, sema::Module& module);

/// Expressions that are wrong or suspect wherever they stand.
void checkExpressions(const Function& function, Findings& findings);
/// Guards that let an index reach a tensor's size.
void checkGuards(const Function& function, Findings& findings);

/// An integer division by a written zero, or a `static_assert` that is false for any generic arguments.
bool alwaysFails(Program& program, const Expr& expr);
/// Reports those that control can reach.
void reportFailures(const Function& function, std::span<const Expr* const> failing, Findings& findings);

/// Whether `start; loop` counts a variable from one constant to another, as slangc needs to see it.
bool isCountedLoop(Program& program, const Stmt& start, const Stmt& loop);

/// Whether nothing in the loop can end it. slangc asks no bound of such a loop.
bool isEndless(Program& program, const Stmt& loop);

} // namespace slanglens::flow
