#include "cpu/shadow.h"

#include <utility>

namespace slanglens::cpu {

Shadow::Shadow(const Ordering& order, uint64_t size, uint32_t cellSize)
    : cellShift(static_cast<uint32_t>(std::countr_zero(cellSize))), order_(order),
      states_(size / cellSize / runLength + 1), lines_(states_.size()), cells_(states_.size() * runLength) {}

void Shadow::setSpacing(uint64_t spacing) {
    spacing_ = spacing;
    // The last lines may reach past the region.
    states_.resize(states_.size() + spacing);
    lines_ = History(states_.size());
    cells_ = History(states_.size() * runLength);
}

void Shadow::split(uint64_t line) {
    spacing_ = std::max<uint64_t>(spacing_, 1);
    if (std::exchange(states_[line], LineState::Split) == LineState::Untouched)
        return;
    const uint64_t first = line * runLength;
    if (const Stamp* written = lines_.writes.find(line); written && *written)
        for (uint32_t lane = 0; lane < runLength; ++lane)
            cells_.writes[first + lane] = order_.shifted(*written, lane);
    for (const AccessKind kind : kinds)
        if (const Peers* peers = lines_.peersOf(kind).find(line); peers && (*peers)[0])
            for (uint32_t lane = 0; lane < runLength; ++lane)
                cells_.peersOf(kind)[first + lane] = {order_.shifted((*peers)[0], lane),
                                                      order_.shifted((*peers)[1], lane)};
}

void Shadow::addSurplus(uint64_t cell, Stamp stamp) {
    std::vector<Stamp>& stamps = surplus_[cell];
    stamps.push_back(stamp);
    if (stamps.size() < 2 * std::size(kinds) * order_.laneCount())
        return;
    // A thread's latest access of each kind stands for its earlier ones.
    const auto source = [&](Stamp each) { return std::pair(order_.threadOf(each), Ordering::kindOf(each)); };
    std::ranges::sort(stamps, std::greater(), [&](Stamp each) { return std::pair(source(each), each); });
    stamps.erase(std::ranges::unique(stamps, {}, source).begin(), stamps.end());
}

Stamp Shadow::findSurplusConflict(uint64_t cell, uint32_t lane, AccessKind kind, bool changes) const {
    // The surplus is looked through only by an access that conflicts with some kind that has been here.
    const auto hasBeenHere = [&](AccessKind other) {
        const Peers* found =
            conflicts(other, kind, changes) ? cells_.peers[static_cast<size_t>(other)].find(cell) : nullptr;
        return found && (*found)[0];
    };
    const auto found = std::ranges::any_of(kinds, hasBeenHere) ? surplus_.find(cell) : surplus_.end();
    if (found != surplus_.end())
        for (const Stamp earlier : found->second)
            if (conflicts(Ordering::kindOf(earlier), kind, changes) && !order_.precedes(earlier, lane))
                return earlier;
    return 0;
}

void Shadow::retireGang() {
    if (surplus_.empty())
        return;
    // Without hand-overs, any access of the gang does as well as another.
    if (order_.canHandOver())
        for (const auto& [cell, stamps] : surplus_)
            for (const Stamp stamp : stamps)
                if (order_.isBeyondReach(stamp))
                    cells_.peersOf(Ordering::kindOf(stamp))[cell][0] = stamp;
    surplus_.clear();
}

void Shadow::clear() {
    std::ranges::fill(states_, LineState::Untouched);
    for (History* history : {&lines_, &cells_}) {
        history->writes.clear();
        for (Paged<Peers>& peers : history->peers)
            peers.clear();
    }
    if (!surplus_.empty())
        surplus_.clear();
}

} // namespace slanglens::cpu
