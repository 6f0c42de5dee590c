#include "lower/usage.h"

#include <algorithm>

namespace slanglens::lower {
namespace {

using sema::Direction;
using sema::Expr;
using sema::ExprKind;

bool isByAddress(const sema::Decl* decl) {
    return decl && decl->direction != Direction::In && decl->direction != Direction::ConstRef;
}

class UsageFinder {
public:
    explicit UsageFinder(sema::Program& program) : program_(program) {}

    Usage usage;

    void visit(const sema::Stmt* statement) {
        if (!statement)
            return;
        if (statement->kind == sema::StmtKind::Break)
            usage.broken.insert(statement->target);
        if (statement->kind == sema::StmtKind::Continue)
            usage.continued.insert(statement->target);
        visit(statement->value);
        visit(statement->step);
        visit(statement->body);
        visit(statement->other);
        for (const sema::Stmt* inner : statement->statements)
            visit(inner);
        for (const Expr* argument : statement->arguments)
            visit(argument);
    }

private:
    void visit(const Expr* expr) {
        if (!expr)
            return;
        for (const Expr* operand : expr->operands)
            visit(operand);
        switch (expr->kind) {
        case ExprKind::Assign:
        case ExprKind::AddressOf: keepInMemory(*expr->operands[0]); break;
        case ExprKind::Index:
            if (!isLiteral(*expr->operands[1]))
                keepInMemory(*expr->operands[0]);
            break;
        case ExprKind::Storage:
            if (takesAddress(*expr, NAME("get")) || takesAddress(*expr, NAME("ref")))
                keepInMemory(*expr->operands[0]);
            break;
        case ExprKind::Call: visitCall(*expr); break;
        case ExprKind::CallValue:
            for (const Expr* operand : expr->operands.subspan(1))
                keepInMemory(*operand);
            break;
        default: break;
        }
    }

    static bool isLiteral(const Expr& expr) {
        return expr.kind == ExprKind::Convert ? isLiteral(*expr.operands[0]) : expr.kind == ExprKind::Integer;
    }

    bool takesAddress(const Expr& storage, Name accessor) {
        return storage.hasReceiver && isByAddress(sema::accessorOf(program_, storage.target.decl, accessor));
    }

    void visitCall(const Expr& call) {
        const sema::Decl& callee = *call.target.decl;
        const size_t first = call.hasReceiver ? 1 : 0;
        const bool linesUp = call.derivatives.empty() && call.operands.size() == first + callee.parameters.size();
        for (size_t index = 0; index < call.operands.size(); ++index)
            if (!linesUp || isByAddress(index < first ? &callee : callee.parameters[index - first]))
                keepInMemory(*call.operands[index]);
    }

    /// Marks the variable that the expression is a part of.
    void keepInMemory(const Expr& expr) {
        switch (expr.kind) {
        case ExprKind::Variable: usage.inMemory.insert(expr.target.decl); break;
        case ExprKind::This: usage.inMemory.insert(nullptr); break;
        case ExprKind::Storage:
            if (takesAddress(expr, NAME("set")))
                keepInMemory(*expr.operands[0]);
            break;
        case ExprKind::Field:
        case ExprKind::Swizzle:
        case ExprKind::Index:
        case ExprKind::Convert:
        case ExprKind::Box:
        case ExprKind::Each:
        case ExprKind::Expand:
        case ExprKind::PackQuery: keepInMemory(*expr.operands[0]); break;
        case ExprKind::Sequence: keepInMemory(*expr.operands.back()); break;
        case ExprKind::Pack:
            for (const Expr* operand : expr.operands)
                keepInMemory(*operand);
            break;
        default: break;
        }
    }

    sema::Program& program_;
};

} // namespace

Usage usageOf(sema::Program& program, const sema::Stmt& body) {
    UsageFinder finder(program);
    finder.visit(&body);
    return std::move(finder.usage);
}

bool mentionsThis(const Expr& expr) {
    return expr.kind == ExprKind::This ||
           std::ranges::any_of(expr.operands, [](const Expr* operand) { return mentionsThis(*operand); });
}

bool mentionsLocal(const Expr& expr) {
    if (expr.kind == ExprKind::Variable)
        return expr.target.decl->storage == sema::Storage::Local;
    return expr.kind == ExprKind::This ||
           std::ranges::any_of(expr.operands, [](const Expr* operand) { return mentionsLocal(*operand); });
}

} // namespace slanglens::lower
