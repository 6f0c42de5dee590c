#include "cpu/access.h"

#include "base/text.h"
#include "cpu/describe.h"
#include "cpu/gang.h"

#include <cmath>
#include <utility>

namespace slanglens::cpu::access {
namespace {

using ir::Op;

/// The type of the lanes that hold a T.
template <class T>
using Lane = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

template <class T>
T read(const std::byte* at) {
    T bits;
    std::memcpy(&bits, at, sizeof bits);
    return bits;
}

template <class T>
void write(std::byte* at, T bits) {
    std::memcpy(at, &bits, sizeof bits);
}

/// Lanes of one warp whose accesses all lie inside one region.
struct Group {
    Region& region;
    uint32_t warp;
    LaneMask lanes;
    const uint64_t* laneParts;
    uint64_t bias;
    uint32_t size;

    uint64_t offset(uint32_t lane) const { return laneParts[lane] + bias; }
    Access access(const Step& step, uint32_t lane) const {
        return {region, offset(lane), warp * warpSize + lane, step.site, step.scalar, size};
    }
};

[[gnu::noinline]] void reportStray(const Step& step, Strand& strand, uint32_t lane, uint64_t address) {
    Gang& gang = *strand.gang;
    const Region& region = gang.regionAt(address);
    if (region.id == guardedRegion)
        return;
    gang.report(Code::OutOfBounds, step.site, 1, [&] {
        const uint32_t size = byteSize(step.scalar);
        const uint64_t offset = address - addressOf(region.id);
        const bool writes = gang.job().program.sites[step.site].instruction->op != Op::Load;
        std::string message = concat(gang.describeLane(lane), writes ? " writes " : " reads ");
        if (region.id == 0)
            message += regionOf(address) == 0 ? "through a null pointer" : "through a pointer to no allocation";
        else if (!region.contains(offset, size))
            append(message, counted(size, "byte"), " at offset ", static_cast<int64_t>(offset), " of ",
                   describeRegion(gang.job(), region), ", which has ", counted(region.size, "byte"));
        else if (!region.isWritable)
            append(message, "to ", describeRegion(gang.job(), region), ", which is constant");
        else
            append(message, "atomically at offset ", offset, " of ", describeRegion(gang.job(), region),
                   ", which is not a multiple of ", size);
        return Diagnostic(Code::OutOfBounds, gang.rangeOf(step.site), message);
    });
}

/// Sorts a warp's active lanes into groups, and reports those that have none.
template <class Visit>
void forEachGroup(const Step& step, Strand& strand, uint32_t warp, uint32_t size, bool writes, Visit visit) {
    const uint64_t uniformPart = uniformPartOf(step, strand);
    const uint64_t* laneParts = strand.lanes<uint64_t>(step.in[lanePart], warp);
    for (LaneMask pending = strand.active[warp] & strand.masks(step.in[guard])[warp]; pending != 0;) {
        const uint32_t first = *Bits{pending};
        Region& region = strand.gang->regionAt(laneParts[first] + uniformPart);
        const uint64_t bias = uniformPart - addressOf(region.id);
        if (!region.contains(laneParts[first] + bias, size) || (writes && !region.isWritable)) {
            reportStray(step, strand, warp * warpSize + first, laneParts[first] + uniformPart);
            pending &= pending - 1;
            continue;
        }
        const uint64_t last = region.size - size;
        const LaneMask inside = pending & lanesWhere([&](uint32_t lane) { return laneParts[lane] + bias <= last; });
        visit(Group{region, warp, inside, laneParts, bias, size});
        pending &= ~inside;
    }
}

/// Half a warp, which is a row of the commonest two-dimensional block.
constexpr uint32_t runLength = warpSize / 2;

/// What holds for every lane of the active warps, active or not. It lets most steps skip the sorting into groups.
struct Survey {
    enum class Pattern : uint8_t { Unsafe, Scattered, Adjacent, Same };

    /// Of each run of lanes. Unsafe unless all lie in one region that needs no watching, and no guard has failed.
    Pattern pattern = Pattern::Unsafe;
    std::byte* bytes = nullptr;
    uint64_t bias = 0;

