#include "ir/analysis.h"
#include "ir/simplify.h"

#include <bit>

namespace slanglens::ir {
namespace {

/// Marks what has an effect, and then what that needs.
class Liveness {
public:
    explicit Liveness(const Function& function)
        : function_(function), locals_(localVariables(function)), isLive_(locals_.size()), parent_(locals_.size()),
          firstFollower_(locals_.size()), nextFollower_(locals_.size()) {
        scan(function.body, {});
        while (!pending_.empty()) {
            const ValueId value = pending_.back();
            pending_.pop_back();
            mark(parent_[value.index]);
            for (const ValueId operand : function[value].operands)
                mark(operand);
            for (ValueId next = firstFollower_[value.index]; next; next = nextFollower_[next.index])
                mark(next);
        }
    }

    bool isLive(ValueId value) const { return isLive_[value.index]; }

private:
    void scan(const Region& region, ValueId parent) {
        for (const ValueId value : region) {
            const Instruction& instruction = function_[value];
            parent_[value.index] = parent;
            if (instruction.op == Op::Store && locals_[instruction.operands[0].index])
                follow(locals_[instruction.operands[0].index], value);
            else if (instruction.op == Op::Break)
                follow(targetOf(instruction), value);
            else if (mustStay(instruction))
                mark(value);
            for (const Region& nested : instruction.regions)
                scan(nested, value);
        }
    }

    static bool mustStay(const Instruction& instruction) {
        switch (instruction.op) {
        case Op::Parameter: return true;
        case Op::Variable:
        case Op::Load:
        case Op::Block:
        case Op::If: return false;
        // Never ending is an effect.
        case Op::Loop: return std::bit_cast<LoopHints>(instruction.immediate).maxIterations == 0;
        default: return !isPure(instruction.op);
        }
    }

    /// `follower` is live if `leader` is.
    void follow(ValueId leader, ValueId follower) {
        nextFollower_[follower.index] = firstFollower_[leader.index];
        firstFollower_[leader.index] = follower;
    }

    void mark(ValueId value) {
        if (!value || isLive_[value.index])
            return;
        isLive_[value.index] = true;
        pending_.push_back(value);
    }

    const Function& function_;
    std::vector<ValueId> locals_;
    std::vector<bool> isLive_;
    std::vector<ValueId> parent_, firstFollower_, nextFollower_, pending_;
};

/// Moves the live instructions to a new table.
struct Sweep {
    void keepLive(Region& region) {
        std::erase_if(region, [&](ValueId value) { return !liveness.isLive(value); });
        for (ValueId& value : region) {
            Instruction instruction = std::move(function[value]);
            value = renumbered[value.index] = {static_cast<uint32_t>(kept.size())};
            kept.emplace_back();
            for (ValueId& operand : instruction.operands)
                operand = renumbered[operand.index];
            if (instruction.op == Op::Break)
                instruction.immediate = renumbered[instruction.immediate].index;
            for (Region& nested : instruction.regions)
                keepLive(nested);
            kept[value.index] = std::move(instruction);
        }
    }

    Function& function;
    Liveness liveness{function};
    std::vector<ValueId> renumbered = std::vector<ValueId>(function.instructions.size());
    std::vector<Instruction> kept;
};

} // namespace

void removeDeadCode(Module& module, FunctionId function) {
    Sweep sweep{module[function]};
    sweep.kept.reserve(module[function].instructions.size());
    sweep.keepLive(module[function].body);
    module[function].instructions = std::move(sweep.kept);
}

} // namespace slanglens::ir
