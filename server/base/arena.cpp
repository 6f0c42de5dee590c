#include "base/arena.h"

#include <algorithm>
#include <cstring>

namespace slanglens {
namespace {

// Each block starts with a link to the one before.
constexpr size_t headerSize = alignof(std::max_align_t);
// Most arenas hold one short function, so blocks start small.
constexpr size_t firstBlockSize = 1024;
constexpr size_t largestBlockSize = size_t{64} * 1024;

} // namespace

Arena::~Arena() {
    for (const Cleanup* cleanup = cleanups_; cleanup; cleanup = cleanup->next)
        cleanup->destroy(cleanup->object);
    while (block_) {
        std::byte* dead = block_;
        std::memcpy(static_cast<void*>(&block_), dead, sizeof(std::byte*));
        ::operator delete(dead);
    }
}

size_t Arena::grow(size_t size) {
    capacity_ = std::max(std::clamp(capacity_ * 2, firstBlockSize, largestBlockSize), size + headerSize);
    auto* block = static_cast<std::byte*>(::operator new(capacity_));
    std::memcpy(block, static_cast<void*>(&block_), sizeof(std::byte*));
    block_ = block;
    return headerSize;
}

} // namespace slanglens
