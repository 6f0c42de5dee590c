#include "cpu/lane_groups.h"

#include "base/text.h"
#include "cpu/describe.h"

namespace slanglens::cpu::access {

void reportStray(const Step& step, Strand& strand, uint32_t lane, uint64_t address) {
    Gang& gang = *strand.gang;
    const Region& region = gang.regionAt(address);
    if (region.id == guardedRegion)
        return;
    gang.report(Code::OutOfBounds, step.site, 1, gang.firstThread() + lane, [&] {
        const uint32_t size = byteSize(step.scalar);
        const uint64_t offset = address - addressOf(region.id);
        const bool writes = gang.job().program.sites[step.site].instruction->op != ir::Op::Load;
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

void checkAfterWrite(const Step& step, Strand& strand, const Group& group) {
    if (strand.skippedBarrier)
        strand.gang->reportSkippedBarrier(strand, step);
    NanTracker& nans = strand.gang->sanitizer()->nans;
    if (isFloat(step.scalar) && group.region.isAllocation() && nans.isAnyMade())
        for (const uint32_t lane : Bits{group.lanes})
            nans.afterWrite(group.access(step, lane));
}

} // namespace slanglens::cpu::access