    std::byte* at(uint64_t lanePart) const { return bytes + (lanePart + bias); }
};

Survey survey(const Step& step, Strand& strand, uint32_t size, bool writes) {
    const uint64_t uniformPart = uniformPartOf(step, strand);
    const uint64_t* first = strand.lanes<uint64_t>(step.in[lanePart], *Bits{strand.activeWarps});
    const Region& region = strand.gang->regionAt(first[0] + uniformPart);
    if (!region.bytes || region.isWatched() || region.size < size || (writes && !region.isWritable))
        return {};
    const uint64_t bias = uniformPart - addressOf(region.id);
    std::array<uint64_t, runLength> highest{};
    std::array<uint64_t, runLength> differences{};
    std::array<uint64_t, runLength> gaps{};
    LaneMask unguarded = 0;
    for (const uint32_t warp : Bits{strand.activeWarps}) {
        const uint64_t* parts = strand.lanes<uint64_t>(step.in[lanePart], warp);
        unguarded |= strand.active[warp] & ~strand.masks(step.in[guard])[warp];
        FOR_EACH_OF(runLength, lane) {
            const uint64_t low = parts[lane] - parts[0];
            const uint64_t high = parts[runLength + lane] - parts[runLength];
            highest[lane] = std::max(highest[lane], std::max(parts[lane] + bias, parts[runLength + lane] + bias));
            differences[lane] |= low | high;
            gaps[lane] |= (low ^ lane * size) | (high ^ lane * size);
        }
    }
    uint64_t flaws = unguarded != 0;
    FOR_EACH_OF(runLength, lane) {
        flaws |= uint64_t{highest[lane] > region.size - size} | uint64_t{gaps[lane] != 0} << 1 |
                 uint64_t{differences[lane] != 0} << 2;
    }
    using enum Survey::Pattern;
    return {flaws & 1 ? Unsafe : !(flaws & 2) ? Adjacent : !(flaws & 4) ? Same : Scattered, region.bytes, bias};
}

template <class From, class To>
void copyRun(const void* from, void* to) {
    FOR_EACH_OF(runLength, lane) {
        const auto bits = read<From>(static_cast<const std::byte*>(from) + lane * sizeof(From));
        write(static_cast<std::byte*>(to) + lane * sizeof(To), static_cast<To>(bits));
    }
}

template <class T>
void loadSurveyed(const Step& step, Strand& strand, const Survey& found) {
    const Operand addresses = step.in[lanePart];
    Lane<T>* const results = strand.lanes<Lane<T>>(step.out, 0);
    for (const size_t warp : Bits{strand.activeWarps}) {
        const uint64_t* parts = strand.lanes<uint64_t>(addresses, static_cast<uint32_t>(warp));
        Lane<T>* out = results + warp * warpSize;
        if (found.pattern == Survey::Pattern::Adjacent) {
            copyRun<T, Lane<T>>(found.at(parts[0]), out);
            copyRun<T, Lane<T>>(found.at(parts[runLength]), out + runLength);
        } else if (found.pattern == Survey::Pattern::Same) {
            const T low = read<T>(found.at(parts[0]));
            const T high = read<T>(found.at(parts[runLength]));
            FOR_EACH_LANE(lane) out[lane] = lane < runLength ? low : high;
        } else if (strand.active[warp] == allLanes) {
            FOR_EACH_LANE(lane) out[lane] = read<T>(found.at(parts[lane]));
        } else {
            for (const uint32_t lane : Bits{strand.active[warp]})
                out[lane] = read<T>(found.at(parts[lane]));
        }
    }
}

template <class T>
void storeSurveyed(const Step& step, Strand& strand, const Survey& found) {
    for (const uint32_t warp : Bits{strand.activeWarps}) {
        const uint64_t* parts = strand.lanes<uint64_t>(step.in[lanePart], warp);
        const Lane<T>* values = strand.lanes<Lane<T>>(step.in[value], warp);
        if (found.pattern == Survey::Pattern::Adjacent && strand.active[warp] == allLanes) {
            copyRun<Lane<T>, T>(values, found.at(parts[0]));
            copyRun<Lane<T>, T>(values + runLength, found.at(parts[runLength]));
        } else {
            for (const uint32_t lane : Bits{strand.active[warp]})
                write(found.at(parts[lane]), static_cast<T>(values[lane]));
        }
    }
}

/// Private memory is laid out as a GPU's is: each word has a row, in which the lanes lie side by side.
class PrivateMemory {
public:
    PrivateMemory(Strand& strand, const Region& region, uint32_t warp)
        : first_(strand.at(region.privateOffset) + warp * sizeof(Row)),
          rowBytes_(strand.gang->job().program.shape.warps() * sizeof(Row)) {}

