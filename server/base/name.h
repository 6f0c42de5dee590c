#pragma once

#include <cstdint>
#include <string_view>

namespace slanglens {

/// An interned string. Equal texts have equal ids, on every thread, for the life of the process.
class Name {
public:
    constexpr Name() = default;
    explicit Name(std::string_view text);

    std::string_view text() const;
    uint32_t id() const { return id_; }
    explicit operator bool() const { return id_ != 0; }
    friend bool operator==(Name, Name) = default;
    bool operator==(std::string_view other) const { return text() == other; }

private:
    uint32_t id_ = 0;
};

} // namespace slanglens

template <>
struct std::hash<slanglens::Name> {
    size_t operator()(slanglens::Name name) const noexcept { return name.id(); }
};

/// The name of a string literal, interned once.
#define NAME(literal)                                                                                                  \
    ([] {                                                                                                              \
        static const ::slanglens::Name interned(literal);                                                              \
        return interned;                                                                                               \
    }())
