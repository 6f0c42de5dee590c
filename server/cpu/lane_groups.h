#pragma once

// What loads, stores and atomics share: sorting a warp's lanes by the region that they reach.

#include "cpu/access.h"
#include "cpu/gang.h"

namespace slanglens::cpu::access {

/// The type of the lanes that hold a T.
template <class T>
using Lane = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

/// Lanes of one warp whose accesses all lie inside one region.
struct Group {
    Region& region;
    uint32_t warp;
    LaneMask lanes;
    const uint64_t* laneParts;
    uint64_t bias;
    uint32_t size;
    /// It is known already that the lanes of each run reach neighbours.
    bool isAdjacent = false;

    uint64_t offset(uint32_t lane) const { return laneParts[lane] + bias; }
    Access access(const Step& step, uint32_t lane) const {
        return {region, offset(lane), warp * warpSize + lane, step.site, step.scalar, size};
    }

    /// Those in the run that starts with `first`.
    LaneMask lanesOfRun(uint32_t first) const { return lanes & allLanes >> runLength << first; }

    /// The bytes from each lane of that run to the next, if all take part, and reach aligned elements at even steps
    /// forward. Otherwise 0.
    uint64_t strideOfRun(uint32_t first) const {
        const uint64_t stride = offset(first + 1) - offset(first);
        if (lanesOfRun(first) >> first != allLanes >> runLength || stride > region.size ||
            ((stride | offset(first)) & (size - 1)) != 0)
            return 0;
        for (uint32_t lane = first + 2; lane < first + runLength && !isAdjacent; ++lane)
            if (laneParts[lane] - laneParts[lane - 1] != stride)
                return 0;
        return stride;
    }
};

/// For a lane whose address is outside its region, or that may not do this there.
void reportStray(const Step& step, Strand& strand, uint32_t lane, uint64_t address);

/// What a checked run looks for after any write to memory that other threads can see.
void checkAfterWrite(const Step& step, Strand& strand, const Group& group);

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

/// One of four handlers, by the scalar's size.
inline Handler bySize(Scalar scalar, const std::array<Handler, 4>& handlers) {
    return handlers[static_cast<size_t>(std::countr_zero(byteSize(scalar)))];
}

} // namespace slanglens::cpu::access
