#include "base/text.h"
#include "cpu/assembler.h"

namespace slanglens::cpu {
namespace {

using Role = Draft::Role;

constexpr uint64_t maxRegisterBytes = uint64_t{2} << 30;
constexpr uint32_t wideBytes = 2 * sizeof(Row);

void dropUnused(std::vector<Draft>& drafts) {
    Set<uint32_t> used;
    for (auto draft = drafts.rbegin(); draft != drafts.rend(); ++draft) {
        if ((draft->role == Role::Value || draft->role == Role::Read) && !used.contains(draft->out.index))
            *draft = {};
        for (const Register input : draft->in)
            used.insert(input.index);
    }
}

/// The positions between which a register must keep its value.
struct Lifetime {
    size_t first = 0;
    size_t last = 0;
    std::vector<size_t> assignments;
    /// The variable that stands in for it, if it is a copy that was not needed.
    Register original;
};

using Lifetimes = Map<uint32_t, Lifetime>;

/// Lanes run both sides of a branch in order, so only a loop makes a lifetime longer than it looks.
Lifetimes findLifetimes(const std::vector<Draft>& drafts) {
    Lifetimes lifetimes;
    struct Loop {
        size_t begin;
        std::vector<uint32_t> usedFromOutside;
    };
    std::vector<Loop> loops;
    for (size_t position = 0; position < drafts.size(); ++position) {
        const Draft& draft = drafts[position];
        const auto use = [&](Register value) {
            const auto found = lifetimes.find(value.index);
            if (found == lifetimes.end())
                return;
            found->second.last = position;
            const auto outermost = std::ranges::upper_bound(loops, found->second.first, {}, &Loop::begin);
            if (outermost != loops.end())
                outermost->usedFromOutside.push_back(value.index);
        };
        std::ranges::for_each(draft.in, use);
        if (draft.role == Role::LoopBegin) {
            loops.push_back({position, {}});
        } else if (draft.role == Role::LoopEnd) {
            for (const uint32_t value : loops.back().usedFromOutside)
                lifetimes[value].last = position;
            loops.pop_back();
        } else if (draft.role != Role::Assign && draft.out) {
            lifetimes[draft.out.index] = {position, position};
        } else if (draft.role == Role::Assign && lifetimes.contains(draft.out.index)) {
            use(draft.out);
            lifetimes[draft.out.index].assignments.push_back(position);
        }
    }
    return lifetimes;
}

void dropNeedlessReads(std::vector<Draft>& drafts, Lifetimes& lifetimes) {
    for (Draft& draft : drafts) {
        for (Register& input : draft.in)
            if (const auto found = lifetimes.find(input.index); found != lifetimes.end() && found->second.original)
                input = found->second.original;
        if (draft.role != Role::Read)
            continue;
        Lifetime& copy = lifetimes.at(draft.out.index);
        Lifetime& variable = lifetimes.at(draft.in[0].index);
        const auto change = std::ranges::upper_bound(variable.assignments, copy.first);
        if (change == variable.assignments.end() || *change > copy.last) {
            copy.original = draft.in[0];
            variable.last = std::max(variable.last, copy.last);
            draft = {};
        }
    }
}

} // namespace

Linker::Linker(Program& program) : program_(program) {
    scratch_.registers.resize(4 * wideBytes / sizeof(Row));
    scratch_.active[0] = scratch_.activeWarps = 1;
}

Register Linker::newRegister(Width width, Spread spread) {
    registers_.push_back({width, spread});
    return {static_cast<uint32_t>(registers_.size() - 1)};
}

uint32_t Linker::bytesOf(const RegisterInfo& info) const {
    const uint32_t warps = info.spread == Spread::Varying && info.width != Width::Mask ? program_.shape.warps() : 1;
    return warps * (info.width == Width::Wide ? wideBytes : uint32_t{sizeof(Row)});
}

Operand Linker::operandAt(uint32_t offset, const RegisterInfo& info) const {
    if (info.spread != Spread::Varying)
        return {offset, 0};
    return {offset, info.width == Width::Mask ? uint32_t{sizeof(LaneMask)} : bytesOf(info) / program_.shape.warps()};
}

uint32_t Linker::reserve(uint64_t bytes) {
    if (program_.registerBytes + bytes > maxRegisterBytes)
        throw Refusal{{Code::LimitExceeded,
                       {},
                       concat("the variables of one block need more than ", maxRegisterBytes >> 30, " GiB")}};
    const uint32_t offset = program_.registerBytes;
    program_.registerBytes += static_cast<uint32_t>(bytes);
    return offset;
}

Register Linker::pinned(Width width, Spread spread) {
    const Register value = newRegister(width, spread);
    RegisterInfo& info = (*this)[value];
    info.place = operandAt(reserve(bytesOf(info)), info);
    return value;
}

Register Linker::constant(Width width, uint64_t bits) {
    Register& known = constants_[static_cast<size_t>(width)][bits];
    if (!known) {
        known = newRegister(width, Spread::Constant);
        (*this)[known].bits = bits;
        (*this)[known].region = width == Width::Wide ? regionOf(bits) : 0;
    }
    return known;
}

Register Linker::fold(Operation operation, Width width, std::span<const Register> inputs) {
    Step step{.run = operation.run};
    for (size_t index = 0; index < inputs.size(); ++index) {
        step.in[index].offset = static_cast<uint32_t>(index + 1) * wideBytes;
        scratch_.setUniform(step.in[index], (*this)[inputs[index]].width, (*this)[inputs[index]].bits);
    }
    step.run(step, scratch_);
    return constant(width, scratch_.read(step.out, width, 0));
}

Label Linker::newLabel() {
    labelPositions_.push_back(0);
    return {static_cast<uint32_t>(labelPositions_.size() - 1)};
}

void Linker::add(std::vector<Draft> drafts) {
    dropUnused(drafts);
    Lifetimes lifetimes = findLifetimes(drafts);
    dropNeedlessReads(drafts, lifetimes);
    std::vector<std::vector<Register>> ending(drafts.size());
    Map<uint32_t, std::vector<uint32_t>> freeBySize;
    for (size_t position = 0; position < drafts.size(); ++position) {
        const Draft& draft = drafts[position];
        // The result gets its place before the inputs give theirs up, so no step writes what it reads.
        if (draft.out && !(*this)[draft.out].place) {
            RegisterInfo& info = (*this)[draft.out];
            std::vector<uint32_t>& free = freeBySize[bytesOf(info)];
            if (free.empty())
                free.push_back(reserve(bytesOf(info)));
            info.place = operandAt(free.back(), info);
            free.pop_back();
            ending[lifetimes.at(draft.out.index).last].push_back(draft.out);
        }
        append(draft);
        for (const Register value : ending[position])
            freeBySize[bytesOf((*this)[value])].push_back((*this)[value].place->offset);
    }
}

void Linker::append(const Draft& draft) {
    const auto position = static_cast<uint32_t>(program_.steps.size());
    if (draft.role == Role::Label)
        labelPositions_[draft.label.index] = position;
    if (!draft.step.run)
        return;
    Step& step = program_.steps.emplace_back(draft.step);
    if (draft.label)
        jumps_.emplace_back(position, draft.label);
    if (draft.out)
        step.out = *(*this)[draft.out].place;
    for (size_t index = 0; index < draft.in.size(); ++index) {
        RegisterInfo& info = (*this)[draft.in[index]];
        // Only the constants that steps use take room.
        if (!info.place) {
            info.place = operandAt(reserve(bytesOf(info)), info);
            program_.constants.push_back({*info.place, info.width, info.bits});
        }
        if (draft.hasSiteOperands)
            program_.sites[step.site].operands.emplace_back(*info.place, info.width);
        else
            step.in[index] = *info.place;
    }
}

void Linker::finish(Label start) {
    for (const auto& [position, label] : jumps_)
        program_.steps[position].jump = static_cast<int32_t>(labelPositions_[label.index] - position);
    program_.start = labelPositions_[start.index];
}

} // namespace slanglens::cpu
