#include "base/arena.h"

#include <algorithm>
#include <cstring>

namespace slanglens {
namespace {

// Each block starts with a link to the one before.
constexpr size_t headerSize = alignof(std::max_align_t);
#ifdef SLANGLENS_SANITIZED
// Each object gets a block of its own, so that ASan sees a read past its end.
constexpr size_t smallestBlockSize = 0;
constexpr size_t largestBlockSize = 0;
#else
// Most arenas hold one short function, so blocks start small and grow slowly.
constexpr size_t smallestBlockSize = 1000;
constexpr size_t largestBlockSize = size_t{64} * 1024;
#endif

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
    inFullBlocks_ += capacity_;
    capacity_ = std::max(std::clamp(inFullBlocks_ / 2, smallestBlockSize, largestBlockSize), size + headerSize);
    auto* block = static_cast<std::byte*>(::operator new(capacity_));
    std::memcpy(block, static_cast<void*>(&block_), sizeof(std::byte*));
    block_ = block;
    return headerSize;
}

} // namespace slanglens
