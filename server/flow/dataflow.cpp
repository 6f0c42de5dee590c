#include "flow/dataflow.h"

namespace slanglens::flow {

bool Dataflow::State::join(const State& other, const FactTable& absorbed) {
    if (!other.isReachable)
        return false;
    if (!isReachable) {
        *this = other;
        return true;
    }
    return slots.join(other.slots, absorbed);
}

Dataflow::Bits Dataflow::get(const void* variable, const void* part) const {
    const auto slot = slots_.find({variable, part});
    return slot != slots_.end() ? state_.slots.get(slot->second) : 0;
}

void Dataflow::set(const void* variable, Bits bits, const void* part) {
    if (bits == get(variable, part))
        return;
    const uint32_t slot = slots_.try_emplace({variable, part}, static_cast<uint32_t>(slots_.size())).first->second;
    state_.slots.set(slot, bits);
}

// Once a test has let some paths jump to a target, it decides who gets to any point before that target.
Dataflow::Bits Dataflow::escapeBits(const Target& target) const {
    return get(target.stmt, target.isContinue ? target.stmt : nullptr);
}

void Dataflow::setEscapeBits(const Target& target, Bits bits) {
    set(target.stmt, bits, target.isContinue ? target.stmt : nullptr);
}

Dataflow::Bits Dataflow::control() const {
    Bits bits = tested_;
    for (const Target& target : targets_)
        bits |= escapeBits(target);
    return bits;
}

std::vector<uint32_t> Dataflow::jumpCounts() const {
    std::vector<uint32_t> counts;
    counts.reserve(targets_.size());
    for (const Target& target : targets_)
        counts.push_back(target.jumps);
    return counts;
}

void Dataflow::noteEscapes(const std::vector<uint32_t>& countsBefore, Bits tested) {
    for (size_t i = 0; i < countsBefore.size(); i++)
        if (targets_[i].jumps != countsBefore[i])
            setEscapeBits(targets_[i], escapeBits(targets_[i]) | tested);
}

void Dataflow::openTarget(const Stmt* stmt, bool isContinue) { targets_.push_back({stmt, isContinue}); }

void Dataflow::closeTarget() {
    state_.join(targets_.back().arriving);
    setEscapeBits(targets_.back(), 0);
    targets_.pop_back();
}

void Dataflow::jump(const Stmt* to, bool isContinue) {
    for (Target& target : targets_)
        if (target.stmt == to && target.isContinue == isContinue) {
            target.arriving.join(state_, target.lastArrived);
            target.lastArrived = state_.slots;
            target.jumps++;
        }
    state_.isReachable = false;
}

bool Dataflow::run() {
    state_.isReachable = true;
    openTarget(nullptr);
    walk(&function.body);
    if (state_.isReachable)
        leave(nullptr);
    return state_.isReachable;
}

void Dataflow::walk(const Stmt* stmt) {
    if (!stmt || !state_.isReachable)
        return;
    switch (stmt->kind) {
    case StmtKind::Block: walkBlock(*stmt); break;
    case StmtKind::Expression: evaluate(*stmt->value); break;
    case StmtKind::Declare: declare(*stmt->variable, stmt->value); break;
    case StmtKind::If: walkIf(*stmt); break;
    case StmtKind::Loop:
    case StmtKind::Unroll: walkLoop(*stmt); break;
    case StmtKind::Switch: walkSwitch(*stmt); break;
    case StmtKind::Catch: walkCatch(*stmt); break;
    case StmtKind::Break: jump(stmt->target, false); break;
    case StmtKind::Continue: jump(stmt->target, true); break;
    case StmtKind::Return:
        leave(stmt);
        jump(nullptr, false);
        break;
    case StmtKind::Throw: evaluate(*stmt->value); [[fallthrough]];
    case StmtKind::Discard:
    case StmtKind::InlineCuda: state_.isReachable = false; break;
    case StmtKind::Case:
    case StmtKind::Defer: break;
    }
}

void Dataflow::walkBlock(const Stmt& block) {
    openTarget(&block);
    for (const Stmt* stmt : block.statements)
        walk(stmt);
    closeTarget();
    for (size_t i = block.statements.size(); i-- > 0;)
        if (block.statements[i]->kind == StmtKind::Defer)
            walk(block.statements[i]->body);
}

void Dataflow::walkIf(const Stmt& branch) {
    if (const auto known = decide(*branch.value)) {
        walk(*known ? branch.body : branch.other);
        return;
    }
    const Bits tested = test(*branch.value);
    const auto counts = tested ? jumpCounts() : std::vector<uint32_t>();
    const Bits outer = std::exchange(tested_, tested_ | tested);
    State other = state_;
    walk(branch.body);
    std::swap(state_, other);
    walk(branch.other);
    state_.join(other);
    tested_ = outer;
    noteEscapes(counts, tested);
}

void Dataflow::testLoop(const Stmt& loop) {
    if (!state_.isReachable || (loop.kind == StmtKind::Loop && !loop.value))
        return;
    const bool isCounted = loop.kind == StmtKind::Unroll;
    const auto known = isCounted ? std::nullopt : knownValue(function.program, *loop.value);
    const Bits tested = known || isCounted ? 0 : test(*loop.value);
    Target& end = targets_.back();
    setEscapeBits(end, escapeBits(end) | tested);
    if (known.value_or(0) == 0)
        end.arriving.join(state_);
    state_.isReachable = known.value_or(1) != 0;
}

/// Gives the facts of what ends the loop.
Dataflow::Bits Dataflow::walkRound(const Stmt& loop) {
    if (!loop.testsAfter)
        testLoop(loop);
    openTarget(&loop, true);
    walk(loop.body);
    closeTarget();
    if (state_.isReachable && loop.step && loop.kind == StmtKind::Loop)
        evaluate(*loop.step);
    if (loop.testsAfter)
        testLoop(loop);
    return escapeBits(targets_.back());
}

void Dataflow::walkLoop(const Stmt& loop) {
    enterLoop(loop);
    const auto counts = jumpCounts();
    openTarget(&loop);
    // A fact may need one round for each variable that it passes through. Past this many, some go unnoticed.
    constexpr uint32_t mostRepeats = 64;
    LoopHead known = loopHeads_[&loop];
    State head = state_;
    head.slots.join(known.settled, known.entered);
    known.entered = state_.slots;
    Bits tested = 0;
    do {
        state_ = head;
        tested |= walkRound(loop);
        if (state_.isReachable)
            repeating_.insert(&loop);
    } while (head.join(state_) && known.repeats++ < mostRepeats);
    known.settled = head.slots;
    loopHeads_[&loop] = std::move(known);
    state_.isReachable = false;
    closeTarget();
    noteEscapes(counts, tested);
}

void Dataflow::walkSwitch(const Stmt& choice) {
    const Bits tested = test(*choice.value);
    const auto counts = jumpCounts();
    const Bits outer = std::exchange(tested_, tested_ | tested);
    const State entry = state_;
    openTarget(&choice);
    state_.isReachable = false;
    bool hasDefault = false;
    for (const Stmt* stmt : choice.statements) {
        if (stmt->kind == StmtKind::Case) {
            hasDefault |= stmt->value == nullptr;
            state_.join(entry);
        }
        walk(stmt);
    }
    if (!hasDefault)
        state_.join(entry);
    closeTarget();
    tested_ = outer;
    noteEscapes(counts, tested);
}

void Dataflow::walkCatch(const Stmt& guarded) {
    State handled = state_;
    walk(guarded.body);
    // An error may come from anywhere in the body, also where the body never reaches its end.
    handled.join({true, state_.slots});
    std::swap(state_, handled);
    walk(guarded.other);
    state_.join(handled);
}

} // namespace slanglens::flow
