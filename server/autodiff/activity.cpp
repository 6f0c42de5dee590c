#include "autodiff/activity.h"

#include "autodiff/rules.h"
#include "ir/analysis.h"

namespace slanglens::autodiff {
namespace {

class Graph {
public:
    explicit Graph(size_t size) : firstEdge_(size, none) {}

    void addEdge(ValueId from, ValueId to) {
        edges_.push_back({to, firstEdge_[from.index]});
        firstEdge_[from.index] = static_cast<uint32_t>(edges_.size() - 1);
    }

    std::vector<bool> reachedFrom(std::vector<ValueId> pending) const {
        std::vector<bool> isReached(firstEdge_.size());
        while (!pending.empty()) {
            const ValueId value = pending.back();
            pending.pop_back();
            if (isReached[value.index])
                continue;
            isReached[value.index] = true;
            for (uint32_t edge = firstEdge_[value.index]; edge != none; edge = edges_[edge].next)
                pending.push_back(edges_[edge].to);
        }
        return isReached;
    }

private:
    static constexpr uint32_t none = UINT32_MAX;
    struct Edge {
        ValueId to;
        uint32_t next;
    };
    std::vector<uint32_t> firstEdge_;
    std::vector<Edge> edges_;
};

/// Where derivatives can flow.
struct Flows {
    void add(ValueId value, const Instruction& instruction, const CustomCall* custom) {
        const auto& operands = instruction.operands;
        if (instruction.op == Op::Parameter && function.parameters[instruction.immediate].isDifferentiable)
            sources.push_back(value);
        if (custom)
            sources.push_back(value);
        if (instruction.op == Op::Return || (custom && custom->isAlwaysActive))
            sinks.push_back(value);
        if (instruction.op == Op::Load || instruction.op == Op::Store) {
            const ValueId base = baseAddress(function, operands[0]);
            const ValueId content = instruction.op == Op::Load ? value : operands[1];
            if (function[base].op == Op::Variable && mayVary(content))
                instruction.op == Op::Load ? connect(base, content) : connect(content, base);
        } else if (custom || instruction.op == Op::Return || (isPure(instruction.op) && mayVary(value))) {
            for (size_t position = 0; position < operands.size(); ++position)
                if (dependsOn(instruction.op, position) && mayVary(operands[position]))
                    connect(operands[position], value);
        }
    }

    bool mayVary(ValueId value) const { return holdsDerivative(module[function[value].type]); }

    void connect(ValueId from, ValueId to) {
        forward.addEdge(from, to);
        backward.addEdge(to, from);
    }

    const Module& module;
    const Function& function;
    Graph forward{function.instructions.size()};
    Graph backward{function.instructions.size()};
    std::vector<ValueId> sources, sinks;
};

} // namespace

ActiveFunction::ActiveFunction(const Module& module, const Function& function, const CustomCalls& customCalls)
    : function(function), customCalls_(customCalls) {
    Flows flows{module, function};
    forEachInstruction(function, function.body, [&](ValueId value, const Instruction& instruction) {
        flows.add(value, instruction, customCall(instruction));
    });
    const std::vector<bool> isUseful = flows.backward.reachedFrom(flows.sinks);
    isActive_ = flows.forward.reachedFrom(flows.sources);
    forEachInstruction(function, function.body, [&](ValueId value, const Instruction& instruction) {
        if (narrowsAddress(instruction.op))
            isActive_[value.index] = isActive(instruction.operands[0]);
        else if (instruction.op == Op::Store)
            isActive_[value.index] = isActive(instruction.operands[0]) && flows.mayVary(instruction.operands[1]);
        else if (!isUseful[value.index])
            isActive_[value.index] = false;
    });
}

bool ActiveFunction::involves(const Instruction& instruction, size_t position) const {
    const ValueId operand = instruction.operands[position];
    const bool isAddress = function[operand].op == Op::Variable || narrowsAddress(function[operand].op);
    return isActive(operand) && !isAddress && dependsOn(instruction.op, position);
}

const CustomCall* ActiveFunction::customCall(const Instruction& instruction) const {
    const auto found = instruction.op == Op::Call ? customCalls_.find(calleeOf(instruction).index) : customCalls_.end();
    return found == customCalls_.end() ? nullptr : &found->second;
}

} // namespace slanglens::autodiff
