#pragma once

// Which earlier accesses a thread is ordered after. Each gang has a clock, which ticks when threads synchronize.

#include "cpu/strand.h"

namespace slanglens::cpu {

/// Bit 0 is set if it writes, and bit 1 if it is atomic.
enum class AccessKind : uint8_t { Read, Write, AtomicRead, AtomicWrite };

constexpr bool isWrite(AccessKind kind) { return (static_cast<uint8_t>(kind) & 1) != 0; }
constexpr bool isAtomic(AccessKind kind) { return (static_cast<uint8_t>(kind) & 2) != 0; }

/// Who made an access, when, where and how, packed as Ordering decides. 0 is none.
using Stamp = uint64_t;

class Ordering {
public:
    explicit Ordering(const Program& program);

    void beginGang(uint64_t firstThread, const GangMask& members);
    /// False once the clock has run out, after billions of barriers in one block.
    bool isTracking() const { return clock_ < clockLimit_; }

    Stamp stamp(uint32_t lane, uint32_t site, AccessKind kind) const {
        return (firstThread_ + lane + 1) << threadShift_ | clock_ << clockShift_ | uint64_t{site} << kindBits |
               static_cast<uint64_t>(kind);
    }
    uint64_t threadOf(Stamp stamp) const { return (stamp >> threadShift_) - 1; }
    uint32_t siteOf(Stamp stamp) const {
        return static_cast<uint32_t>((stamp & ((1ULL << clockShift_) - 1)) >> kindBits);
    }
    static AccessKind kindOf(Stamp stamp) { return static_cast<AccessKind>(stamp & ((1U << kindBits) - 1)); }

    /// Whether every thread of the block is ordered after it.
    bool precedesBlock(Stamp earlier) const { return laneOf(earlier) < laneCount_ && clockOf(earlier) < barrierClock_; }
    bool precedes(Stamp earlier, uint32_t lane) const {
        return precedesPlainly(earlier, lane) || (hasFinerOrder_ && precedesFinely(earlier, lane));
    }

    /// Holds alike for each later lane of the two runs that start with these, which finer orders need not.
    bool precedesPlainly(Stamp earlier, uint32_t lane) const {
        return laneOf(earlier) == lane || precedesBlock(earlier);
    }
    /// The same access by a later lane.
    Stamp shifted(Stamp stamp, uint32_t lanes) const {
        return stamp == 0 ? 0 : stamp + (uint64_t{lanes} << threadShift_);
    }

    /// Of two earlier accesses and a new one by `lane` that is ordered after neither, those that a later access must be
    /// compared with: if it is ordered after them, it is after all three.
    enum class Needed : uint8_t { Earlier, FirstAndNew, All };
    Needed neededOf(Stamp first, Stamp second, uint32_t lane) const {
        return cooperation_.usesWaves || cooperation_.usesFences ? neededFinely(first, second, lane) : Needed::Earlier;
    }
    /// Whether its gang has ended without handing it over, so that nothing can be ordered after it any more.
    bool isBeyondReach(Stamp stamp) const { return hasEnded(stamp) && !isReleased(stamp); }
    uint32_t laneCount() const { return laneCount_; }
    bool canHandOver() const { return cooperation_.usesFences; }

    void synchronizeBlock();
    void synchronizeWarp(uint32_t warp, LaneMask lanes);
    void fence(const GangMask& lanes);
    void atomic(uint32_t lane, uint64_t address, bool writes);

private:
    static constexpr uint32_t kindBits = 2;
    /// For each lane of a warp, the time up to which it is ordered after each other lane.
    using WarpClocks = std::array<std::array<uint64_t, warpSize>, warpSize>;

    struct Warp {
        /// When all of its lanes last synchronized.
        uint64_t clock = 0;
        /// Empty until only some of them do.
        std::vector<WarpClocks> partial;
    };

    struct Thread {
        /// What an atomic of its would publish: its own accesses up to this time, and the gang's up to that.
        uint64_t fenceClock = 0;
        uint64_t gangFenceClock = 0;
        /// When it last saw an atomic that another thread made after a fence.
        uint64_t acquireClock = 0;
    };

    uint64_t laneOf(Stamp stamp) const { return threadOf(stamp) - firstThread_; }
    uint64_t clockOf(Stamp stamp) const { return stamp >> clockShift_ & clockLimit_; }
    uint64_t tick();
    uint64_t waveClock(uint32_t lane, uint32_t other) const;
    bool precedesFinely(Stamp earlier, uint32_t lane) const;
    Needed neededFinely(Stamp first, Stamp second, uint32_t lane) const;
    bool hasEnded(Stamp stamp) const { return laneOf(stamp) >= laneCount_; }
    bool isReleased(Stamp stamp) const;
    void release(uint32_t lane);

    Cooperation cooperation_;
    uint32_t laneCount_;
    uint32_t clockShift_;
    uint32_t threadShift_;
    uint64_t clockLimit_;

    uint64_t firstThread_ = 0;
    GangMask members_{};
    uint64_t clock_ = 0;
    uint64_t barrierClock_ = 0;
    /// Whether this gang has used wave calls, fences or hand-overs.
    bool hasFinerOrder_ = false;
    bool hasHandOver_ = false;
    std::vector<Warp> warps_;
    std::vector<Thread> threads_;

    /// The time up to which a thread's accesses, or those of a whole gang, have been published by a fence and an
    /// atomic, and the addresses of those atomics.
    Map<uint64_t, uint64_t> releasedThreads_;
    Map<uint64_t, uint64_t> releasedGangs_;
    Set<uint64_t> releaseAddresses_;
    /// The same for the atomics of a thread, which count up to the one that published.
    Map<uint64_t, uint64_t> releasedAtomics_;
};

} // namespace slanglens::cpu
