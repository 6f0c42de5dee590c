#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace slanglens::run {

/// SplitMix64, seeded with the FNV-1a hash of a name. Users' `@expect` lines depend on its values, so they must never
/// change, and it uses only the arithmetic that IEEE 754 fixes to the last bit.
class Random {
public:
    explicit Random(std::string_view seed);

    /// In [0, 1), with this many random bits, which are at most 24.
    void uniform(std::span<double> values, int bits);
    /// From the standard normal distribution, rounded to floats.
    void normal(std::span<double> values);
    /// From `low` on, and fewer than `range` past it, in two's complement.
    void integers(std::span<int64_t> values, uint64_t low, uint64_t range);

private:
    uint64_t state_ = 0xCBF29CE484222325;
};

} // namespace slanglens::run
