#include "cpu/ordering.h"

namespace slanglens::cpu {
namespace {

/// No run gets further than this many threads.
constexpr uint64_t mostThreads = uint64_t{1} << 36;

uint32_t bitsFor(uint64_t value) { return static_cast<uint32_t>(std::bit_width(value)); }

void raise(uint64_t& clock, uint64_t to) { clock = std::max(clock, to); }

uint64_t clockIn(const Map<uint64_t, uint64_t>& clocks, uint64_t key) {
    const auto found = clocks.find(key);
    return found == clocks.end() ? 0 : found->second;
}

} // namespace

Ordering::Ordering(const Program& program)
    : cooperation_(program.cooperation), laneCount_(program.shape.lanes()),
      clockShift_(kindBits + bitsFor(program.sites.size())),
      threadShift_(64 - bitsFor(std::min(program.shape.gangCount(), mostThreads / laneCount_) * laneCount_ + 1)),
      clockLimit_((uint64_t{1} << (threadShift_ - clockShift_)) - 1), warps_(program.shape.warps()),
      threads_(laneCount_) {}

void Ordering::beginGang(uint64_t firstThread, const GangMask& members) {
    firstThread_ = firstThread;
    members_ = members;
    clock_ = barrierClock_ = 0;
    if (hasFinerOrder_)
        std::ranges::fill(warps_, Warp{});
    if (hasHandOver_)
        std::ranges::fill(threads_, Thread{});
    hasFinerOrder_ = hasHandOver_ = false;
}

uint64_t Ordering::tick() { return clock_ = std::min(clock_ + 1, clockLimit_); }

uint64_t Ordering::waveClock(uint32_t lane, uint32_t other) const {
    const Warp& warp = warps_[lane / warpSize];
    return warp.partial.empty() ? warp.clock : std::max(warp.clock, warp.partial[0][lane % warpSize][other % warpSize]);
}

bool Ordering::precedesFinely(Stamp earlier, uint32_t lane) const {
    const uint64_t other = laneOf(earlier);
    const uint64_t clock = clockOf(earlier);
    if (other / warpSize == lane / warpSize && clock < waveClock(lane, static_cast<uint32_t>(other)))
        return true;
    // Any acquire after any release will do. That follows chains of hand-overs, at the price of missing a race whose
    // threads agree on the wrong flag.
    return threads_[lane].acquireClock > (other < laneCount_ ? clock : 0) && isReleased(earlier);
}

bool Ordering::isReleased(Stamp stamp) const {
    const uint64_t thread = threadOf(stamp);
    const uint64_t clock = clockOf(stamp);
    return clock < clockIn(releasedThreads_, thread) || clock < clockIn(releasedGangs_, thread / laneCount_) ||
           (isAtomic(kindOf(stamp)) && clock < clockIn(releasedAtomics_, thread));
}

Ordering::Needed Ordering::neededFinely(Stamp first, Stamp second, uint32_t lane) const {
    if (isBeyondReach(first) || isBeyondReach(second))
        return Needed::Earlier;
    if (canHandOver())
        return hasEnded(first) && hasEnded(second) ? Needed::FirstAndNew : Needed::All;
    // Only a barrier orders a thread after two warps, and it orders it after all.
    const uint64_t warp = laneOf(first) / warpSize;
    if (warp != laneOf(second) / warpSize)
        return Needed::Earlier;
    return warp != lane / warpSize ? Needed::FirstAndNew : Needed::All;
}

void Ordering::synchronizeBlock() {
    barrierClock_ = tick();
    if (!hasHandOver_)
        return;
    // A fence before the barrier serves whichever thread goes on to make the atomic.
    const uint64_t acquired = std::ranges::max(threads_, {}, &Thread::acquireClock).acquireClock;
    const uint64_t fenced = std::ranges::max(threads_, {}, &Thread::fenceClock).fenceClock;
    std::ranges::fill(threads_, Thread{fenced, fenced, acquired});
}

void Ordering::synchronizeWarp(uint32_t warp, LaneMask lanes) {
    hasFinerOrder_ = true;
    const uint64_t now = tick();
    if (hasHandOver_) {
        Thread shared;
        for (const uint32_t lane : Bits{lanes}) {
            const Thread& thread = threads_[warp * warpSize + lane];
            raise(shared.fenceClock, thread.fenceClock);
            raise(shared.gangFenceClock, thread.gangFenceClock);
            raise(shared.acquireClock, thread.acquireClock);
        }
        for (const uint32_t lane : Bits{lanes})
            threads_[warp * warpSize + lane] = shared;
    }
    if (lanes == members_[warp]) {
        warps_[warp].clock = now;
        return;
    }
    warps_[warp].partial.resize(1);
    WarpClocks& clocks = warps_[warp].partial[0];
    std::array<uint64_t, warpSize> joined{};
    for (const uint32_t lane : Bits{lanes}) {
        FOR_EACH_LANE(other) raise(joined[other], clocks[lane][other]);
        joined[lane] = now;
    }
    for (const uint32_t lane : Bits{lanes})
        clocks[lane] = joined;
}

void Ordering::fence(const GangMask& lanes) {
    hasFinerOrder_ = hasHandOver_ = true;
    const uint64_t now = tick();
    for (uint32_t warp = 0; warp < warps_.size(); ++warp) {
        for (const uint32_t lane : Bits{lanes[warp]}) {
            Thread& thread = threads_[warp * warpSize + lane];
            thread.fenceClock = now;
            raise(thread.gangFenceClock, barrierClock_);
        }
    }
}

void Ordering::release(uint32_t lane) {
    const Thread& thread = threads_[lane];
    releasedAtomics_[firstThread_ + lane] = clock_ + 1;
    raise(releasedThreads_[firstThread_ + lane], thread.fenceClock);
    raise(releasedGangs_[firstThread_ / laneCount_], thread.gangFenceClock);
    const uint32_t firstLane = lane / warpSize * warpSize;
    for (const uint32_t other : Bits{members_[lane / warpSize]})
        if (const uint64_t clock = std::min(waveClock(lane, other), thread.fenceClock); clock != 0)
            raise(releasedThreads_[firstThread_ + firstLane + other], clock);
}

void Ordering::atomic(uint32_t lane, uint64_t address, bool writes) {
    if (!releaseAddresses_.empty() && releaseAddresses_.contains(address)) {
        hasFinerOrder_ = hasHandOver_ = true;
        threads_[lane].acquireClock = clock_ + 1;
    }
    if (writes && hasHandOver_ && threads_[lane].fenceClock != 0) {
        release(lane);
        releaseAddresses_.insert(address);
    }
}

} // namespace slanglens::cpu
