#include "flow/checks.h"

namespace slanglens::flow {
namespace {

bool names(const Expr& expr, const Decl* variable) {
    const Expr& inner = withoutConversions(expr);
    return inner.kind == ExprKind::Variable && inner.target.decl == variable;
}

/// The integer variable that the statement sets to a constant, or null.
const Decl* counterOf(Program& program, const Stmt& start) {
    if (!start.value || !start.value->type->isIntegerScalar())
        return nullptr;
    if (start.kind == StmtKind::Declare)
        return knownValue(program, *start.value) ? start.variable : nullptr;
    const Expr& assignment = *start.value;
    if (start.kind != StmtKind::Expression || assignment.kind != ExprKind::Assign ||
        assignment.operands[0]->kind != ExprKind::Variable || !knownValue(program, *assignment.operands[1]))
        return nullptr;
    return assignment.operands[0]->target.decl;
}

/// What `i++`, `i -= 2` and the like add to the counter; 0 for any other step.
int64_t strideOf(Program& program, const Expr& step, const Decl* counter) {
    if (step.kind != ExprKind::Assign || !step.readsTarget || !names(*step.operands[0], counter))
        return 0;
    const Expr& change = withoutConversions(*step.operands[1]);
    if (change.kind != ExprKind::Binary || (change.op != Operator::Add && change.op != Operator::Subtract))
        return 0;
    const auto amount = static_cast<uint64_t>(knownValue(program, *change.operands[1]).value_or(0));
    return static_cast<int64_t>(change.op == Operator::Add ? amount : 0 - amount);
}

} // namespace

bool isCountedLoop(Program& program, const Stmt& start, const Stmt& loop) {
    const Decl* counter = counterOf(program, start);
    if (!counter || !loop.value || !loop.step || loop.value->kind != ExprKind::Binary)
        return false;
    const Expr& test = *loop.value;
    const bool isOnLeft = names(*test.operands[0], counter);
    if (!isOnLeft && !names(*test.operands[1], counter))
        return false;
    // slangc loses sight of a signed counter that is compared as unsigned.
    if (isSignedInteger(counter->type->scalar) && !isSignedInteger(test.operands[0]->type->scalar))
        return false;
    const Operator op = isOnLeft ? test.op : mirrored(test.op);
    const int64_t stride = strideOf(program, *loop.step, counter);
    const bool approaches = op == Operator::Less || op == Operator::LessEqual         ? stride > 0
                            : op == Operator::Greater || op == Operator::GreaterEqual ? stride < 0
                                                                                      : false;
    return approaches && knownValue(program, withoutConversions(*test.operands[isOnLeft ? 1 : 0])) &&
           !(loop.body && writtenVariables(program, *loop.body).contains(counter));
}

bool isEndless(Program& program, const Stmt& loop) {
    bool isEndless = !loop.step;
    forEachStmt(loop,
                [&](const Stmt& stmt) { isEndless &= stmt.kind != StmtKind::Break && stmt.kind != StmtKind::Return; });
    if (!isEndless || !loop.value)
        return isEndless;
    const auto written = writtenVariables(program, loop);
    forEachExpr(*loop.value, [&](const Expr& expr) {
        const Decl* named = expr.target.decl;
        isEndless &= expr.kind != ExprKind::This &&
                     (!named || (named->kind == DeclKind::Variable && named->storage == sema::Storage::Local &&
                                 !written.contains(named)));
    });
    return isEndless;
}

} // namespace slanglens::flow
