#pragma once

// The checks of a checked run, beyond bounds.

#include "cpu/nans.h"
#include "cpu/ordering.h"
#include "cpu/shadow.h"

namespace slanglens::cpu {

class Gang;

class Sanitizer {
public:
    explicit Sanitizer(Gang& gang);

    /// These set the region's `written` and `shadow`, where they are needed.
    void watchAllocation(Region& region, ir::Allocation& allocation);
    void watchShared(Region& region, uint32_t offset);

    void beginGang(const GangMask& members);

    /// For a watched region. The two that write come before the memory changes.
    void read(const Access& access);
    void write(const Access& access, uint64_t oldBits, uint64_t bits);
    void atomic(const Access& access, ir::Op op);

    void useOnce(const Access& access);

    Ordering order;
    NanTracker nans;

private:
    Shadow* shadowFor(const Region& region);
    void checkWritten(const Access& access);
    void track(const Access& access, AccessKind kind, bool changes, uint64_t bits);
    void reportRace(const Access& access, AccessKind kind, uint64_t bits, Stamp earlier);

    Gang& gang_;
    std::vector<uint8_t> sharedWritten_;
    Map<RegionId, std::unique_ptr<Shadow>> shadows_;
    Map<RegionId, Paged<Stamp>> onceUses_;
};

} // namespace slanglens::cpu
