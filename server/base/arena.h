#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <new>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

namespace slanglens {

/// Bump allocation for objects that die together.
class Arena {
public:
    Arena() = default;
    Arena(const Arena&) = delete;
    Arena& operator=(const Arena&) = delete;
    ~Arena();

    template <class T, class... Arguments>
    T* make(Arguments&&... arguments) {
        T* object = new (allocate(sizeof(T), alignof(T))) T{std::forward<Arguments>(arguments)...};
        if constexpr (!std::is_trivially_destructible_v<T>)
            cleanups_ = make<Cleanup>(cleanups_, object, [](void* dead) { static_cast<T*>(dead)->~T(); });
        return object;
    }

    /// `count` value-initialized elements.
    template <class T>
    std::span<T> array(size_t count) {
        static_assert(std::is_trivially_destructible_v<T>);
        T* first = static_cast<T*>(allocate(sizeof(T[1]) * count, alignof(T)));
        for (size_t i = 0; i < count; ++i)
            new (first + i) T();
        return {first, count};
    }

    template <class Range>
    auto copy(const Range& range) {
        auto stored = array<typename Range::value_type>(range.size());
        size_t next = 0;
        for (const auto& element : range)
            stored[next++] = element;
        return stored;
    }

    std::string_view copyText(std::string_view text) { return {copy(text).data(), text.size()}; }

    /// The bytes handed out, with those left over in full blocks.
    size_t size() const { return inFullBlocks_ + used_; }

private:
    struct Cleanup {
        Cleanup* next;
        void* object;
        void (*destroy)(void*);
    };

    void* allocate(size_t size, size_t alignment) {
        size_t start = (used_ + alignment - 1) & ~(alignment - 1);
        if (start + size > capacity_)
            start = grow(size);
        used_ = start + size;
        return block_ + start;
    }
    /// Starts a block with room for `size` bytes and returns their offset.
    size_t grow(size_t size);

    std::byte* block_ = nullptr;
    size_t used_ = 0;
    size_t capacity_ = 0;
    size_t inFullBlocks_ = 0;
    Cleanup* cleanups_ = nullptr;
};

} // namespace slanglens
