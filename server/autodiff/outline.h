#pragma once

#include "autodiff/activity.h"

namespace slanglens::autodiff {

/// A loop that the reverse sweep goes through.
struct ReversedLoop {
    /// From [MaxIters] or from counting; 0 if there is none.
    uint32_t bound = 0;
    /// The statements up to the last exit that comes before any work. A trip that leaves there is not recorded.
    size_t header = 0;
    /// The statements up to the loop's condition, after which a trip counts against the bound.
    size_t test = 0;
    /// The most trips that can be recorded.
    uint64_t capacity() const { return uint64_t{bound} + (header == 0); }
};

/// A Load of an integer that each trip of its loop changes by the same step.
struct Induction {
    Op op = Op::Add;
    /// The step, then what the first trip loads, unless that is zero.
    std::vector<ValueId> inputs;
};

/// The control flow of a function, as reverse mode needs it. The function's values are in the order of the text.
class Outline {
public:
    Outline(const Module& module, const ActiveFunction& active);

    /// The reverse sweep has something to do for the instruction, or for one nested in it.
    bool hasWork(ValueId value) const { return places_[value.index].hasWork; }
    /// Control may go from inside the instruction to the end of something around it.
    bool mayExit(ValueId value) const { return places_[value.index].outermostTarget < value.index; }
    /// For an If that exits just when its condition holds.
    bool exitsOnCondition(ValueId value) const;
    bool isTopLevel(ValueId value) const { return places_[value.index].isTopLevel; }
    /// The innermost one; none if there is no loop around the value.
    ValueId loopAround(ValueId value) const { return places_[value.index].loop; }
    const ReversedLoop& loop(ValueId value) const { return loops_.at(value.index); }
    const Induction* induction(ValueId load) const;

private:
    struct Place {
        ValueId loop;
        uint32_t outermostTarget = UINT32_MAX;
        bool hasWork = false;
        bool isTopLevel = false;
    };

    void survey(const Region& region, ValueId parent, ValueId loop);
    void addLoop(ValueId loop);
    /// `before` are the statements that come before the loop in its region.
    void findInductions(ValueId loop, std::span<const ValueId> before);

    const Module& module_;
    const ActiveFunction& active_;
    const Function& function_;
    std::vector<ValueId> locals_;
    std::vector<Place> places_;
    Map<uint32_t, ReversedLoop> loops_;
    Map<uint32_t, Induction> inductions_;
};

} // namespace slanglens::autodiff