    uint32_t* row(uint64_t offset) const { return reinterpret_cast<uint32_t*>(first_ + offset / 4 * rowBytes_); }

    template <class T>
    T get(uint32_t lane, uint64_t offset) const {
        T bits{};
        forEachPiece<T>(lane, offset, [&](std::byte* at, size_t done, size_t size) {
            std::memcpy(reinterpret_cast<std::byte*>(&bits) + done, at, size);
        });
        return bits;
    }

    template <class T>
    void set(uint32_t lane, uint64_t offset, T bits) const {
        forEachPiece<T>(lane, offset, [&](std::byte* at, size_t done, size_t size) {
            std::memcpy(at, reinterpret_cast<const std::byte*>(&bits) + done, size);
        });
    }

private:
    template <class T, class Visit>
    void forEachPiece(uint32_t lane, uint64_t offset, Visit visit) const {
        constexpr size_t whole = std::min<size_t>(sizeof(T), 4);
        const auto at = [&](uint64_t byte) { return reinterpret_cast<std::byte*>(row(byte) + lane) + byte % 4; };
        if (offset % whole == 0) {
            for (size_t done = 0; done < sizeof(T); done += whole)
                visit(at(offset + done), done, whole);
        } else {
            for (size_t done = 0; done < sizeof(T); ++done)
                visit(at(offset + done), done, 1);
        }
    }

