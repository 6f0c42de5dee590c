#pragma once

// The state that steps work on, and the loops over lanes that they are written with.

#include "cpu/program.h"
#include "platform/simd.h"

#include <algorithm>
#include <bit>
#include <cstring>

#define FOR_EACH_LANE(lane) FOR_EACH_OF(warpSize, lane)

namespace slanglens::cpu {

class Gang;

/// The positions of the set bits, lowest first.
struct Bits {
    uint32_t rest;

    Bits begin() const { return *this; }
    static Bits end() { return {0}; }
    uint32_t operator*() const { return static_cast<uint32_t>(std::countr_zero(rest)); }
    void operator++() { rest &= rest - 1; }
    bool operator==(const Bits&) const = default;
};

inline constexpr auto laneBits = [] {
    std::array<LaneMask, warpSize> bits{};
    for (uint32_t lane = 0; lane < warpSize; ++lane)
        bits[lane] = LaneMask{1} << lane;
    return bits;
}();

inline bool hasLane(LaneMask lanes, uint32_t lane) { return (lanes & laneBits[lane]) != 0; }

template <class Predicate>
LaneMask lanesWhere(Predicate predicate) {
    LaneMask lanes = 0;
    FOR_EACH_LANE(lane) lanes |= laneBits[lane] & -static_cast<LaneMask>(predicate(lane));
    return lanes;
}

/// A LaneMask for each warp of a gang. There are as many warps as lanes, so the same loops serve.
using GangMask = std::array<LaneMask, maxWarps>;
static_assert(maxWarps == warpSize);

/// An open If, Block or Loop.
struct Frame {
    /// The lanes that go on at its end, or at its `else`.
    alignas(64) GangMask waiting{};
    uint64_t trips = 0;
    uint32_t loopSite = 0;
};

/// One warp's lanes of a Word register.
struct alignas(64) Row {
    std::array<uint32_t, warpSize> words;
};

/// Lanes of a gang that run in lockstep. A gang is one strand, unless some lanes must wait for the others to run ahead.
struct Strand {
    enum class State : uint8_t { Ready, AtBarrier, Finished };

    /// The lanes that the current step applies to. Never empty, except on the way to a step that brings others back.
    alignas(64) GangMask active{};
    /// A bit for each warp with an active lane.
    uint32_t activeWarps = 0;
    std::vector<Row> registers;
    Gang* gang = nullptr;

    GangMask members{};
    /// Frame 0 is the entry's body: the lanes that wait there have finished.
    std::vector<Frame> frames;
    std::vector<const Step*> calls;
    State state = State::Ready;
    const Step* resume = nullptr;
    /// A barrier at which other lanes wait, and which these went past.
    const Step* skippedBarrier = nullptr;

    /// Where the latest atomics went, by a hash of their sites, and how many in a row have found nothing new.
    std::array<uint64_t, 16> polledAddresses{};
    uint32_t polls = 0;

    std::byte* at(uint32_t offset) { return reinterpret_cast<std::byte*>(registers.data()) + offset; }

    template <class T>
    T* lanes(Operand operand, uint32_t warp) {
        return reinterpret_cast<T*>(at(operand.offset + warp * operand.stride));
    }

    /// A uniform mask too is written out for every warp.
    LaneMask* masks(Operand operand) { return lanes<LaneMask>(operand, 0); }

    /// The warps that a step must compute to give `out`.
    Bits warpsFor(Operand out) const { return {out.isUniform() ? 1 : activeWarps}; }

    /// Call after changing `active`. Gives whether any lane is.
    bool refresh() {
        activeWarps = lanesWhere([&](uint32_t warp) { return active[warp] != 0; });
        return activeWarps != 0;
    }

    /// Lanes are numbered across the gang here.
    uint32_t firstActiveLane() const {
        const uint32_t warp = *Bits{activeWarps};
        return warp * warpSize + *Bits{active[warp]};
    }

    uint64_t activeLaneCount() const {
        uint64_t count = 0;
        for (const uint32_t warp : Bits{activeWarps})
            count += static_cast<uint64_t>(std::popcount(active[warp]));
        return count;
    }

    uint64_t read(Operand operand, Width width, uint32_t lane) {
        const uint32_t warp = lane / warpSize;
        if (width == Width::Mask)
            return hasLane(masks(operand)[warp], lane % warpSize);
        return width == Width::Wide ? lanes<uint64_t>(operand, warp)[lane % warpSize]
                                    : lanes<uint32_t>(operand, warp)[lane % warpSize];
    }

    void setUniform(Operand operand, Width width, uint64_t bits) {
        if (width == Width::Wide)
            std::fill_n(lanes<uint64_t>(operand, 0), warpSize, bits);
        else
            std::fill_n(lanes<uint32_t>(operand, 0), warpSize,
                        width == Width::Mask && bits ? allLanes : static_cast<uint32_t>(bits));
    }
};

} // namespace slanglens::cpu
