#include "ir/trip_count.h"

#include "ir/analysis.h"
#include "ir/folder.h"

namespace slanglens::ir {
namespace {

using Constant = std::optional<uint64_t>;

/// Runs the part of a loop that depends on constants alone. An exit that it cannot decide only ends the loop sooner.
struct Simulation {
    /// Says whether the region surely leaves the loop.
    bool run(const Region& region) {
        for (const ValueId value : region) {
            const Instruction& instruction = function[value];
            if (instruction.op == Op::Break || instruction.op == Op::Return)
                return true;
            const Constant condition = instruction.op == Op::If ? get(instruction.operands[0]) : std::nullopt;
            if (condition) {
                hasDecided = true;
                if (run(instruction.regions[*condition ? 0 : 1]))
                    return true;
            } else if (instruction.op == Op::Store) {
                assign(instruction.operands[0], get(instruction.operands[1]));
            } else if (instruction.regions.empty()) {
                const Constant result = compute(value, instruction);
                constants[value.index] = result;
            } else {
                forgetStores(instruction);
            }
        }
        return false;
    }

    Constant compute(ValueId value, const Instruction& instruction) {
        switch (instruction.op) {
        case Op::Constant: return instruction.immediate;
        case Op::Zero: return module[instruction.type].kind == TypeKind::Scalar ? Constant(0) : std::nullopt;
        case Op::Variable: return isCounter(value) ? Constant(0) : std::nullopt;
        case Op::Load: return isCounter(instruction.operands[0]) ? get(instruction.operands[0]) : std::nullopt;
        default: break;
        }
        std::array<uint64_t, 3> bits{};
        const size_t count = instruction.operands.size();
        if (!isPure(instruction.op) || count == 0 || count > bits.size())
            return std::nullopt;
        for (size_t position = 0; position < count; ++position) {
            const Constant operand = get(instruction.operands[position]);
            if (!operand)
                return std::nullopt;
            bits[position] = *operand;
        }
        if (instruction.op == Op::Select)
            return bits[bits[0] ? 1 : 2];
        return foldScalar(module, instruction.op, instruction.type, function[instruction.operands[0]].type,
                          std::span(bits).first(count));
    }

    bool isCounter(ValueId pointer) const {
        return locals[pointer.index] == pointer &&
               module[module[function[pointer].type].element].kind == TypeKind::Scalar;
    }

    void assign(ValueId pointer, Constant value) {
        if (isCounter(pointer))
            constants[pointer.index] = value;
        else if (const ValueId variable = locals[pointer.index])
            constants[variable.index] = std::nullopt;
    }

    void forgetStores(const Instruction& control) {
        for (const Region& region : control.regions)
            forEachInstruction(function, region, [&](ValueId, const Instruction& instruction) {
                if (instruction.op == Op::Store)
                    assign(instruction.operands[0], std::nullopt);
            });
    }

    Constant get(ValueId value) const {
        const auto found = constants.find(value.index);
        return found == constants.end() ? before(value) : found->second;
    }

    const Module& module;
    const Function& function;
    std::span<const ValueId> locals;
    const ConstantBeforeLoop& before;
    /// For a Variable, what it holds.
    Map<uint32_t, Constant> constants;
    bool hasDecided = false;
};

} // namespace

std::optional<uint32_t> countTrips(const Module& module, const Function& function, ValueId loop,
                                   std::span<const ValueId> locals, const ConstantBeforeLoop& before, uint32_t limit) {
    Simulation simulation{module, function, locals, before};
    for (uint32_t trips = 1; trips <= limit; ++trips) {
        simulation.hasDecided = false;
        if (simulation.run(function[loop].regions[0]))
            return trips;
        if (!simulation.hasDecided)
            break;
    }
    return std::nullopt;
}

} // namespace slanglens::ir
