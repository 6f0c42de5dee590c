#pragma once

#include "cpu/ordering.h"
#include "cpu/paged.h"

namespace slanglens::cpu {

/// The accesses to a region that a later one could race with. A cell is as large as the region's smallest access. A
/// line is the cells that one run of lanes reaches: neighbours, or as far apart as the region's first run had them.
/// While only whole runs reach a line, its first cell stands for all of them.
class Shadow {
public:
    Shadow(const Ordering& order, uint64_t size, uint32_t cellSize);

    /// Gives an earlier access that this one races with, if there is one. `changes` is whether a plain write differs
    /// from what is there.
    Stamp record(uint64_t cell, uint32_t lane, AccessKind kind, Stamp stamp, bool changes) {
        cell = positionOf(cell);
        if (states_[cell / runLength] != LineState::Split) [[unlikely]]
            split(cell / runLength);
        const auto precedes = [&](Stamp earlier) { return order_.precedes(earlier, lane); };
        Stamp racing = cells_.findConflict(cell, kind, changes, precedes);
        if (!racing && !surplus_.empty()) [[unlikely]]
            racing = findSurplusConflict(cell, lane, kind, changes);
        const Stamp* written = cells_.writes.find(cell);
        if (kind == AccessKind::Write && (changes || !written || !*written || precedes(*written))) {
            cells_.write(cell, stamp, changes);
            if (changes && !surplus_.empty()) [[unlikely]]
                surplus_.erase(cell);
        } else if (!admit(cells_.peersOf(kind)[cell], lane, stamp, precedes)) {
            addSurplus(cell, stamp);
        }
        return racing;
    }

    /// An access by the run that starts with `lane` at `cell`, whose lanes are `spacing` cells apart. Unless that is a
    /// whole line with no possible race, this gives false, and the lanes must be recorded one by one. `changes` is
    /// whether every cell does.
    bool recordRun(uint64_t cell, uint64_t spacing, uint32_t lane, AccessKind kind, Stamp stamp, bool changes) {
        if (spacing_ == 0) [[unlikely]]
            setSpacing(spacing);
        const uint64_t position = positionOf(cell);
        if (spacing != spacing_ || position % runLength != 0)
            return false;
        const uint64_t line = position / runLength;
        const auto precedes = [&](Stamp earlier) { return order_.precedesPlainly(earlier, lane); };
        if (states_[line] == LineState::Split ||
            (states_[line] == LineState::Whole && lines_.findConflict(line, kind, true, precedes)))
            return false;
        states_[line] = LineState::Whole;
        if (kind == AccessKind::Write) {
            lines_.write(line, stamp, changes);
            return true;
        }
        Peers& peers = lines_.peersOf(kind)[line];
        // The lanes of one run may differ in what they hand over.
        return !(order_.canHandOver() && peers[1]) && admit(peers, lane, stamp, precedes);
    }

    /// When the next gang has begun. Shared memory is cleared instead.
    void retireGang();
    void clear();

    const uint32_t cellShift;

private:
    enum class LineState : uint8_t { Untouched, Whole, Split };

    /// Accesses of one kind that need no order among themselves. Two are nearly always enough to show any race.
    using Peers = std::array<Stamp, 2>;

    static constexpr AccessKind kinds[] = {AccessKind::Read, AccessKind::Write, AccessKind::AtomicRead,
                                           AccessKind::AtomicWrite};

    static bool conflicts(AccessKind earlier, AccessKind kind, bool changes) {
        if (earlier == AccessKind::Write && kind == AccessKind::Write)
            return changes;
        return (isWrite(earlier) || isWrite(kind)) && !(isAtomic(earlier) && isAtomic(kind));
    }

    struct History {
        explicit History(uint64_t count)
            : writes(count), peers{Paged<Peers>(count), Paged<Peers>(count), Paged<Peers>(count), Paged<Peers>(count)} {
        }

        Paged<Peers>& peersOf(AccessKind kind) { return peers[static_cast<size_t>(kind)]; }

        template <class Precedes>
        Stamp findConflict(uint64_t index, AccessKind kind, bool changes, Precedes precedes) {
            const Stamp* written = writes.find(index);
            if (written && *written && conflicts(AccessKind::Write, kind, changes) && !precedes(*written))
                return *written;
            for (const AccessKind other : kinds)
                if (const Peers* found = conflicts(other, kind, changes) ? peersOf(other).find(index) : nullptr)
                    for (const Stamp earlier : *found)
                        if (earlier && !precedes(earlier))
                            return earlier;
            return 0;
        }

        void write(uint64_t index, Stamp stamp, bool changes) {
            writes[index] = stamp;
            for (Paged<Peers>& each : peers)
                if (Peers* found = changes ? each.find(index) : nullptr)
                    *found = {};
        }

        /// The last plain write.
        Paged<Stamp> writes;
        /// By kind, the accesses since then: reads, atomics, and writes of the same value.
        std::array<Paged<Peers>, std::size(kinds)> peers;
    };

    /// An access takes the place of those that it is ordered after. Gives false if it needs a third place.
    template <class Precedes>
    bool admit(Peers& peers, uint32_t lane, Stamp stamp, Precedes precedes) const {
        const bool isSecondFree = !peers[1] || precedes(peers[1]);
        if (!peers[0] || precedes(peers[0])) {
            peers = {stamp, isSecondFree ? 0 : peers[1]};
            return true;
        }
        using enum Ordering::Needed;
        const Ordering::Needed needed = isSecondFree ? FirstAndNew : order_.neededOf(peers[0], peers[1], lane);
        if (needed == FirstAndNew)
            peers[1] = stamp;
        return needed != All;
    }

    /// Cells are kept line by line.
    uint64_t positionOf(uint64_t cell) const {
        if (spacing_ <= 1)
            return cell;
        const uint64_t element = cell / spacing_;
        return (element / runLength * spacing_ + cell % spacing_) * runLength + element % runLength;
    }

    void setSpacing(uint64_t spacing);
    void split(uint64_t line);
    void addSurplus(uint64_t cell, Stamp stamp);
    Stamp findSurplusConflict(uint64_t cell, uint32_t lane, AccessKind kind, bool changes) const;

    const Ordering& order_;
    /// From one cell of a line to the next; 0 until the first access.
    uint64_t spacing_ = 0;
    std::vector<LineState> states_;
    History lines_;
    History cells_;
    /// By cell: this gang's accesses that found no place among the peers.
    Map<uint64_t, std::vector<Stamp>> surplus_;
};

} // namespace slanglens::cpu
