#pragma once

#include <cstdint>
#include <string_view>

namespace slanglens::run {

/// SplitMix64, seeded with the FNV-1a hash of a name. Users' `@expect` lines depend on its values, so they must never
/// change, and it uses only the arithmetic that IEEE 754 fixes to the last bit.
class Random {
public:
    explicit Random(std::string_view seed);

    uint64_t next();
    /// In [0, 1), with this many random bits.
    double uniform(int bits);
    /// From the standard normal distribution, rounded to a float.
    double normal();

private:
    uint64_t state_ = 0xCBF29CE484222325;
};

} // namespace slanglens::run
