#include "ir/analysis.h"

#include <algorithm>

namespace slanglens::ir {

bool isPure(Op op) { return opGroup(op) <= OpGroup::Place && op != Op::Variable; }

ValueId baseAddress(const Function& function, ValueId pointer) {
    while (narrowsAddress(function[pointer].op))
        pointer = function[pointer].operands[0];
    return pointer;
}

bool isReadOnly(const Module& module, const Function& function, ValueId pointer) {
    const Instruction& base = function[baseAddress(function, pointer)];
    if (base.op != Op::GlobalAddress)
        return false;
    const Storage storage = module.globals[base.immediate].storage;
    return storage == Storage::Constant || storage == Storage::Uniform;
}

bool endsInExit(const Function& function, const Region& region) {
    return !region.empty() && (function[region.back()].op == Op::Break || function[region.back()].op == Op::Return);
}

std::vector<ValueId> localVariables(const Function& function) {
    std::vector<ValueId> variables(function.instructions.size());
    std::vector<bool> escapes(variables.size());
    forEachInstruction(function, function.body, [&](ValueId value, const Instruction& instruction) {
        const bool narrows = narrowsAddress(instruction.op);
        if (instruction.op == Op::Variable)
            variables[value.index] = value;
        else if (narrows)
            variables[value.index] = variables[instruction.operands[0].index];
        const bool accesses = narrows || instruction.op == Op::Load || instruction.op == Op::Store;
        for (size_t position = accesses; position < instruction.operands.size(); ++position)
            if (const ValueId variable = variables[instruction.operands[position].index])
                escapes[variable.index] = true;
    });
    for (ValueId& variable : variables)
        if (variable && escapes[variable.index])
            variable = {};
    return variables;
}

std::vector<FunctionId> calleesFirst(const Module& module, std::span<const FunctionId> roots) {
    std::vector<FunctionId> order;
    std::vector<bool> seen(module.functions.size());
    const auto visit = [&](const auto& self, FunctionId id) -> void {
        if (seen[id.index])
            return;
        seen[id.index] = true;
        forEachInstruction(module[id], module[id].body, [&](ValueId, const Instruction& instruction) {
            if (instruction.op == Op::Call)
                self(self, calleeOf(instruction));
        });
        order.push_back(id);
    };
    for (const FunctionId root : roots)
        visit(visit, root);
    return order;
}

} // namespace slanglens::ir
