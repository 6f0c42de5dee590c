#include "ir/analysis.h"
#include "ir/simplify.h"

#include <bit>

namespace slanglens::ir {
namespace {

/// Marks what has an effect, and then what that needs.
class Liveness {
public:
    Liveness(const Module& module, const Function& function)
        : module_(module), function_(function), locals_(localVariables(function)), isLive_(locals_.size()),
          parent_(locals_.size()), firstFollower_(locals_.size()), nextFollower_(locals_.size()) {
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

    bool mayBeOutOfBounds(ValueId pointer) const {
        const Instruction& address = function_[pointer];
        return isIndexing(address.op) || (narrowsAddress(address.op) && mayBeOutOfBounds(address.operands[0]));
    }

    bool mustStay(const Instruction& instruction) const {
        switch (instruction.op) {
        case Op::Parameter: return true;
        case Op::Load:
            return module_.awaitsChecks && instruction.phase == Phase::Primal &&
                   mayBeOutOfBounds(instruction.operands[0]);
        case Op::InlineCuda: return !module_.effectFreeCuda.contains(instruction.immediate);
        case Op::Variable:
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

    const Module& module_;
    const Function& function_;
    std::vector<ValueId> locals_;
    std::vector<bool> isLive_;
    std::vector<ValueId> parent_, firstFollower_, nextFollower_, pending_;
};

void keepLive(Function& function, Region& region, const Liveness& liveness) {
    std::erase_if(region, [&](ValueId value) { return !liveness.isLive(value); });
    for (const ValueId value : region)
        for (Region& nested : function[value].regions)
            keepLive(function, nested, liveness);
}

/// Moves the instructions of the body to a new table.
struct Sweep {
    void move(Region& region) {
        for (ValueId& value : region) {
            Instruction instruction = std::move(function[value]);
            value = renumbered[value.index] = {static_cast<uint32_t>(kept.size())};
            kept.emplace_back();
            for (ValueId& operand : instruction.operands)
                operand = renumbered[operand.index];
            if (instruction.op == Op::Break)
                instruction.immediate = renumbered[instruction.immediate].index;
            for (Region& nested : instruction.regions)
                move(nested);
            kept[value.index] = std::move(instruction);
        }
    }

    Function& function;

    std::vector<ValueId> renumbered = std::vector<ValueId>(function.instructions.size());
    std::vector<Instruction> kept;
};

} // namespace

void unlinkDeadCode(Module& module, FunctionId function) {
    keepLive(module[function], module[function].body, Liveness(module, module[function]));
}

void removeDeadCode(Module& module, FunctionId function) {
    unlinkDeadCode(module, function);
    Sweep sweep{module[function]};
    sweep.kept.reserve(module[function].instructions.size());
    sweep.move(module[function].body);
    module[function].instructions = std::move(sweep.kept);
}

} // namespace slanglens::ir
