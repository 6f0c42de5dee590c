#include "autodiff/checkpoints.h"

#include "ir/analysis.h"

#include <algorithm>

namespace slanglens::autodiff {
namespace {

constexpr uint64_t unlimited = UINT64_MAX / 4;
/// Trips beyond this many, and those of a loop with no bound, weigh the same.
constexpr uint64_t maxWeight = 1 << 24;

/// A flow network, for finding the smallest cut between the starts and the ends that lies nearest to the starts.
class Network {
public:
    explicit Network(size_t size) : isEnd(size), isBeforeCut(size), firstEdge_(size, none), reachedBy_(size, none) {}

    void addEdge(uint32_t from, uint32_t to, uint64_t capacity) {
        addHalf(from, to, capacity);
        addHalf(to, from, 0);
    }

    void addStart(uint32_t start) {
        while (!isBeforeCut[start])
            augment(start);
    }

    std::vector<bool> isEnd;
    std::vector<bool> isBeforeCut;

private:
    static constexpr uint32_t none = UINT32_MAX;
    struct Edge {
        uint32_t to, next;
        uint64_t capacity;
    };

    void addHalf(uint32_t from, uint32_t to, uint64_t capacity) {
        edges_.push_back({to, firstEdge_[from], capacity});
        firstEdge_[from] = static_cast<uint32_t>(edges_.size() - 1);
    }

    /// What cannot reach an end now never will, so later searches pass it by.
    void augment(uint32_t start) {
        const uint32_t end = search(start);
        uint64_t flow = unlimited;
        for (uint32_t node = end; end != none && node != start; node = edges_[reachedBy_[node] ^ 1].to)
            flow = std::min(flow, edges_[reachedBy_[node]].capacity);
        for (uint32_t node = end; end != none && node != start; node = edges_[reachedBy_[node] ^ 1].to) {
            edges_[reachedBy_[node]].capacity -= flow;
            edges_[reachedBy_[node] ^ 1].capacity += flow;
        }
        for (const uint32_t node : queue_) {
            reachedBy_[node] = none;
            isBeforeCut[node] = end == none;
        }
    }

    uint32_t search(uint32_t start) {
        queue_.assign(1, start);
        for (size_t index = 0; index < queue_.size(); ++index)
            for (uint32_t edge = firstEdge_[queue_[index]]; edge != none; edge = edges_[edge].next) {
                const uint32_t to = edges_[edge].to;
                if (edges_[edge].capacity == 0 || to == start || reachedBy_[to] != none || isBeforeCut[to])
                    continue;
                reachedBy_[to] = edge;
                queue_.push_back(to);
                if (isEnd[to])
                    return to;
            }
        return none;
    }

    std::vector<uint32_t> firstEdge_, reachedBy_, queue_;
    std::vector<Edge> edges_;
};

/// Each value is two nodes, its use and its definition, and cutting the edge between them means keeping the value.
/// A definition leads on to the uses of its operands, or is an end if the value cannot be computed again.
struct Planner {
    static uint32_t use(ValueId value) { return 2 * value.index; }
    static uint32_t definition(ValueId value) { return 2 * value.index + 1; }

    bool isRecomputable(ValueId value) const {
        const Instruction& instruction = function[value];
        if (outline.isTopLevel(value))
            return false;
        if (outline.induction(value))
            return true;
        if (instruction.op == Op::Load)
            return isReadOnly(module, function, instruction.operands[0]);
        if (!isPure(instruction.op))
            return false;
        const bool isCostly = opGroup(instruction.op) == OpGroup::Math || instruction.op == Op::Divide;
        if (instruction.retention == Retention::Cheapest)
            return !isCostly || outline.loopAround(value);
        return instruction.retention == Retention::Recompute || instruction.operands.empty();
    }

    std::span<const ValueId> inputsOf(ValueId value) const {
        if (const Induction* induction = outline.induction(value))
            return induction->inputs;
        const std::span operands = function[value].operands;
        return function[value].op == Op::Detach ? operands.first(1) : operands;
    }

    uint64_t costOfKeeping(ValueId value) const {
        if (outline.isTopLevel(value))
            return 0;
        if (function[value].retention == Retention::Recompute && isRecomputable(value))
            return unlimited;
        uint64_t weight = 1;
        for (ValueId loop = outline.loopAround(value); loop; loop = outline.loopAround(loop)) {
            const ReversedLoop& reversed = outline.loop(loop);
            weight = std::min(weight * (reversed.bound ? reversed.capacity() : maxWeight), maxWeight);
        }
        return weight * (module[function[value].type].size + 1);
    }

    /// Visits the needed values and, while `visit` says so, those they are computed from.
    void walk(const std::function<bool(ValueId)>& visit) const {
        std::vector<bool> isSeen(function.instructions.size());
        for (std::vector<ValueId> pending(needed.begin(), needed.end()); !pending.empty();) {
            const ValueId value = pending.back();
            pending.pop_back();
            if (isSeen[value.index])
                continue;
            isSeen[value.index] = true;
            if (visit(value))
                pending.insert(pending.end(), inputsOf(value).begin(), inputsOf(value).end());
        }
    }

    const Module& module;
    const Function& function;
    const Outline& outline;
    std::span<const ValueId> needed;
};

} // namespace

std::vector<Recovery> planRecovery(const Module& module, const Function& function, const Outline& outline,
                                   std::span<const ValueId> needed) {
    const Planner planner{module, function, outline, needed};
    Network network(2 * function.instructions.size());
    planner.walk([&](ValueId value) {
        network.addEdge(Planner::use(value), Planner::definition(value), planner.costOfKeeping(value));
        if (!planner.isRecomputable(value)) {
            network.isEnd[Planner::definition(value)] = true;
            return false;
        }
        for (const ValueId input : planner.inputsOf(value))
            network.addEdge(Planner::definition(value), Planner::use(input), unlimited);
        return true;
    });
    for (const ValueId value : needed)
        network.addStart(Planner::use(value));
    std::vector<Recovery> plan(function.instructions.size());
    planner.walk([&](ValueId value) {
        plan[value.index] = network.isBeforeCut[Planner::definition(value)] ? Recovery::Recomputed : Recovery::Kept;
        return plan[value.index] == Recovery::Recomputed;
    });
    return plan;
}

} // namespace slanglens::autodiff