    std::byte* first_;
    size_t rowBytes_;
};

/// Whether the lanes access one whole word each, and the same one of their own.
template <class T>
bool isOneRow(const Step& step, const Group& group) {
    return sizeof(T) == 4 && step.in[lanePart].isUniform() && group.offset(0) % 4 == 0;
}

template <class T>
void loadGroup(const Step& step, Strand& strand, const Group& group, Lane<T>* out) {
    if (group.region.isPrivate()) {
        const PrivateMemory memory(strand, group.region, group.warp);
        if (isOneRow<T>(step, group)) {
            const uint32_t* row = memory.row(group.offset(0));
            FOR_EACH_LANE(lane) out[lane] = row[lane] & -static_cast<uint32_t>(hasLane(group.lanes, lane));
        } else {
            for (const uint32_t lane : Bits{group.lanes})
                out[lane] = memory.get<T>(lane, group.offset(lane));
        }
        return;
    }
    const std::byte* bytes = group.region.bytes;
    for (const uint32_t lane : Bits{group.lanes})
        out[lane] = read<T>(bytes + group.offset(lane));
    Sanitizer* sanitizer = strand.gang->sanitizer();
    for (const uint32_t lane : Bits{group.region.isWatched() ? group.lanes : 0})
        sanitizer->read(group.access(step, lane));
}

template <class T>
SIMD_CLONES const Step* load(const Step& step, Strand& strand) {
    if (step.out.isUniform()) {
        const uint64_t address = uniformPartOf(step, strand);
        const Region& region = strand.gang->regionAt(address);
        const uint64_t offset = address - addressOf(region.id);
        const bool isValid = strand.masks(step.in[guard])[0] && region.bytes && region.contains(offset, sizeof(T));
        const T bits = isValid ? read<T>(region.bytes + offset) : T{};
        Lane<T>* out = strand.lanes<Lane<T>>(step.out, 0);
        FOR_EACH_LANE(lane) out[lane] = bits;
        if (isValid && !region.isWatched())
            return step.next();
    } else if (const Survey found = survey(step, strand, sizeof(T), false); found.pattern != Survey::Pattern::Unsafe) {
        loadSurveyed<T>(step, strand, found);
        return step.next();
    }
    for (const uint32_t warp : Bits{strand.activeWarps}) {
        std::array<Lane<T>, warpSize> unused;
        Lane<T>* out = step.out.isUniform() ? unused.data() : strand.lanes<Lane<T>>(step.out, warp);
        FOR_EACH_LANE(lane) out[lane] = 0;
        forEachGroup(step, strand, warp, sizeof(T), false,
                     [&](const Group& group) { loadGroup<T>(step, strand, group, out); });
    }
    return step.next();
}

/// What a checked run looks for after any write to memory that other threads can see.
[[gnu::noinline]] void checkAfterWrite(const Step& step, Strand& strand, const Group& group) {
    if (strand.skippedBarrier)
        strand.gang->reportSkippedBarrier(strand, step);
    NanTracker& nans = strand.gang->sanitizer()->nans;
    if (isFloat(step.scalar) && group.region.isAllocation() && nans.isAnyMade())
        for (const uint32_t lane : Bits{group.lanes})
            nans.afterWrite(group.access(step, lane));
}

template <class T>
void storeGroup(const Step& step, Strand& strand, const Group& group) {
    const Lane<T>* values = strand.lanes<Lane<T>>(step.in[value], group.warp);
    if (group.region.isPrivate()) {
        const PrivateMemory memory(strand, group.region, group.warp);
        if (isOneRow<T>(step, group)) {
            uint32_t* row = memory.row(group.offset(0));
            FOR_EACH_LANE(lane) {
                row[lane] ^= (row[lane] ^ values[lane]) & -static_cast<uint32_t>(hasLane(group.lanes, lane));
            }
        } else {
            for (const uint32_t lane : Bits{group.lanes})
                memory.set(lane, group.offset(lane), static_cast<T>(values[lane]));
        }
        return;
    }
    Sanitizer* sanitizer = strand.gang->sanitizer();
    std::byte* bytes = group.region.bytes;
    const bool isWatched = group.region.isWatched();
    for (const uint32_t lane : Bits{group.lanes}) {
        const auto bits = static_cast<T>(values[lane]);
        std::byte* at = bytes + group.offset(lane);
        if (isWatched)
            sanitizer->write(group.access(step, lane), read<T>(at), bits);
        write(at, bits);
    }
    if (sanitizer)
        checkAfterWrite(step, strand, group);
}

template <class T>
SIMD_CLONES const Step* store(const Step& step, Strand& strand) {
    const Survey found = strand.gang->sanitizer() ? Survey{} : survey(step, strand, sizeof(T), true);
    if (found.pattern != Survey::Pattern::Unsafe) {
        storeSurveyed<T>(step, strand, found);
        return step.next();
    }
    for (const uint32_t warp : Bits{strand.activeWarps})
        forEachGroup(step, strand, warp, sizeof(T), true,
                     [&](const Group& group) { storeGroup<T>(step, strand, group); });
    return step.next();
}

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
    return std::isnan(old) || (op == Op::AtomicMin ? operand < old : operand > old) ? bits : oldBits;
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
            for (const uint32_t lane : Bits{group.region.isWatched() ? together : 0})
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

/// One of four handlers, by the scalar's size.
Handler bySize(Scalar scalar, const std::array<Handler, 4>& handlers) {
    return handlers[static_cast<size_t>(std::countr_zero(byteSize(scalar)))];
}

} // namespace

Handler loadHandler(Scalar scalar) {
    return bySize(scalar, {load<uint8_t>, load<uint16_t>, load<uint32_t>, load<uint64_t>});
}

Handler storeHandler(Scalar scalar) {
    return bySize(scalar, {store<uint8_t>, store<uint16_t>, store<uint32_t>, store<uint64_t>});
}

Handler atomicHandler(Scalar scalar) {
    return bySize(scalar, {atomic<uint8_t>, atomic<uint16_t>, atomic<uint32_t>, atomic<uint64_t>});
}

const Step* useOnce(const Step& step, Strand& strand) {
    for (const uint32_t warp : Bits{strand.activeWarps}) {
        forEachGroup(step, strand, warp, byteSize(step.scalar), false, [&](const Group& group) {
            for (const uint32_t lane : Bits{group.region.isAllocation() ? group.lanes : 0})
                strand.gang->sanitizer()->useOnce(group.access(step, lane));
        });
    }
    return step.next();
}

SIMD_CLONES const Step* clearPrivate(const Step& step, Strand& strand) {
    const Region& region = strand.gang->regionAt(strand.lanes<uint64_t>(step.in[0], 0)[0]);
    const uint64_t size = region.size;
    for (const uint32_t warp : Bits{strand.activeWarps}) {
        const PrivateMemory memory(strand, region, warp);
        for (uint64_t offset = 0; offset < size; offset += 4)
            std::fill_n(memory.row(offset), warpSize, 0);
    }
    return step.next();
}

} // namespace slanglens::cpu::access
