#include "cpu/lane_groups.h"

#include <cmath>
#include <utility>

namespace slanglens::cpu::access {
namespace {

using ir::Op;

uint64_t combineFloats(Op op, Scalar scalar, uint64_t oldBits, uint64_t bits) {
    if (op == Op::AtomicAdd && scalar == Scalar::F32)
        return std::bit_cast<uint32_t>(std::bit_cast<float>(static_cast<uint32_t>(oldBits)) +
                                       std::bit_cast<float>(static_cast<uint32_t>(bits)));
    const double old = decodeFloat(scalar, oldBits);
    const double operand = decodeFloat(scalar, bits);
    if (op == Op::AtomicAdd && scalar != Scalar::F64 && std::isnan(operand))
        return bits;
    if (op == Op::AtomicAdd)
        return encodeFloat(scalar, old + operand);
    const bool isLower = old == operand ? std::signbit(operand) : operand < old;
    return std::isnan(old) || (!std::isnan(operand) && isLower == (op == Op::AtomicMin)) ? bits : oldBits;
}

/// What an atomic leaves in memory that held `old`.
uint64_t combine(Op op, Scalar scalar, uint64_t old, uint64_t operand, uint64_t comparand) {
    switch (op) {
    case Op::AtomicAdd: return isFloat(scalar) ? combineFloats(op, scalar, old, operand) : old + operand;
    case Op::AtomicMin:
    case Op::AtomicMax: {
        if (isFloat(scalar))
            return combineFloats(op, scalar, old, operand);
        const uint64_t sign = isSignedInteger(scalar) ? uint64_t{1} << (8 * byteSize(scalar) - 1) : 0;
        return ((operand ^ sign) < (old ^ sign)) == (op == Op::AtomicMin) ? operand : old;
    }
    case Op::AtomicAnd: return old & operand;
    case Op::AtomicOr: return old | operand;
    case Op::AtomicXor: return old ^ operand;
    case Op::AtomicExchange: return operand;
    case Op::AtomicIncrement: return old >= operand ? 0 : old + 1;
    case Op::AtomicCompareExchange: return old == comparand ? operand : old;
    default: return old;
    }
}

/// One atomic step of one warp.
template <class T>
class AtomicWarp {
public:
    AtomicWarp(const Step& step, Strand& strand, uint32_t warp)
        : step_(step), strand_(strand), op_(strand.gang->job().program.sites[step.site].instruction->op),
          out_(strand.lanes<Lane<T>>(step.out, warp)), values_(strand.lanes<Lane<T>>(step.in[value], warp)),
          comparands_(strand.lanes<Lane<T>>(step.in[expected], warp)) {
        std::fill_n(out_, warpSize, 0);
        forEachGroup(step, strand, warp, sizeof(T), op_ != Op::AtomicLoad, [&](const Group& group) { run(group); });
    }

    bool changedMemory = false;

private:
    /// Applies the lanes' operations in order.
    T apply(LaneMask lanes, T bits) {
        for (const uint32_t lane : Bits{lanes}) {
            out_[lane] = bits;
            bits = static_cast<T>(combine(op_, step_.scalar, bits, values_[lane], comparands_[lane]));
            changedMemory |= bits != out_[lane];
        }
        return bits;
    }

    void run(const Group& group) {
        if (group.region.isPrivate()) {
            const PrivateMemory memory(strand_, group.region, group.warp);
            for (const uint32_t lane : Bits{group.lanes})
                memory.set(lane, group.offset(lane), apply(laneBits[lane], memory.get<T>(lane, group.offset(lane))));
            return;
        }
        Sanitizer* sanitizer = strand_.gang->sanitizer();
        LaneMask watched = group.region.isWatched() ? group.lanes : 0;
        for (const uint32_t first : {0U, runLength})
            if (const uint64_t stride = watched ? group.strideOfRun(first) : 0;
                stride != 0 && sanitizer->atomicRun(group.access(step_, first), stride, op_))
                watched &= ~group.lanesOfRun(first);
        for (LaneMask rest = group.lanes; rest != 0;) {
            // Neighbours that share an address need only one exchange with memory.
            const uint32_t first = *Bits{rest};
            LaneMask together = 0;
            for (; rest != 0 && group.offset(*Bits{rest}) == group.offset(first); rest &= rest - 1)
                together |= rest & -rest;
            if (group.offset(first) % sizeof(T) != 0) {
                reportStray(step_, strand_, group.warp * warpSize + first,
                            addressOf(group.region.id) + group.offset(first));
                continue;
            }
            for (const uint32_t lane : Bits{watched & together})
                sanitizer->atomic(group.access(step_, lane), op_);
            exchange(group.region, group.offset(first), together);
        }
        if (sanitizer && op_ != Op::AtomicLoad)
            checkAfterWrite(step_, strand_, group);
    }

    void exchange(const Region& region, uint64_t offset, LaneMask lanes) {
        const std::atomic_ref<T> cell(*reinterpret_cast<T*>(region.bytes + offset));
        const bool isContested = strand_.gang->job().isParallel && region.isAllocation();
        for (T old = cell.load(std::memory_order_acquire);;) {
            const T bits = apply(lanes, old);
            if (bits != old && !isContested)
                cell.store(bits, std::memory_order_relaxed);
            if (bits == old || !isContested || cell.compare_exchange_weak(old, bits))
                return;
        }
    }

    const Step& step_;
    Strand& strand_;
    Op op_;
    Lane<T>* out_;
    const Lane<T>* values_;
    const Lane<T>* comparands_;
};

/// Counts the atomics in a row that come back to the same address and change nothing, as those of a spinning loop do.
void notePoll(const Step& step, Strand& strand, bool changedMemory) {
    const uint64_t address =
        uniformPartOf(step, strand) + strand.read(step.in[lanePart], Width::Wide, strand.firstActiveLane());
    const uint64_t previous = std::exchange(strand.polledAddresses[step.site % strand.polledAddresses.size()], address);
    strand.polls = changedMemory || previous != address ? 0 : strand.polls + 1;
}

template <class T>
const Step* atomic(const Step& step, Strand& strand) {
    bool changedMemory = false;
    for (const uint32_t warp : Bits{strand.activeWarps})
        changedMemory |= AtomicWarp<T>(step, strand, warp).changedMemory;
    notePoll(step, strand, changedMemory);
    return step.next();
}

} // namespace

Handler atomicHandler(Scalar scalar) {
    return bySize(scalar, {atomic<uint8_t>, atomic<uint16_t>, atomic<uint32_t>, atomic<uint64_t>});
}

} // namespace slanglens::cpu::access
