#include "flow/uses.h"

#include <algorithm>

namespace slanglens::flow {
namespace {

class UseFinder {
public:
    explicit UseFinder(const Function& function) : function_(function), program_(function.program) {}

    Uses find() {
        walk(&function_.body);
        return std::move(uses_);
    }

private:
    /// Most functions have no tensor, and never need this.
    const Locals& locals() { return locals_ ? *locals_ : locals_.emplace(function_); }

    /// Gives whether it may jump past what follows it.
    bool walk(const Stmt* stmt) {
        if (!stmt)
            return false;
        const size_t outer = tests_.size();
        for (const Expr* part : {stmt->value, stmt->step})
            if (part)
                visit(*part, Direction::In);
        if (stmt->kind == StmtKind::If || stmt->kind == StmtKind::Switch)
            tests_.push_back(stmt->value);
        bool jumps =
            stmt->kind == StmtKind::Return || stmt->kind == StmtKind::Break || stmt->kind == StmtKind::Continue;
        jumps |= walk(stmt->body);
        jumps |= walk(stmt->other);
        for (const Stmt* part : stmt->statements)
            jumps |= walk(part);
        // After `if (t.dims() == 1) return;`, the rest of the block is the other branch.
        if (!jumps || stmt->kind == StmtKind::Block)
            dropTests(outer);
        return jumps;
    }

    void visit(const Expr& expr, Direction use) {
        const size_t outer = tests_.size();
        for (size_t i = 0; i < expr.operands.size(); i++) {
            visit(*expr.operands[i], i == 0 && isPartOfOperand(expr) ? use : directionOf(program_, expr, i));
            if (i == 0 && (expr.kind == ExprKind::Conditional || expr.kind == ExprKind::ShortCircuit))
                tests_.push_back(expr.operands[0]);
        }
        dropTests(outer);
        switch (expr.kind) {
        case ExprKind::Dispatch:
            uses_.calls.push_back({expr.span, nullptr, Effect::HostOnly});
            notePassing(expr, *expr.target.decl, expr.operands.subspan(2), false);
            break;
        case ExprKind::FunctionValue:
        case ExprKind::Call: noteCall(expr, *expr.target.decl, use); break;
        case ExprKind::Storage: {
            Decl* accessor = sema::accessorOf(program_, expr.target.decl, mayWrite(use) ? NAME("set") : NAME("get"));
            accessor = accessor ? accessor : sema::accessorOf(program_, expr.target.decl, NAME("ref"));
            if (accessor)
                noteCall(expr, *accessor, use);
            break;
        }
        default: break;
        }
    }

    void noteCall(const Expr& call, Decl& declared, Direction use) {
        if (isLibrary(declared) && !declared.isRequirement()) {
            noteLibraryCall(call, declared, use);
            return;
        }
        Decl& callee = *sema::definitionOf(program_, &declared);
        // What stands behind a custom derivative or an interface may move gradients in any way.
        const sema::DerivativeInfo& info = sema::derivativeInfoOf(program_, &callee);
        const bool isOpen = info.forward || info.backward || info.primalSubstitute || callee.isRequirement();
        uses_.calls.push_back(
            {call.span, &callee, static_cast<uint8_t>(isOpen ? Effect::GradientIn | Effect::GradientOut : 0)});
        notePassing(call, callee, call.operands, call.hasReceiver);
    }

    void noteLibraryCall(const Expr& call, Decl& callee, Direction use) {
        uses_.asksSize |= isTensorCall(call, NAME("size"));
        unsigned effects = (isMarked(callee, NAME("__host_only")) ? Effect::HostOnly : 0) |
                           (callee.attribute(NAME("__device_only")) ? Effect::DeviceOnly : 0) |
                           (callee.attribute(NAME("__barrier")) ? Effect::Barrier : 0);
        if (const auto access = elementAccessOf(call, use)) {
            if (isLibraryMember(call, NAME("DiffTensorView")))
                effects |= (access->reads ? Effect::GradientIn : 0) | (access->writes ? Effect::GradientOut : 0);
            if (const auto path = locals().pathOf(*access->tensor))
                uses_.tensorEvents.push_back(
                    {call.span, *path, access->rank, access->reads, access->writes, isRankChecked(*path)});
        }
        if (effects)
            uses_.calls.push_back({call.span, &callee, static_cast<uint8_t>(effects)});
    }

    void notePassing(const Expr& call, Decl& callee, std::span<Expr* const> arguments, bool hasReceiver) {
        for (size_t i = 0; i < arguments.size(); i++) {
            const bool isReceiver = hasReceiver && i == 0;
            const size_t position = i - (hasReceiver ? 1 : 0);
            if (!arguments[i]->type->is(TypeKind::Nominal) || (!isReceiver && position >= callee.parameters.size()))
                continue;
            if (const auto path = locals().pathOf(*arguments[i]))
                uses_.tensorEvents.push_back({.span = call.span,
                                              .path = *path,
                                              .isRankChecked = isRankChecked(*path),
                                              .callee = &callee,
                                              .parameter = isReceiver ? nullptr : callee.parameters[position]});
        }
    }

    void dropTests(size_t kept) {
        tests_.resize(kept);
        examined_ = std::min(examined_, kept);
        while (!rankTests_.empty() && rankTests_.back().position >= kept)
            rankTests_.pop_back();
    }

    bool isRankChecked(const Path& path) {
        for (; examined_ < tests_.size(); examined_++) {
            Set<const Expr*> followed;
            findRankTests(*tests_[examined_], followed);
        }
        return std::ranges::any_of(rankTests_, [&](const RankTest& test) {
            return !test.tensor ||
                   (test.tensor->root == path.root && test.tensor->fields.size() >= path.fields.size() &&
                    std::equal(path.fields.begin(), path.fields.end(), test.tensor->fields.begin()));
        });
    }

    /// Where it asks for a tensor's dims(), or depends on a generic parameter that may stand for a rank.
    void findRankTests(const Expr& test, Set<const Expr*>& followed, int depth = 0) {
        constexpr int deepest = 4;
        forEachExpr(test, [&](const Expr& expr) {
            if (isTensorCall(expr, NAME("dims")))
                rankTests_.push_back({examined_, locals().pathOf(*expr.operands[0])});
            else if (expr.kind == ExprKind::CompileTime)
                rankTests_.push_back({examined_, std::nullopt});
            else if (expr.kind == ExprKind::Variable && depth < deepest)
                if (const Expr& value = locals().follow(expr); &value != &expr && followed.insert(&value).second)
                    findRankTests(value, followed, depth + 1);
        });
    }

    struct RankTest {
        /// In tests_.
        size_t position;
        /// Nothing if it may be any.
        std::optional<Path> tensor;
    };

    const Function& function_;
    Program& program_;
    std::optional<Locals> locals_;
    Uses uses_;
    /// The conditions that decide whether the current point is reached.
    std::vector<const Expr*> tests_;
    /// What the first `examined_` of them ask about ranks.
    std::vector<RankTest> rankTests_;
    size_t examined_ = 0;
};

} // namespace

Uses usesOf(const Function& function) { return UseFinder(function).find(); }

} // namespace slanglens::flow
