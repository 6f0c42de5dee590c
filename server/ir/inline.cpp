#include "base/map.h"
#include "ir/analysis.h"
#include "ir/rewriter.h"
#include "ir/simplify.h"

#include <algorithm>

namespace slanglens::ir {
namespace {

bool returnsEarly(const Function& function) {
    bool found = false;
    forEachInstruction(function, function.body, [&](ValueId value, const Instruction& instruction) {
        found |= instruction.op == Op::Return && value != function.body.back();
    });
    return found;
}

class InlinedBody : Rewriter {
public:
    InlinedBody(Builder& out, const Function& callee, std::span<const ValueId> arguments)
        : Rewriter(out, callee), arguments_(arguments), call_(out.origin), phase_(out.phase) {}

    ValueId emit() {
        const bool hasResult = source.result && source.result != Module::voidType();
        if (returnsEarly(source)) {
            slot_ = hasResult ? out.variable(source.result) : ValueId{};
            block_ = out.open(Op::Block);
        }
        rewriteRegion(source.body);
        if (block_)
            out.close();
        out.origin = call_;
        out.phase = phase_;
        if (slot_)
            return out.load(slot_);
        return hasResult && !result_ ? out.emit(Op::Zero, source.result) : result_;
    }

private:
    ValueId rewrite(ValueId value, const Instruction& instruction) override {
        if (instruction.op == Op::Parameter)
            return arguments_[instruction.immediate];
        out.origin = chained(instruction.origin);
        out.phase = std::max(phase_, instruction.phase);
        if (instruction.op != Op::Return)
            return copy(value);
        if (!instruction.operands.empty())
            result_ = mapped(instruction.operands[0]);
        if (slot_ && !instruction.operands.empty())
            out.store(slot_, result_);
        if (block_)
            out.leave(block_);
        return {};
    }

    OriginId chained(OriginId origin) {
        if (!origin || !call_)
            return origin ? origin : call_;
        if (const auto found = origins_.find(origin.index); found != origins_.end())
            return found->second;
        Origin copied = module[origin];
        copied.caller = chained(copied.caller);
        return origins_[origin.index] = module.addOrigin(std::move(copied));
    }

    std::span<const ValueId> arguments_;
    OriginId call_;
    Phase phase_;
    ValueId slot_, block_, result_;
    Map<uint32_t, OriginId> origins_;
};

class Inliner : public Rewriter {
public:
    Inliner(Builder& out, const Function& source, const std::function<bool(FunctionId)>& shouldInline)
        : Rewriter(out, source), shouldInline_(shouldInline) {}

private:
    ValueId rewrite(ValueId value, const Instruction& instruction) override {
        if (instruction.op != Op::Call || !shouldInline_(calleeOf(instruction)))
            return copy(value);
        return emitInline(out, module[calleeOf(instruction)], mappedOperands(instruction));
    }

    const std::function<bool(FunctionId)>& shouldInline_;
};

} // namespace

ValueId emitInline(Builder& out, const Function& callee, std::span<const ValueId> arguments) {
    return InlinedBody(out, callee, arguments).emit();
}

void inlineCalls(Module& module, FunctionId function, const std::function<bool(FunctionId)>& shouldInline) {
    const auto isCall = [](const Instruction& instruction) { return instruction.op == Op::Call; };
    if (std::ranges::any_of(module[function].instructions, isCall))
        rewriteFunction<Inliner>(module, function, shouldInline);
}

} // namespace slanglens::ir
