#include "cpu/probes.h"

#include "cpu/gang.h"

#include <cmath>

namespace slanglens::cpu {
namespace {

constexpr uint64_t noThread = uint64_t{1} << 63;

/// An unsigned number that is ordered as the value is.
template <class T>
using Key = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

template <class T>
constexpr Key<T> signBit = Key<T>{1} << (8 * sizeof(T) - 1);

/// What turns a value's bits into its key, and back.
template <class T>
Key<T> flippedBits(bool isNegative) {
    if constexpr (std::is_floating_point_v<T>)
        return signBit<T> | -static_cast<Key<T>>(isNegative);
    else
        return std::is_signed_v<T> ? signBit<T> : 0;
}

template <class T>
Key<T> keyOf(T value) {
    const auto bits = std::bit_cast<Key<T>>(value);
    return bits ^ flippedBits<T>(bits >= signBit<T>);
}

template <class T>
T valueOf(Key<T> key) {
    return std::bit_cast<T>(key ^ flippedBits<T>(key < signBit<T>));
}

/// A log holds keys of 64 bits.
template <class T>
uint64_t loggedKey(T value) {
    using Integer = std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>;
    return keyOf<std::conditional_t<std::is_floating_point_v<T>, double, Integer>>(value);
}

void widenRange(ir::ScalarLog& log, uint64_t invertedLowest, uint64_t highest) {
    log.invertedLowest = std::max(log.invertedLowest, invertedLowest);
    log.highest = std::max(log.highest, highest);
}

template <class T>
void recordLanes(ir::ScalarLog& log, Strand& strand, Operand operand) {
    std::array<Key<T>, warpSize> inverted{};
    std::array<Key<T>, warpSize> highest{};
    std::array<Key<T>, warpSize> nans{};
    for (const uint32_t warp : Bits{strand.activeWarps}) {
        const T* values = strand.lanes<T>(operand, warp);
        const LaneMask lanes = strand.active[warp];
        FOR_EACH_LANE(lane) {
            const Key<T> active = -static_cast<Key<T>>(hasLane(lanes, lane));
            const Key<T> nan = std::is_floating_point_v<T> ? -static_cast<Key<T>>(std::isnan(values[lane])) : 0;
            const Key<T> key = keyOf(values[lane]);
            inverted[lane] = std::max<Key<T>>(inverted[lane], ~key & active & ~nan);
            highest[lane] = std::max<Key<T>>(highest[lane], key & active & ~nan);
            nans[lane] |= active & nan;
        }
    }
    Key<T> invertedLow = 0;
    Key<T> high = 0;
    Key<T> anyNan = 0;
    FOR_EACH_LANE(lane) {
        invertedLow = std::max(invertedLow, inverted[lane]);
        high = std::max(high, highest[lane]);
        anyNan |= nans[lane];
    }
    log.hasNan |= anyNan != 0;
    if (~invertedLow <= high)
        widenRange(log, ~loggedKey(valueOf<T>(~invertedLow)), loggedKey(valueOf<T>(high)));
}

template <class T>
SIMD_CLONES const Step* record(const Step& step, Strand& strand) {
    ProbeRecorder& probes = strand.gang->probes;
    const auto valueIn = [&](uint64_t lane) {
        return strand.lanes<T>(step.in[0], static_cast<uint32_t>(lane / warpSize))[lane % warpSize];
    };
    if (ir::SiteLog* chosen = probes.chosenLog(strand, step.immediate)) {
        ir::ScalarLog& own = chosen->scalars[step.frame];
        own.last = loggedKey(valueIn(probes.chosenLane));
        if (chosen->count == 1)
            own.first = own.last;
    }
    ir::ScalarLog& log = probes.sites[step.immediate].scalars[step.frame];
    if (!step.in[0].isUniform() && strand.activeLaneCount() > 1)
        recordLanes<T>(log, strand, step.in[0]);
    else if (const T value = valueIn(strand.firstActiveLane()); std::isnan(value))
        log.hasNan = 1;
    else
        widenRange(log, ~loggedKey(value), loggedKey(value));
    return step.next();
}

/// None if it is outside the extent.
std::optional<uint64_t> indexIn(const ir::Dim3& extent, const ir::Dim3& position) {
    if (!std::ranges::equal(position, extent, std::less()))
        return std::nullopt;
    return (uint64_t{position[2]} * extent[1] + position[1]) * extent[0] + position[0];
}

} // namespace

SIMD_CLONES const Step* reachProbe(const Step& step, Strand& strand) {
    ProbeRecorder& probes = strand.gang->probes;
    GangMask& reached = probes.reached[step.immediate];
    uint64_t arrivals = 0;
    for (const uint32_t warp : Bits{strand.activeWarps}) {
        arrivals += static_cast<uint64_t>(std::popcount(strand.active[warp] & ~reached[warp]));
        reached[warp] |= strand.active[warp];
    }
    probes.sites[step.immediate].threads += arrivals;
    if (ir::SiteLog* chosen = probes.chosenLog(strand, step.immediate))
        ++chosen->count;
    return step.next();
}

Handler recordHandler(Scalar scalar) {
    switch (scalar) {
    case Scalar::I32: return record<int32_t>;
    case Scalar::U32: return record<uint32_t>;
    case Scalar::I64: return record<int64_t>;
    case Scalar::U64: return record<uint64_t>;
    case Scalar::F32: return record<float>;
    default: return record<double>;
    }
}

ProbeRecorder::ProbeRecorder(const Job& job) : shared_(job.options.probes) {
    if (!shared_)
        return;
    for (const ir::SiteLog& site : shared_->sites)
        sites.push_back({.scalars = std::vector<ir::ScalarLog>(site.scalars.size())});
    reached.resize(sites.size());
    // A host function is one thread, whichever thread of its kernels is chosen.
    if (job.module.entries[job.launch.entry].kind == ir::EntryKind::Host)
        return;
    const std::optional<uint64_t> block = indexIn(job.launch.grid, shared_->chosen.block);
    const std::optional<uint64_t> thread = indexIn(job.launch.block, shared_->chosen.thread);
    chosenThread_ = block && thread ? *block * job.program.shape.lanesPerBlock + *thread : noThread;
}

void ProbeRecorder::beginGang(uint64_t firstThread) {
    chosenLane = chosenThread_ - firstThread;
    std::ranges::fill(reached, GangMask{});
}

void ProbeRecorder::finish() const {
    for (size_t site = 0; site < sites.size(); ++site) {
        ir::SiteLog& total = shared_->sites[site];
        total.threads += sites[site].threads;
        for (size_t position = 0; position < total.scalars.size(); ++position) {
            const ir::ScalarLog& own = sites[site].scalars[position];
            widenRange(total.scalars[position], own.invertedLowest, own.highest);
            total.scalars[position].hasNan |= own.hasNan;
        }
    }
}

} // namespace slanglens::cpu
