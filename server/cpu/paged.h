#pragma once

#include "platform/memory.h"

#include <algorithm>
#include <span>

namespace slanglens::cpu {

/// A zeroed array that takes memory only where it has been touched.
template <class T>
class Paged {
public:
    explicit Paged(uint64_t count) : count_(count) {}

    T& operator[](uint64_t index) {
        T* found = find(index);
        return found ? *found : addPage(index / pageSize)[index % pageSize];
    }

    /// Null if nothing near it has been touched.
    T* find(uint64_t index) const {
        T* page = pages_.empty() ? nullptr : pages_[index / pageSize];
        return page ? page + index % pageSize : nullptr;
    }

    void clear() {
        for (std::vector<std::byte>& chunk : chunks_)
            std::ranges::fill(chunk, std::byte{});
    }

private:
    static constexpr uint64_t pageSize = 1024;
    static constexpr uint64_t maxChunkSize = 2 * platform::largeAllocationBytes / sizeof(T);

    /// Chunks double, so that a small launch takes little and a large one gets huge pages.
    [[gnu::noinline]] T* addPage(uint64_t page) {
        pages_.resize((count_ + pageSize - 1) / pageSize);
        if (spare_.empty()) {
            const uint64_t whole = pages_.size() == 1 ? count_ : pages_.size() * pageSize;
            const uint64_t size = std::min(std::clamp(taken_, pageSize, maxChunkSize), whole - taken_);
            spare_ = {reinterpret_cast<T*>(chunks_.emplace_back(platform::zeroedBytes(size * sizeof(T))).data()), size};
            taken_ += size;
        }
        pages_[page] = spare_.data();
        spare_ = spare_.subspan(std::min<size_t>(pageSize, spare_.size()));
        return pages_[page];
    }

    uint64_t count_;
    std::vector<T*> pages_;
    std::vector<std::vector<std::byte>> chunks_;
    uint64_t taken_ = 0;
    std::span<T> spare_;
};

} // namespace slanglens::cpu
