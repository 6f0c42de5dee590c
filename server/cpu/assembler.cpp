#include "cpu/assembler.h"

namespace slanglens::cpu {

std::optional<uint64_t> Assembler::constantOf(Register value) const {
    return spreadOf(value) == Spread::Constant ? std::optional(linker_[value].bits) : std::nullopt;
}

Spread Assembler::spreadOf(std::span<const Register> inputs) const {
    Spread spread = Spread::Constant;
    for (const Register input : inputs)
        spread = std::max(spread, spreadOf(input));
    return spread;
}

Register Assembler::compute(Operation operation, Width width, std::vector<Register> inputs) {
    const Spread spread = spreadOf(inputs);
    if (spread == Spread::Constant)
        return linker_.fold(operation, width, inputs);
    Computation computation{operation.run, {}};
    std::ranges::copy(inputs, computation.inputs.begin());
    if (const auto found = known_.find(computation); found != known_.end())
        return found->second;

    const auto here = static_cast<uint32_t>(levels_.size() - 1);
    uint32_t depth = operation.isMasked ? here : 0;
    for (const Register input : inputs)
        depth = std::max(depth, linker_[input].loopDepth);
    const Register out = linker_.newRegister(width, spread);
    linker_[out].loopDepth = depth;
    levels_[depth].drafts.push_back({{.run = operation.run}, Draft::Role::Value, out, std::move(inputs)});
    known_.emplace(computation, out);
    scopes_[depth == here ? scopes_.size() - 1 : levels_[depth].scope].push_back(computation);
    return out;
}

Register Assembler::produce(Draft draft, Width width, Spread spread) {
    const Register out = linker_.newRegister(width, std::max(spread, Spread::Uniform));
    linker_[out].loopDepth = static_cast<uint32_t>(levels_.size() - 1);
    draft.out = out;
    emit(std::move(draft));
    return out;
}

Register Assembler::variable(Width width, Spread spread) {
    return produce({.step = {.run = copyHandler(width)}, .in = {linker_.constant(width, 0)}}, width, spread);
}

Register Assembler::read(Register variable) {
    const RegisterInfo info = linker_[variable];
    // A pinned variable is assigned by another function, where it cannot be seen to change.
    const Draft::Role role = info.place ? Draft::Role::Value : Draft::Role::Read;
    return produce({.step = {.run = copyHandler(info.width)}, .role = role, .in = {variable}}, info.width, info.spread);
}

void Assembler::assign(Register variable, Register value) {
    emit({{.run = assignHandler(linker_[variable].width)}, Draft::Role::Assign, variable, {value}});
}

void Assembler::endScope() {
    for (const Computation& computation : scopes_.back())
        known_.erase(computation);
    scopes_.pop_back();
}

void Assembler::beginLoop() {
    levels_.back().scope = scopes_.size() - 1;
    levels_.emplace_back();
    emit({.role = Draft::Role::LoopBegin});
}

void Assembler::endLoop() {
    emit({.role = Draft::Role::LoopEnd});
    std::vector<Draft> body = std::move(levels_.back().drafts);
    levels_.pop_back();
    for (Draft& draft : body)
        emit(std::move(draft));
}

} // namespace slanglens::cpu
