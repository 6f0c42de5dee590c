#pragma once

// The checks of a checked run, beyond bounds.

#include "cpu/nans.h"
#include "cpu/ordering.h"
#include "cpu/shadow.h"

#include <memory>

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

    /// For a run of lanes that are `stride` bytes apart, of which this is the first. They give false if it is not plain
    /// that all is well, and each lane must then be looked at. `changes` is whether every element does.
    bool readRun(const Access& first, uint64_t stride) {
        return isRunWritten(first, stride) && trackRun(first, stride, AccessKind::Read, false);
    }
    bool writeRun(const Access& first, uint64_t stride, bool changes) {
        if (!trackRun(first, stride, AccessKind::Write, changes))
            return false;
        markRunWritten(first, stride);
        return true;
    }
    bool atomicRun(const Access& first, uint64_t stride, ir::Op op) {
        const AccessKind kind = op == ir::Op::AtomicLoad ? AccessKind::AtomicRead : AccessKind::AtomicWrite;
        return !order.canHandOver() && isRunWritten(first, stride) && trackRun(first, stride, kind, false);
    }

    void useOnce(const Access& access);

    Ordering order;
    NanTracker nans;

private:
    static constexpr std::byte allBits{0xFF};

    Shadow* shadowFor(const Region& region);

    // These run for each lane of each access, so they are here for the steps to inline.
    static uint16_t writtenBitsOf(const Access& access) {
        return static_cast<uint16_t>(((1U << access.size) - 1) << access.offset % 8);
    }

    /// Two bytes of the map hold the bits of any scalar.
    static uint16_t writtenAround(const Access& access) {
        uint16_t bits = 0;
        std::memcpy(&bits, access.region.written + access.offset / 8, sizeof bits);
        return bits;
    }

    static bool isWritten(const Access& access) {
        return !access.region.written || (~writtenAround(access) & writtenBitsOf(access)) == 0;
    }

    void checkWritten(const Access& access) {
        if (!isWritten(access)) [[unlikely]]
            reportUnwritten(access);
    }

    static void markWritten(const Access& access) {
        if (!access.region.written)
            return;
        const uint16_t bits = writtenAround(access) | writtenBitsOf(access);
        std::memcpy(access.region.written + access.offset / 8, &bits, sizeof bits);
    }

    /// The bytes of the map that hold just the run's bits; empty if there are none such.
    static std::span<std::byte> writtenBytesOf(const Access& first, uint64_t stride) {
        if (stride != first.size || first.offset % 8 != 0)
            return {};
        return {first.region.written + first.offset / 8, runLength * first.size / 8};
    }

    static bool isRunWritten(Access access, uint64_t stride) {
        if (!access.region.written)
            return true;
        if (const std::span bytes = writtenBytesOf(access, stride); !bytes.empty())
            return std::ranges::all_of(bytes, [](std::byte bits) { return bits == allBits; });
        for (uint32_t lane = 0; lane < runLength; ++lane, access.offset += stride)
            if (!isWritten(access))
                return false;
        return true;
    }

    static void markRunWritten(Access access, uint64_t stride) {
        if (!access.region.written)
            return;
        const std::span bytes = writtenBytesOf(access, stride);
        std::ranges::fill(bytes, allBits);
        for (uint32_t lane = 0; bytes.empty() && lane < runLength; ++lane, access.offset += stride)
            markWritten(access);
    }

    bool trackRun(const Access& first, uint64_t stride, AccessKind kind, bool changes) {
        Shadow* shadow = first.region.shadow;
        if (!shadow || !order.isTracking())
            return true;
        const uint32_t shift = shadow->cellShift;
        return first.size == 1U << shift && shadow->recordRun(first.offset >> shift, stride >> shift, first.lane, kind,
                                                              order.stamp(first.lane, first.site, kind), changes);
    }

    void track(const Access& access, AccessKind kind, bool changes = false, uint64_t bits = 0) {
        Shadow* shadow = access.region.shadow;
        if (!shadow || !order.isTracking())
            return;
        const Stamp stamp = order.stamp(access.lane, access.site, kind);
        Stamp racing = 0;
        const uint64_t last = (access.offset + access.size - 1) >> shadow->cellShift;
        for (uint64_t cell = access.offset >> shadow->cellShift; cell <= last; ++cell)
            racing = std::max(racing, shadow->record(cell, access.lane, kind, stamp, changes));
        if (racing) [[unlikely]]
            reportRace(access, kind, bits, racing);
    }

    void reportUnwritten(Access access);
    void reportRace(Access access, AccessKind kind, uint64_t bits, Stamp earlier);

    Gang& gang_;
    std::vector<std::byte> sharedWritten_;
    Map<RegionId, std::unique_ptr<Shadow>> shadows_;
    Map<RegionId, Paged<Stamp>> onceUses_;
};

} // namespace slanglens::cpu
