#include "cpu/access.h"

#include "cpu/lane_groups.h"

namespace slanglens::cpu::access {
namespace {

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

/// What holds for every lane of the active warps, active or not. It lets most steps skip the sorting into groups.
struct Survey {
    enum class Pattern : uint8_t { Unsafe, Scattered, Adjacent, Same };

    /// Of each run of lanes. Unsafe unless all lie in one region, and no guard has failed.
    Pattern pattern = Pattern::Unsafe;
    Region* region = nullptr;
    std::byte* bytes = nullptr;
    uint64_t bias = 0;

    std::byte* at(uint64_t lanePart) const { return bytes + (lanePart + bias); }
    Group group(const Step& step, Strand& strand, uint32_t warp, uint32_t size) const {
        return {*region, warp, strand.active[warp],         strand.lanes<uint64_t>(step.in[lanePart], warp),
                bias,    size, pattern == Pattern::Adjacent};
    }
};

Survey survey(const Step& step, Strand& strand, uint32_t size, bool writes) {
    const uint64_t uniformPart = uniformPartOf(step, strand);
    const uint64_t* first = strand.lanes<uint64_t>(step.in[lanePart], *Bits{strand.activeWarps});
    Region& region = strand.gang->regionAt(first[0] + uniformPart);
    if (!region.bytes || region.size < size || (writes && !region.isWritable))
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
    return {flaws & 1      ? Unsafe
            : !(flaws & 2) ? Adjacent
            : !(flaws & 4) ? Same
                           : Scattered,
            &region, region.bytes, bias};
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

/// Whether the lanes access one whole word each, and the same one of their own.
template <class T>
bool isOneRow(const Step& step, const Group& group) {
    return sizeof(T) == 4 && step.in[lanePart].isUniform() && group.offset(0) % 4 == 0;
}

[[gnu::noinline, gnu::flatten]] void watchLoads(const Step& step, Sanitizer& sanitizer, const Group& group) {
    for (const uint32_t first : {0U, runLength})
        if (const uint64_t stride = group.strideOfRun(first);
            stride == 0 || !sanitizer.readRun(group.access(step, first), stride))
            for (const uint32_t lane : Bits{group.lanesOfRun(first)})
                sanitizer.read(group.access(step, lane));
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
    if (group.region.isWatched())
        watchLoads(step, *strand.gang->sanitizer(), group);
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
        for (const uint32_t warp : Bits{found.region->isWatched() ? strand.activeWarps : 0})
            watchLoads(step, *strand.gang->sanitizer(), found.group(step, strand, warp, sizeof(T)));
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

/// Gives whether the sanitizer took the run as a whole, and it was stored.
template <class T>
bool storeRun(Sanitizer& sanitizer, const Access& first, uint64_t stride, const Lane<T>* values) {
    std::byte* at = first.region.bytes + first.offset;
    uint32_t same = 0;
    FOR_EACH_OF(runLength, lane) same |= read<T>(at + lane * stride) == static_cast<T>(values[lane]);
    if (!sanitizer.writeRun(first, stride, same == 0))
        return false;
    FOR_EACH_OF(runLength, lane) write(at + lane * stride, static_cast<T>(values[lane]));
    return true;
}

template <class T>
[[gnu::noinline, gnu::flatten]] void storeChecked(const Step& step, Strand& strand, const Group& group) {
    Sanitizer& sanitizer = *strand.gang->sanitizer();
    const Lane<T>* values = strand.lanes<Lane<T>>(step.in[value], group.warp);
    for (const uint32_t first : {0U, runLength}) {
        // With the stride as a constant, the loops over neighbours are vectorized.
        const uint64_t stride = group.strideOfRun(first);
        if (stride == sizeof(T)
                ? storeRun<T>(sanitizer, group.access(step, first), sizeof(T), values + first)
                : stride != 0 && storeRun<T>(sanitizer, group.access(step, first), stride, values + first))
            continue;
        for (const uint32_t lane : Bits{group.lanesOfRun(first)}) {
            const auto bits = static_cast<T>(values[lane]);
            std::byte* at = group.region.bytes + group.offset(lane);
            sanitizer.write(group.access(step, lane), read<T>(at), bits);
            write(at, bits);
        }
    }
    checkAfterWrite(step, strand, group);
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
    if (strand.gang->sanitizer())
        return storeChecked<T>(step, strand, group);
    for (const uint32_t lane : Bits{group.lanes})
        write(group.region.bytes + group.offset(lane), static_cast<T>(values[lane]));
}

template <class T>
SIMD_CLONES const Step* store(const Step& step, Strand& strand) {
    if (const Survey found = survey(step, strand, sizeof(T), true); found.pattern != Survey::Pattern::Unsafe) {
        if (!strand.gang->sanitizer())
            storeSurveyed<T>(step, strand, found);
        else
            for (const uint32_t warp : Bits{strand.activeWarps})
                storeChecked<T>(step, strand, found.group(step, strand, warp, sizeof(T)));
        return step.next();
    }
    for (const uint32_t warp : Bits{strand.activeWarps})
        forEachGroup(step, strand, warp, sizeof(T), true,
                     [&](const Group& group) { storeGroup<T>(step, strand, group); });
    return step.next();
}

} // namespace

Handler loadHandler(Scalar scalar) {
    return bySize(scalar, {load<uint8_t>, load<uint16_t>, load<uint32_t>, load<uint64_t>});
}

Handler storeHandler(Scalar scalar) {
    return bySize(scalar, {store<uint8_t>, store<uint16_t>, store<uint32_t>, store<uint64_t>});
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
