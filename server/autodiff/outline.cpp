#include "autodiff/outline.h"

#include "ir/analysis.h"

#include <algorithm>
#include <bit>

namespace slanglens::autodiff {
namespace {

/// The last of the statements that declares the variable, or is or holds a store to it.
ValueId lastSetter(const Function& function, std::span<const ValueId> statements, ValueId variable) {
    for (auto statement = statements.rbegin(); statement != statements.rend(); ++statement) {
        bool sets = *statement == variable;
        forEachInstruction(function, {*statement}, [&](ValueId, const Instruction& instruction) {
            sets |= instruction.op == Op::Store && instruction.operands[0] == variable;
        });
        if (sets)
            return *statement;
    }
    return {};
}

} // namespace

Outline::Outline(const Module& module, const ActiveFunction& active)
    : module_(module), active_(active), function_(active.function), locals_(localVariables(function_)),
      places_(function_.instructions.size()) {
    survey(function_.body, {}, {});
}

void Outline::survey(const Region& region, ValueId parent, ValueId loop) {
    for (const ValueId& value : region) {
        const Instruction& instruction = function_[value];
        Place& place = places_[value.index];
        place.loop = loop;
        place.isTopLevel = !parent;
        place.hasWork =
            active_.isActive(value) && instruction.op != Op::Parameter && opGroup(instruction.op) != OpGroup::Address;
        if (instruction.op == Op::Break)
            place.outermostTarget = targetOf(instruction).index;
        for (const Region& nested : instruction.regions)
            survey(nested, value, instruction.op == Op::Loop ? value : loop);
        if (instruction.op == Op::Loop && place.hasWork) {
            addLoop(value);
            findInductions(value, {region.data(), &value});
        }
        if (parent) {
            Place& outer = places_[parent.index];
            outer.hasWork |= place.hasWork;
            outer.outermostTarget = std::min(outer.outermostTarget, place.outermostTarget);
        }
    }
}

void Outline::addLoop(ValueId value) {
    const Region& body = function_[value].regions[0];
    ReversedLoop& loop = loops_[value.index];
    loop.bound = std::bit_cast<LoopHints>(function_[value].immediate).maxIterations;
    for (size_t index = 0; !hasWork(body[index]); ++index)
        if (mayExit(body[index]))
            loop.header = index + 1;
    const auto firstExit = std::ranges::find_if(body, [&](ValueId statement) { return mayExit(statement); });
    loop.test = loop.header ? loop.header : std::min<size_t>(firstExit - body.begin() + 1, body.size());
}

void Outline::findInductions(ValueId loop, std::span<const ValueId> before) {
    const Region& body = function_[loop].regions[0];
    Map<uint32_t, uint32_t> storeCounts;
    forEachInstruction(function_, body, [&](ValueId, const Instruction& instruction) {
        if (instruction.op == Op::Store)
            ++storeCounts[instruction.operands[0].index];
    });
    for (const ValueId statement : body) {
        const Instruction& store = function_[statement];
        if (store.op != Op::Store)
            continue;
        const ValueId variable = store.operands[0];
        const Instruction& next = function_[store.operands[1]];
        if (locals_[variable.index] != variable || variable.index > loop.index || storeCounts[variable.index] != 1 ||
            (next.op != Op::Add && next.op != Op::Subtract) || !isInteger(module_[next.type].scalar))
            continue;
        const ValueId current = next.operands[0];
        const ValueId step = next.operands[1];
        const bool isCurrent = current.index > loop.index && function_[current].op == Op::Load &&
                               function_[current].operands[0] == variable;
        if (!isCurrent || (step.index > loop.index && function_[step].op != Op::Constant))
            continue;
        const ValueId setter = lastSetter(function_, before, variable);
        if (setter == variable)
            inductions_[current.index] = {next.op, {step}};
        else if (setter && function_[setter].op == Op::Store)
            inductions_[current.index] = {next.op, {step, function_[setter].operands[1]}};
    }
}

bool Outline::exitsOnCondition(ValueId value) const {
    const Instruction& instruction = function_[value];
    return instruction.op == Op::If && endsInExit(function_, instruction.regions[0]) && instruction.regions[1].empty();
}

const Induction* Outline::induction(ValueId load) const {
    const auto found = inductions_.find(load.index);
    return found == inductions_.end() ? nullptr : &found->second;
}

} // namespace slanglens::autodiff
