// Finds `if (i > t.size(0)) return; t[i]` in its several spellings.

#include "base/text.h"
#include "flow/checks.h"
#include "flow/tensors.h"

#include <algorithm>

namespace slanglens::flow {
namespace {

std::string keyOf(const Decl* decl) { return concat('#', reinterpret_cast<uintptr_t>(decl), ';'); }

/// Names an index, alike for each way of writing it.
class IndexKeys {
public:
    explicit IndexKeys(const Locals& locals) : locals_(locals) {}

    /// Of one component of the value. Empty if it cannot be named.
    std::string of(const Expr& written, size_t component, int copies = 0) const {
        const Expr& expr = withoutConversions(written);
        if (!expr.type->is(TypeKind::Vector))
            component = 0;
        switch (expr.kind) {
        case ExprKind::Integer: return concat(expr.integer);
        case ExprKind::Variable: return ofVariable(expr, component, copies);
        case ExprKind::Swizzle:
            return component < expr.elements.size() ? of(*expr.operands[0], expr.elements[component], copies) : "";
        case ExprKind::Compose:
        case ExprKind::Aggregate: return ofElement(expr, component, copies);
        case ExprKind::Call: return expr.operands.empty() ? ofOperation(expr, component, copies) : "";
        case ExprKind::Field:
        case ExprKind::Binary: return ofOperation(expr, component, copies);
        default: return "";
        }
    }

private:
    /// `copies` counts the locals that were followed to get here. A copy of what may change is a value of its own.
    std::string ofVariable(const Expr& variable, size_t component, int copies) const {
        constexpr int mostCopies = 3;
        if (copies > 0 && locals_.mayChange(variable.target.decl))
            return "";
        const Expr& value = locals_.follow(variable);
        const bool isCopy =
            value.kind == ExprKind::Variable || value.kind == ExprKind::Swizzle || value.kind == ExprKind::Compose;
        const std::string copied =
            isCopy && &value != &variable && copies < mostCopies ? of(value, component, copies + 1) : "";
        return copied.empty() ? concat(keyOf(variable.target.decl), component) : copied;
    }

    std::string ofElement(const Expr& vector, size_t component, int copies) const {
        for (const Expr* operand : vector.operands) {
            const auto count =
                static_cast<size_t>(operand->type->is(TypeKind::Vector) ? operand->type->arguments[1]->value : 1);
            if (component < count)
                return of(*operand, component, copies);
            component -= count;
        }
        return "";
    }

    std::string ofOperation(const Expr& expr, size_t component, int copies) const {
        std::string key = concat('(', keyOf(expr.target.decl), syntax::spelling(expr.op), component);
        for (const Expr* operand : expr.operands) {
            const std::string part = of(*operand, component, copies);
            if (part.empty())
                return "";
            append(key, ',', part);
        }
        return key + ')';
    }

    const Locals& locals_;
};

/// A comparison of an index with the size of a dimension.
struct Bound {
    const Expr* comparison = nullptr;
    const Expr* index = nullptr;
    /// With the index on the left.
    Operator op = Operator::None;
    std::string key;
    Path tensor;
    size_t dimension = 0;
};

class Guards {
public:
    Guards(const Function& function, Findings& findings)
        : function_(function), locals_(function), findings_(findings) {}

    void walk(const Stmt* stmt) {
        if (!stmt)
            return;
        const size_t outer = loose_.size();
        if (stmt->value)
            visit(*stmt->value);
        const bool isTest =
            stmt->value && (stmt->kind == StmtKind::If || (stmt->kind == StmtKind::Loop && !stmt->testsAfter));
        if (isTest)
            assume(*stmt->value, true);
        walk(stmt->body);
        for (const Stmt* part : stmt->statements)
            walk(part);
        loose_.resize(outer);
        if (stmt->kind == StmtKind::If) {
            assume(*stmt->value, false);
            walk(stmt->other);
            if (!leaves(stmt->body))
                loose_.resize(outer);
        }
    }

private:
    static bool leaves(const Stmt* stmt) {
        if (stmt && stmt->kind == StmtKind::Block)
            return !stmt->statements.empty() && leaves(stmt->statements.back());
        return stmt &&
               (stmt->kind == StmtKind::Return || stmt->kind == StmtKind::Break || stmt->kind == StmtKind::Continue);
    }

