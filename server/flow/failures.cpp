// Code that fails whenever it is reached: a division by zero, and a `static_assert` that does not hold.

#include "base/text.h"
#include "flow/checks.h"
#include "flow/dataflow.h"

namespace slanglens::flow {
namespace {

/// slangc accepts a zero that a named constant gives, which may differ in another build.
bool dividesByZero(Program& program, const Expr& expr) {
    if (expr.kind != ExprKind::Binary || (expr.op != Operator::Divide && expr.op != Operator::Remainder) ||
        !expr.type->isIntegerScalar() || knownValue(program, *expr.operands[1]) != 0)
        return false;
    bool isNamed = false;
    forEachExpr(*expr.operands[1], [&](const Expr& part) { isNamed |= part.target.decl != nullptr; });
    return !isNamed;
}

bool assertsFalse(Program& program, const Expr& expr) {
    return expr.kind == ExprKind::Call && expr.target.decl->name == NAME("static_assert") &&
           isLibrary(*expr.target.decl) && knownValue(program, *expr.operands[0]) == 0;
}

/// Tells which of some expressions control can reach.
class Reach final : Dataflow {
public:
    Reach(const Function& checked, Map<const Expr*, bool>& isReached) : Dataflow(checked), isReached_(isReached) {}
    using Dataflow::run;

private:
    Bits evaluate(const Expr& expr) override {
        if (const auto wanted = isReached_.find(&expr); wanted != isReached_.end())
            wanted->second = true;
        const bool isChoice = expr.kind == ExprKind::Conditional || expr.kind == ExprKind::ShortCircuit;
        if (!isChoice || !knownValue(function.program, *expr.operands[0]))
            for (const Expr* operand : expr.operands)
                evaluate(*operand);
        return 0;
    }

    void declare(Decl& /*variable*/, const Expr* value) override {
        if (value)
            evaluate(*value);
    }

    void leave(const Stmt* stmt) override {
        if (stmt && stmt->value)
            evaluate(*stmt->value);
    }

    Map<const Expr*, bool>& isReached_;
};

} // namespace

bool alwaysFails(Program& program, const Expr& expr) {
    return dividesByZero(program, expr) || assertsFalse(program, expr);
}

void reportFailures(const Function& function, std::span<const Expr* const> failing, Findings& findings) {
    Map<const Expr*, bool> isReached;
    for (const Expr* expr : failing)
        isReached[expr] = false;
    Reach(function, isReached).run();
    for (const Expr* expr : failing) {
        if (!isReached[expr])
            continue;
        if (expr->kind == ExprKind::Binary)
            findings.push_back({Code::DivisionByZero, expr->operands[1]->span, "this divides an integer by zero"});
        else
            findings.push_back({.code = Code::StaticAssertion,
                                .span = expr->operands[0]->span,
                                .message = concat("this assertion fails in any launch that reaches '",
                                                  displayName(function.decl), '\''),
                                .isMild = true});
    }
}

} // namespace slanglens::flow
