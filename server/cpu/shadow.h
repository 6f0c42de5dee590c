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
        if (!page)
            page = std::make_unique<T[]>(pageSize_);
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

    uint64_t pageSize_;
    std::vector<std::unique_ptr<T[]>> pages_;
};

/// The accesses to a region that a later one could race with. A cell is as large as the region's smallest access.
class Shadow {
public:
    Shadow(uint64_t size, uint32_t cellSize)
        : cellShift(static_cast<uint32_t>(std::countr_zero(cellSize))), writes(size / cellSize + 1),
          others(size / cellSize + 1) {}

    uint32_t cellShift;
    /// The last plain write.
    Paged<Stamp> writes;
    /// The first and the latest of the accesses since then that need no order among themselves: reads, atomics, and
    /// writes of the same value. Threads run in order, so those two are the furthest apart.
    Paged<std::array<Stamp, 2>> others;
};

} // namespace slanglens::cpu
