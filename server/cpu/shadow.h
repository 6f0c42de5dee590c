#pragma once

#include "cpu/ordering.h"

#include <memory>

namespace slanglens::cpu {

/// A zeroed array that takes memory only where it has been touched.
template <class T>
class Paged {
public:
    explicit Paged(uint64_t count) : pageSize_(std::min(count, maxPageSize)), pages_(count / maxPageSize + 1) {}

    T& operator[](uint64_t index) {
        std::unique_ptr<T[]>& page = pages_[index / maxPageSize];
        if (!page) [[unlikely]]
            allocate(page);
        return page[index % maxPageSize];
    }

    /// Null if nothing near it has been touched.
    T* find(uint64_t index) const {
        T* page = pages_[index / maxPageSize].get();
        return page ? page + index % maxPageSize : nullptr;
    }

    void clear() {
        for (const auto& page : pages_)
            if (page)
                std::fill_n(page.get(), pageSize_, T{});
    }

private:
    static constexpr uint64_t maxPageSize = 4096;

    [[gnu::noinline]] void allocate(std::unique_ptr<T[]>& page) const { page = std::make_unique<T[]>(pageSize_); }

    uint64_t pageSize_;
    std::vector<std::unique_ptr<T[]>> pages_;
};

/// The accesses to a region that a later one could race with. A cell is as large as the region's smallest access.
class Shadow {
public:
    Shadow(uint64_t size, uint32_t cellSize)
        : cellShift(static_cast<uint32_t>(std::countr_zero(cellSize))), writes(size / cellSize + 1),
          others(size / cellSize + 1) {}

    /// Gives an earlier access that this one races with, if there is one. `changes` is whether a plain write differs
    /// from what is there.
    Stamp record(const Ordering& order, uint64_t cell, uint32_t lane, AccessKind kind, Stamp stamp, bool changes) {
        const auto races = [&](Stamp earlier) {
            const AccessKind other = Ordering::kindOf(earlier);
            const bool conflicts = other == AccessKind::Write && kind == AccessKind::Write
                                       ? changes
                                       : (isWrite(other) || isWrite(kind)) && !(isAtomic(other) && isAtomic(kind));
            return conflicts && earlier != 0 && !order.precedes(earlier, lane);
        };
        const Stamp* written = writes.find(cell);
        const Stamp write = written ? *written : 0;
        std::array<Stamp, 2>* known = others.find(cell);
        const auto [first, latest] = known ? *known : std::array<Stamp, 2>{};
        const Stamp racing = races(write) ? write : races(first) ? first : races(latest) ? latest : 0;
        if (kind == AccessKind::Write && (changes || write == 0 || order.precedes(write, lane))) {
            writes[cell] = stamp;
            if (known && changes)
                *known = {};
        } else {
            const bool replacesFirst = first == 0 || order.precedesBlock(first) ||
                                       (Ordering::kindOf(first) == kind && order.precedes(first, lane));
            (known ? *known : others[cell])[replacesFirst ? 0 : 1] = stamp;
        }
        return racing;
    }

    uint32_t cellShift;
    /// The last plain write.
    Paged<Stamp> writes;
    /// The first and the latest of the accesses since then that need no order among themselves: reads, atomics, and
    /// writes of the same value. Threads run in order, so those two are the furthest apart.
    Paged<std::array<Stamp, 2>> others;
};

} // namespace slanglens::cpu
