#include "cpu/costs.h"

#include "base/text.h"
#include "cpu/access.h"
#include "cpu/describe.h"
#include "cpu/gang.h"

namespace slanglens::cpu {
namespace {

constexpr uint32_t sectorBytes = 32;
constexpr uint32_t bankCount = 32;
constexpr uint32_t bankBytes = 4;

uint32_t roundedUp(size_t amount, uint32_t unit) { return static_cast<uint32_t>((amount + unit - 1) / unit); }

/// The distinct units of memory that accesses of `size` bytes at these sorted addresses touch.
template <class Visit>
uint32_t forEachUnit(std::span<const uint64_t> addresses, uint32_t size, uint32_t unit, Visit visit) {
    uint32_t count = 0;
    uint64_t next = 0;
    for (const uint64_t address : addresses)
        for (next = std::max(next, address / unit); next <= (address + size - 1) / unit; ++next, ++count)
            visit(next);
    return count;
}

void measureWarp(const Step& step, Gang& gang, std::span<uint64_t> addresses, uint32_t size) {
    const Region& region = gang.regionAt(addresses[0]);
    const auto count = [&](Code kind, uint32_t spent, uint32_t least) {
        gang.costs.count(kind, step.site, region.id, spent, least);
    };
    std::ranges::sort(addresses);
    const bool isShared = region.storage == ir::Storage::Shared;
    if (!isShared && !region.isAllocation())
        return;
    const ir::Op op = gang.job().program.sites[step.site].instruction->op;
    uint32_t distinct = 0;
    uint32_t queue = 0;
    for (auto first = addresses.begin(); first != addresses.end(); ++distinct) {
        const auto last = std::upper_bound(first, addresses.end(), *first);
        queue = std::max(queue, static_cast<uint32_t>(last - first));
        first = last;
    }
    if (opGroup(op) == ir::OpGroup::Atomic && op != ir::Op::AtomicLoad)
        count(Code::ContendedAtomic, queue, 1);
    if (isShared) {
        std::array<uint32_t, bankCount> banks{};
        const uint32_t words =
            forEachUnit(addresses, size, bankBytes, [&](uint64_t word) { ++banks[word % bankCount]; });
        count(Code::BankConflict, std::ranges::max(banks), roundedUp(words, bankCount));
    } else {
        count(Code::UncoalescedAccess, forEachUnit(addresses, size, sectorBytes, [](uint64_t) {}),
              roundedUp(size_t{distinct} * size, sectorBytes));
    }
}

/// "2", "2.5"
std::string average(uint64_t total, uint64_t count) {
    const uint64_t tenths = (10 * total + count / 2) / count;
    return tenths % 10 == 0 ? concat(tenths / 10) : concat(tenths / 10, '.', tenths % 10);
}

} // namespace

const Step* measureAccess(const Step& step, Strand& strand) {
    const uint64_t uniformPart = access::uniformPartOf(step, strand);
    for (const uint32_t warp : Bits{strand.activeWarps}) {
        std::array<uint64_t, warpSize> addresses;
        size_t count = 0;
        for (const uint32_t lane : Bits{strand.active[warp] & strand.masks(step.in[access::guard])[warp]})
            addresses[count++] = strand.lanes<uint64_t>(step.in[access::lanePart], warp)[lane] + uniformPart;
        if (count != 0)
            measureWarp(step, *strand.gang, std::span(addresses).first(count),
                        strand.lanes<uint32_t>(step.in[access::value], 0)[0]);
    }
    return step.next();
}

const Step* measureBranch(const Step& step, Strand& strand) {
    for (const uint32_t warp : Bits{strand.activeWarps}) {
        const LaneMask taken = strand.active[warp] & strand.masks(step.in[0])[warp];
        strand.gang->costs.count(Code::DivergentBranch, step.site, 0,
                                 taken != 0 && taken != strand.active[warp] ? 2 : 1, 1);
    }
    return step.next();
}

void CostMeter::count(Code kind, uint32_t site, RegionId region, uint32_t spent, uint32_t least) {
    Tally& tally = tallies_.try_emplace(findingKey(kind, site), Tally{kind, site, region}).first->second;
    ++tally.warps;
    tally.spent += spent;
    tally.least += least;
}

/// Empty if the waste is too small to be worth a warning.
std::string CostMeter::describe(Gang& gang, const Tally& tally) {
    const std::string spent = average(tally.spent, tally.warps);
    const std::string least = average(tally.least, tally.warps);
    const uint64_t waste = tally.spent - tally.least;
    const auto name = [&] { return describeRegion(gang.job(), gang.regionAt(addressOf(tally.region))); };
    if (tally.kind == Code::UncoalescedAccess && waste >= tally.least && tally.spent >= 8 * tally.warps)
        return concat("a warp touches ", spent, " sectors of ", sectorBytes, " bytes in ", name(), " where ", least,
                      " would do; let neighbouring threads use neighbouring elements");
    if (tally.kind == Code::BankConflict && 2 * waste >= tally.least)
        return concat("a warp's access to ", name(), " takes ", spent, " turns where ", least,
                      " would do, since its threads use the same banks; pad each row by one element");
    if (tally.kind == Code::ContendedAtomic && tally.spent >= 8 * tally.warps)
        return concat(spent, " threads of a warp queue for one element of ", name(),
                      "; combine their values first, as with 'WaveActiveSum'");
    if (tally.kind == Code::DivergentBranch && waste >= 4 && 3 * waste >= tally.warps)
        return concat("the threads of a warp go different ways here in ", waste, " of ", tally.warps,
                      " cases, and the warp then runs both ways in turn");
    return {};
}

void CostMeter::report(Gang& gang) const {
    for (const auto& [key, tally] : tallies_) {
        // Of the accesses on one line, the most wasteful is shown.
        if (std::string message = describe(gang, tally); !message.empty())
            gang.findings.add({tally.kind, gang.rangeOf(tally.site), std::move(message)}, 0, {},
                              tally.least - tally.spent);
    }
}

} // namespace slanglens::cpu