    std::optional<Bound> boundOf(const Expr& comparison) const {
        for (const size_t side : {0, 1}) {
            const Expr& size = locals_.follow(*comparison.operands[1 - side]);
            if (!isTensorCall(size, NAME("size")))
                continue;
            const auto tensor = locals_.pathOf(*size.operands[0]);
            const auto dimension = knownValue(function_.program, *size.operands[1]);
            const Expr* index = comparison.operands[side];
            if (tensor && dimension)
                return Bound{&comparison,         index,   side == 0 ? comparison.op : mirrored(comparison.op),
                             keys_.of(*index, 0), *tensor, static_cast<size_t>(*dimension)};
        }
        return std::nullopt;
    }

    /// Notes what is known where the condition has this value.
    void assume(const Expr& condition, bool holds) {
        if (condition.kind == ExprKind::Unary && condition.op == Operator::Not) {
            assume(*condition.operands[0], !holds);
        } else if (condition.op == (holds ? Operator::And : Operator::Or)) {
            for (const Expr* operand : condition.operands)
                assume(*operand, holds);
        } else if (condition.kind == ExprKind::Binary) {
            // Each access is compared with every bound that holds.
            constexpr size_t mostBounds = 64;
            if (auto bound = boundOf(condition);
                bound && bound->op == (holds ? Operator::LessEqual : Operator::Greater) && loose_.size() < mostBounds)
                loose_.push_back(std::move(*bound));
        }
    }

    void visit(const Expr& root) {
        forEachExpr(root, [&](const Expr& expr) {
            if (expr.kind == ExprKind::Binary && expr.type->is(Scalar::Bool))
                noteComparison(expr);
            if (loose_.empty())
                return;
            if (const auto access = elementAccessOf(expr, Direction::In))
                check(expr, *access);
            for (size_t i = 0; i < expr.operands.size(); i++)
                if (mayWrite(directionOf(function_.program, expr, i)))
                    if (const Expr& root = rootOf(*expr.operands[i]); root.kind == ExprKind::Variable)
                        forget(keyOf(root.target.decl));
        });
    }

    /// Any other test that may keep the index from the size counts as the real guard.
    void noteComparison(const Expr& comparison) {
        for (const size_t side : {0, 1}) {
            const Operator op = side == 0 ? comparison.op : mirrored(comparison.op);
            const bool excludesLimit = op == Operator::Less || op == Operator::GreaterEqual || op == Operator::Equal ||
                                       op == Operator::NotEqual;
            if (excludesLimit && knownValue(function_.program, *comparison.operands[1 - side]) != 0)
                guarded_.insert(keys_.of(*comparison.operands[side], 0));
        }
    }

    void forget(const std::string& variable) {
        for (Bound& bound : loose_)
            if (bound.key.find(variable) != std::string::npos)
                bound.key.clear();
    }

    void check(const Expr& use, const ElementAccess& access) {
        for (const Bound& bound : loose_) {
            if (bound.dimension >= access.rank || bound.key.empty() || guarded_.contains(bound.key))
                continue;
            const bool isVector = access.indices.size() < access.rank;
            const std::string key = isVector ? keys_.of(*access.indices[0], bound.dimension)
                                             : keys_.of(*access.indices[bound.dimension], 0);
            if (key == bound.key && locals_.pathOf(*access.tensor) == bound.tensor &&
                reported_.insert(bound.comparison).second)
                report(bound, use);
        }
    }

    void report(const Bound& bound, const Expr& use) {
        const Operator written = bound.comparison->op;
        const bool isUpward = written == Operator::Greater || written == Operator::GreaterEqual;
        const std::string right = concat(isUpward ? ">" : "<", bound.op == Operator::Greater ? "=" : "");
        const std::string tensor = show(bound.tensor);
        findings_.push_back(
            {Code::GuardOffByOne,
             bound.comparison->span,
             concat("this lets '", syntax::spell(bound.index->span), "' equal '", tensor, ".size(", bound.dimension,
                    ")', which is one past the last element; use '", right, '\''),
             {{use.span, concat('\'', tensor, "' is indexed with it here")}},
             Finding::Edit{concat("Use '", right, '\''), operatorSpan(*bound.comparison), right, "", true}});
    }

    const Function& function_;
    const Locals locals_;
    const IndexKeys keys_{locals_};
    Findings& findings_;
    /// The bounds that hold here, and let the index equal the size.
    std::vector<Bound> loose_;
    Set<std::string> guarded_;
    Set<const Expr*> reported_;
};

} // namespace

void checkGuards(const Function& function, Findings& findings) { Guards(function, findings).walk(&function.body); }

} // namespace slanglens::flow
