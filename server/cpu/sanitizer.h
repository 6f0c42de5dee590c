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
    void read(const Access& access) {
        checkWritten(access);
        track(access, AccessKind::Read);
    }
    void write(const Access& access, uint64_t oldBits, uint64_t bits) {
        track(access, AccessKind::Write, oldBits != bits, bits);
        markWritten(access);
    }
    void atomic(const Access& access, ir::Op op);

    void useOnce(const Access& access);

    Ordering order;
    NanTracker nans;

private:
    Shadow* shadowFor(const Region& region);

    // These run for each lane of each access, so they are here for the steps to inline.
    void checkWritten(const Access& access) {
        const uint8_t* written = access.region.written;
        if (written && !(written[access.offset] & written[access.offset + access.size - 1])) [[unlikely]]
            reportUnwritten(access);
    }

    static void markWritten(const Access& access) {
        if (access.region.written)
            std::memset(access.region.written + access.offset, 1, access.size);
    }

    void track(const Access& access, AccessKind kind, bool changes = false, uint64_t bits = 0) {
        Shadow* shadow = access.region.shadow;
        if (!shadow || !order.isTracking())
            return;
        const Stamp stamp = order.stamp(access.lane, access.site, kind);
        Stamp racing = 0;
        const uint64_t last = (access.offset + access.size - 1) >> shadow->cellShift;
        for (uint64_t cell = access.offset >> shadow->cellShift; cell <= last; ++cell)
            racing = std::max(racing, shadow->record(order, cell, access.lane, kind, stamp, changes));
        if (racing) [[unlikely]]
            reportRace(access, kind, bits, racing);
    }

    void reportUnwritten(Access access);
    void reportRace(Access access, AccessKind kind, uint64_t bits, Stamp earlier);

    Gang& gang_;
    std::vector<uint8_t> sharedWritten_;
    Map<RegionId, std::unique_ptr<Shadow>> shadows_;
    Map<RegionId, Paged<Stamp>> onceUses_;
};

} // namespace slanglens::cpu
