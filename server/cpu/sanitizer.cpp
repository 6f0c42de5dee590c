#include "cpu/sanitizer.h"

#include "base/text.h"
#include "cpu/describe.h"
#include "cpu/gang.h"
#include "cpu/layout.h"

namespace slanglens::cpu {
namespace {

Usage usageOf(const Program& program, RegionId region) {
    Usage usage;
    for (const RegionId id : {region, RegionId{0}}) {
        if (const auto found = program.usage.find(id); found != program.usage.end()) {
            usage.isWritten |= found->second.isWritten;
            usage.smallestAccess = std::min(usage.smallestAccess, found->second.smallestAccess);
        }
    }
    return usage;
}

/// With a byte to spare, since the map is read two at a time.
uint64_t writtenMapSize(uint64_t bytes) { return bytes / 8 + 2; }

std::string valueAt(const Access& access) {
    return describeValue(access.scalar, loadBits(access.region.bytes + access.offset, access.scalar));
}

} // namespace

Sanitizer::Sanitizer(Gang& gang)
    : order(gang.job().program), nans(gang), gang_(gang),
      sharedWritten_(writtenMapSize(gang.job().program.sharedBytes)) {}

Shadow* Sanitizer::shadowFor(const Region& region) {
    const Program& program = gang_.job().program;
    const Usage usage = usageOf(program, region.id);
    if (!usage.isWritten || (program.shape.threadsPerBlock == 1 && program.shape.blockCount == 1))
        return nullptr;
    std::unique_ptr<Shadow>& shadow = shadows_[region.id];
    if (!shadow)
        shadow = std::make_unique<Shadow>(order, region.size, usage.smallestAccess);
    return shadow.get();
}

void Sanitizer::watchAllocation(Region& region, ir::Allocation& allocation) {
    region.shadow = shadowFor(region);
    if (allocation.startsUnwritten) {
        if (allocation.written.empty())
            allocation.written = platform::zeroedBytes(writtenMapSize(allocation.bytes.size()));
        region.written = allocation.written.data();
    }
}

void Sanitizer::watchShared(Region& region, uint32_t offset) {
    region.shadow = shadowFor(region);
    region.written = sharedWritten_.data() + offset / 8;
}

void Sanitizer::beginGang(const GangMask& members) {
    order.beginGang(gang_.firstThread(), members);
    std::ranges::fill(sharedWritten_, std::byte{});
    for (const auto& [region, shadow] : shadows_) {
        if (region >= firstLocalRegion)
            shadow->clear();
        else
            shadow->retireGang();
    }
}

void Sanitizer::atomic(const Access& access, ir::Op op) {
    const bool writes = op != ir::Op::AtomicLoad;
    if (op != ir::Op::AtomicExchange)
        checkWritten(access);
    order.atomic(access.lane, access.address(), writes);
    track(access, writes ? AccessKind::AtomicWrite : AccessKind::AtomicRead);
    if (writes)
        markWritten(access);
}

void Sanitizer::reportUnwritten(Access access) {
    gang_.report(Code::UninitializedRead, access.site, 1, gang_.firstThread() + access.lane, [&] {
        return Diagnostic(Code::UninitializedRead, gang_.rangeOf(access.site),
                          concat(gang_.describeLane(access.lane), " reads ",
                                 describeElement(gang_.job(), access.region, access.offset),
                                 access.region.isAllocation() ? ", which nothing has written"
                                                              : ", which no thread of its block has written"));
    });
}

void Sanitizer::reportRace(Access access, AccessKind kind, uint64_t bits, Stamp earlier) {
    gang_.report(Code::DataRace, access.site, 1, gang_.firstThread() + access.lane, [&] {
        const ir::ThreadPlace place = gang_.placeOfThread(order.threadOf(earlier));
        const std::string other = ir::describeThread(place);
        const std::string element = describeElement(gang_.job(), access.region, access.offset);
        const AccessKind otherKind = Ordering::kindOf(earlier);
        std::string message = concat(gang_.describeLane(access.lane), isAtomic(kind) ? " atomically " : " ");
        if (kind == AccessKind::Write)
            append(message, "writes ", describeValue(access.scalar, bits), " to ");
        else
            message += isWrite(kind) ? "updates " : "reads ";
        append(message, element, " while ", other, isAtomic(otherKind) ? " atomically " : " ");
        if (otherKind == AccessKind::Write)
            append(message, "writes ", valueAt(access), " to it");
        else
            append(message, isWrite(otherKind) ? "updates it" : concat("reads ", valueAt(access), " from it"));
        const bool isSameBlock = place.block == gang_.placeOfThread(gang_.firstThread() + access.lane).block;
        message += isSameBlock ? "; no barrier comes between them" : "; blocks run in any order";
        Diagnostic finding(Code::DataRace, gang_.rangeOf(access.site), message);
        finding.notes.push_back({gang_.rangeOf(order.siteOf(earlier)),
                                 concat(other, isWrite(otherKind) ? " writes " : " reads ", element, " here")});
        return finding;
    });
}

void Sanitizer::useOnce(const Access& access) {
    // No two floats lie closer than two bytes.
    Paged<Stamp>& uses = onceUses_.try_emplace(access.region.id, access.region.size / 2 + 1).first->second;
    Stamp& first = uses[access.offset / 2];
    if (!first) {
        first = order.stamp(access.lane, access.site, AccessKind::Write);
        return;
    }
    gang_.report(Code::OnceReused, access.site, 1, gang_.firstThread() + access.lane, [&] {
        const std::string other = ir::describeThread(gang_.placeOfThread(order.threadOf(first)));
        Diagnostic finding(Code::OnceReused, gang_.rangeOf(access.site),
                           concat(gang_.describeLane(access.lane), " uses ",
                                  describeElement(gang_.job(), access.region, access.offset),
                                  " a second time with 'loadOnce' or 'storeOnce', which loses a part of its gradient"));
        finding.notes.push_back({gang_.rangeOf(order.siteOf(first)), other + " uses it here too"});
        return finding;
    });
}

} // namespace slanglens::cpu
