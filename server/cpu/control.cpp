#include "cpu/control.h"

#include "cpu/gang.h"

namespace slanglens::cpu::control {
namespace {

constexpr uint32_t shortPatience = 16;

const Step* nextOrSkip(const Step& step, Strand& strand) { return strand.refresh() ? step.next() : step.target(); }

/// Whether every lane of the strand that has not finished is active.
bool isWhole(const Strand& strand) {
    const GangMask& finished = strand.frames[0].waiting;
    return lanesWhere([&](uint32_t warp) { return (strand.active[warp] | finished[warp]) != strand.members[warp]; }) ==
           0;
}

/// Lets the lanes that the loop is waiting for run.
[[gnu::noinline]] const Step* yield(const Step& step, Strand& strand) {
    strand.polls = 0;
    strand.gang->patience = shortPatience;
    if (isWhole(strand)) {
        strand.resume = step.target();
        return nullptr;
    }
    strand.gang->split(strand, Strand::State::Ready, step.target());
    return step.next();
}

/// Calls `visit(warp, lanes, lane)` for each active lane, where `lanes` are those that take part with it.
template <class Visit>
const Step* forEachWaveLane(const Step& step, Strand& strand, Visit visit) {
    Sanitizer* sanitizer = strand.gang->sanitizer();
    for (const uint32_t warp : Bits{strand.activeWarps}) {
        const LaneMask active = strand.active[warp];
        const LaneMask* named = strand.lanes<LaneMask>(step.in[0], warp);
        FOR_EACH_LANE(lane) visit(warp, named[lane] & active, lane);
        for (LaneMask rest = sanitizer ? active : 0; rest != 0;) {
            const uint32_t first = *Bits{rest};
            const LaneMask group = (named[first] & active) | laneBits[first];
            sanitizer->order.synchronizeWarp(warp, group);
            rest &= ~group;
        }
    }
    return step.next();
}

const Step* waveSync(const Step& step, Strand& strand) {
    return forEachWaveLane(step, strand, [](uint32_t, LaneMask, uint32_t) {});
}

SIMD_CLONES const Step* waveBallot(const Step& step, Strand& strand) {
    auto* out = strand.lanes<LaneMask>(step.out, 0);
    const LaneMask* votes = strand.masks(step.in[1]);
    return forEachWaveLane(step, strand, [=](size_t warp, LaneMask lanes, size_t lane) {
        out[warp * warpSize + lane] = lanes & votes[warp];
    });
}

template <class T>
const Step* waveShuffle(const Step& step, Strand& strand) {
    T* out = strand.lanes<T>(step.out, 0);
    const T* values = strand.lanes<T>(step.in[1], 0);
    const uint32_t* sources = strand.lanes<uint32_t>(step.in[2], 0);
    const size_t valueStride = step.in[1].isUniform() ? 0 : warpSize;
    const size_t sourceStride = step.in[2].isUniform() ? 0 : warpSize;
    return forEachWaveLane(step, strand, [&](size_t warp, LaneMask, size_t lane) {
        // What a lane that is not here would give is undefined. Zero keeps the run repeatable.
        const uint32_t source = sources[warp * sourceStride + lane] % warpSize;
        out[warp * warpSize + lane] = hasLane(strand.active[warp], source) ? values[warp * valueStride + source] : 0;
    });
}

template <class T>
const Step* waveMatch(const Step& step, Strand& strand) {
    return forEachWaveLane(step, strand, [&](uint32_t warp, LaneMask lanes, uint32_t lane) {
        const T* values = strand.lanes<T>(step.in[1], warp);
        strand.lanes<LaneMask>(step.out, warp)[lane] =
            lanes & lanesWhere([&](uint32_t other) { return values[other] == values[lane]; });
    });
}

} // namespace

const Step* jump(const Step& step, Strand&) { return step.target(); }

const Step* jumpUnless(const Step& step, Strand& strand) {
    return strand.masks(step.in[0])[0] != step.immediate ? step.next() : step.target();
}

SIMD_CLONES const Step* beginIf(const Step& step, Strand& strand) {
    const LaneMask* condition = strand.masks(step.in[0]);
    const auto inversion = static_cast<LaneMask>(step.immediate);
    GangMask& waiting = strand.frames[step.frame].waiting;
    FOR_EACH_LANE(warp) {
        waiting[warp] = strand.active[warp] & ~(condition[warp] ^ inversion);
        strand.active[warp] ^= waiting[warp];
    }
    return nextOrSkip(step, strand);
}

SIMD_CLONES const Step* beginElse(const Step& step, Strand& strand) {
    GangMask& waiting = strand.frames[step.frame].waiting;
    FOR_EACH_LANE(warp) std::swap(strand.active[warp], waiting[warp]);
    return nextOrSkip(step, strand);
}

SIMD_CLONES const Step* rejoin(const Step& step, Strand& strand) {
    Frame& frame = strand.frames[step.frame];
    FOR_EACH_LANE(warp) {
        strand.active[warp] |= frame.waiting[warp];
        frame.waiting[warp] = 0;
    }
    frame.trips = 0;
    return nextOrSkip(step, strand);
}

SIMD_CLONES const Step* leaveIf(const Step& step, Strand& strand) {
    const LaneMask* condition = strand.masks(step.in[0]);
    const auto inversion = static_cast<LaneMask>(step.immediate);
    GangMask& waiting = strand.frames[step.frame].waiting;
    FOR_EACH_LANE(warp) {
        const LaneMask leaving = strand.active[warp] & (condition[warp] ^ inversion);
        waiting[warp] |= leaving;
        strand.active[warp] ^= leaving;
    }
    return nextOrSkip(step, strand);
}

const Step* repeat(const Step& step, Strand& strand) {
    Frame& frame = strand.frames[step.frame];
    ++frame.trips;
    frame.loopSite = step.site;
    if (strand.gang->mustStop(strand))
        return nullptr;
    return strand.polls < strand.gang->patience ? step.target() : yield(step, strand);
}

const Step* call(const Step& step, Strand& strand) {
    strand.calls.push_back(step.next());
    return strand.gang->mustStop(strand) ? nullptr : step.target();
}

const Step* skipIfIdle(const Step& step, Strand& strand) { return strand.activeWarps ? step.next() : step.target(); }

const Step* returnToCaller(const Step&, Strand& strand) {
    const Step* caller = strand.calls.back();
    strand.calls.pop_back();
    return caller;
}

const Step* finish(const Step&, Strand& strand) {
    strand.state = Strand::State::Finished;
    return nullptr;
}

SIMD_CLONES const Step* barrier(const Step& step, Strand& strand) {
    if (!isWhole(strand)) {
        strand.gang->split(strand, Strand::State::AtBarrier, step.next());
        strand.skippedBarrier = &step;
        return step.target();
    }
    strand.state = Strand::State::AtBarrier;
    strand.resume = step.next();
    return nullptr;
}

const Step* fence(const Step& step, Strand& strand) {
    std::atomic_thread_fence(std::memory_order_seq_cst);
    if (Sanitizer* sanitizer = strand.gang->sanitizer())
        sanitizer->order.fence(strand.active);
    return step.next();
}

Handler waveHandler(ir::Op op, Width value) {
    const bool isWide = value == Width::Wide;
    switch (op) {
    case ir::Op::WaveSync: return waveSync;
    case ir::Op::WaveShuffle: return isWide ? waveShuffle<uint64_t> : waveShuffle<uint32_t>;
    case ir::Op::WaveMatch: return isWide ? waveMatch<uint64_t> : waveMatch<uint32_t>;
    default: return waveBallot;
    }
}

} // namespace slanglens::cpu::control
