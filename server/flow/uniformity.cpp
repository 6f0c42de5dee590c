#include "flow/uniformity.h"

#include "base/text.h"
#include "flow/dataflow.h"

namespace slanglens::flow {
namespace {

constexpr Dataflow::Bits threadIndex = Dataflow::Bits{1} << 63;

constexpr Dataflow::Bits operandBit(size_t operand) { return operand < 63 ? Dataflow::Bits{1} << operand : 0; }

bool isThreadSemantic(const Decl& parameter) {
    const std::string semantic = semanticOf(parameter);
    return semantic == "sv_dispatchthreadid" || semantic == "sv_groupthreadid" || semantic == "sv_groupindex";
}

/// Memory holds one value for the whole block, so a load depends on its address alone. A struct's fields are followed
/// one by one while it stays in a local, and no further: a guess there would blame barriers that are right.
class Dependence final : Dataflow {
public:
    Dependence(const Function& checked, const UniformityOf& ofCallee, Findings& findings)
        : Dataflow(checked), ofCallee_(ofCallee), findings_(findings) {}

    Uniformity analyse() {
        const Decl& decl = function.decl;
        const size_t first = decl.thisType && decl.kind != DeclKind::Constructor ? 1 : 0;
        for (size_t i = 0; i < decl.parameters.size(); i++)
            set(decl.parameters[i], isThreadSemantic(*decl.parameters[i]) ? threadIndex : operandBit(first + i));
        summary_.outputs.resize(decl.parameters.size());
        run();
        return summary_;
    }

private:
    Bits test(const Expr& condition) override {
        const Bits bits = evaluate(condition);
        if (bits & threadIndex)
            lastDivergence_ = &condition;
        return bits;
    }

    Bits evaluate(const Expr& expr) override {
        switch (expr.kind) {
        case ExprKind::Variable: return get(expr.target.decl);
        case ExprKind::Field:
            if (const Expr& whole = *expr.operands[0]; whole.kind == ExprKind::Variable)
                return get(whole.target.decl) | get(whole.target.decl, expr.target.decl);
            break;
        case ExprKind::Assign: {
            const Bits bits = evaluate(*expr.operands[1]) | (expr.readsTarget ? evaluate(*expr.operands[0]) : 0);
            store(*expr.operands[0], bits);
            return bits;
        }
        case ExprKind::Call: return call(expr);
        default: break;
        }
        Bits bits = 0;
        for (const Expr* operand : expr.operands)
            bits |= evaluate(*operand);
        return expr.kind == ExprKind::Aggregate && isStruct(expr.type) ? 0 : bits;
    }

    Bits call(const Expr& expr) {
        Decl& callee = *expr.target.decl;
        std::vector<Bits> operands;
        Bits all = 0;
        for (size_t i = 0; i < expr.operands.size(); i++) {
            const Bits bits = evaluate(*expr.operands[i]);
            operands.push_back(directionOf(function.program, expr, i) == Direction::Out ? 0 : bits);
            all |= operands.back();
        }
        const bool isKnown = !isLibrary(callee) && expr.derivatives.empty();
        Uniformity summary;
        if (isLibrary(callee))
            summary.hasBarrier = callee.attribute(NAME("__barrier")) != nullptr;
        else
            summary = ofCallee_(callee);
        const auto atCall = [&](Bits inCallee) {
            Bits bits = inCallee & threadIndex;
            for (size_t i = 0; i < operands.size(); i++)
                bits |= inCallee & operandBit(i) ? operands[i] : 0;
            return bits;
        };
        if (summary.hasBarrier)
            reachBarrier(expr, atCall(summary.barrier));

        all |= callee.attribute(NAME("__varying")) ? threadIndex : 0;
        const size_t first = expr.hasReceiver ? 1 : 0;
        for (size_t i = first; i < expr.operands.size(); i++)
            if (mayWrite(directionOf(function.program, expr, i)) && !isStruct(expr.operands[i]->type))
                store(*expr.operands[i],
                      isKnown && i - first < summary.outputs.size() ? atCall(summary.outputs[i - first]) : all);
        if (isStruct(expr.type) || callee.attribute(NAME("__uniform")))
            return 0;
        return isKnown ? atCall(summary.result) : all;
    }

    void reachBarrier(const Expr& call, Bits inCallee) {
        const Bits here = control();
        summary_.hasBarrier = true;
        summary_.barrier |= (here | inCallee) & ~threadIndex;
        if (!((here | inCallee) & threadIndex) || !reported_.insert(&call).second)
            return;
        const Decl& callee = *call.target.decl;
        const std::string barrier =
            isLibrary(callee) ? "this barrier" : concat("the barrier in '", displayName(callee), '\'');
        Finding finding{
            Code::DivergentBarrier, call.span,
            concat("whether a thread reaches ", barrier, " depends on its index, but every thread of the block must")};
        if ((here & threadIndex) && lastDivergence_)
            finding.remarks.push_back({lastDivergence_->span, "this differs between threads"});
        findings_.push_back(std::move(finding));
    }

    void store(const Expr& place, Bits bits) {
        const Expr* part = &place;
        for (; isPartOfOperand(*part); part = part->operands[0]) {
            for (const Expr* index : part->operands.subspan(1))
                bits |= evaluate(*index);
            if (part->operands[0]->kind == ExprKind::Variable)
                break;
        }
        const Expr& root = rootOf(place);
        const Decl* variable = root.target.decl;
        if (root.kind != ExprKind::Variable ||
            (variable->kind != DeclKind::Parameter && variable->storage != sema::Storage::Local))
            return;
        const Decl* field = part->kind == ExprKind::Field ? part->target.decl : nullptr;
        const bool isWhole = &place == &root || (field && part == &place);
        if (!field && isStruct(root.type) && &place != &root)
            return;
        set(variable, bits | control() | (isWhole ? 0 : get(variable, field)), field);
    }

    void declare(Decl& variable, const Expr* value) override { set(&variable, value ? evaluate(*value) : 0); }

    void leave(const Stmt* stmt) override {
        if (stmt && stmt->value)
            summary_.result |= evaluate(*stmt->value) | control();
        for (size_t i = 0; i < summary_.outputs.size(); i++)
            if (mayWrite(function.decl.parameters[i]->direction))
                summary_.outputs[i] |= get(function.decl.parameters[i]);
    }

    const UniformityOf& ofCallee_;
    Findings& findings_;
    Uniformity summary_;
    const Expr* lastDivergence_ = nullptr;
    Set<const Expr*> reported_;
};

} // namespace

Uniformity analyseUniformity(const Function& function, const UniformityOf& ofCallee, Findings& findings) {
    return Dependence(function, ofCallee, findings).analyse();
}

} // namespace slanglens::flow
