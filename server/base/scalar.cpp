#include "base/scalar.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace slanglens {
namespace {

/// A 16-bit floating-point format.
struct Narrow {
    explicit Narrow(Scalar scalar) : mantissaBits(scalar == Scalar::F16 ? 10 : 7) {}
    int mantissaBits;
    int bias = (1 << (14 - mantissaBits)) - 1;
    uint64_t infinity = 0x7FFF >> mantissaBits << mantissaBits;
};

} // namespace

uint64_t encodeFloat(Scalar scalar, double value) {
    if (scalar == Scalar::F64)
        return std::bit_cast<uint64_t>(value);
    if (scalar == Scalar::F32)
        return std::bit_cast<uint32_t>(static_cast<float>(value));
    const Narrow format(scalar);
    const uint64_t sign = std::signbit(value) ? 0x8000 : 0;
    if (std::isnan(value))
        return 0x7FFF;
    if (std::isinf(value))
        return sign | format.infinity;
    const int exponent = std::max(std::ilogb(value), 1 - format.bias);
    // The leading one of a normal number carries into the exponent field, as does rounding up.
    const auto units =
        static_cast<uint64_t>(std::nearbyint(std::ldexp(std::abs(value), format.mantissaBits - exponent)));
    const uint64_t field = static_cast<uint64_t>(exponent + format.bias - 1) << format.mantissaBits;
    return sign | std::min(field + units, format.infinity);
}

double decodeFloat(Scalar scalar, uint64_t bits) {
    if (scalar == Scalar::F64)
        return std::bit_cast<double>(bits);
    if (scalar == Scalar::F32)
        return std::bit_cast<float>(static_cast<uint32_t>(bits));
    const Narrow format(scalar);
    const uint64_t magnitude = bits & 0x7FFF;
    if (magnitude > format.infinity)
        return std::numeric_limits<double>::quiet_NaN();
    const int field = std::max(static_cast<int>(magnitude >> format.mantissaBits), 1);
    const uint64_t units = magnitude - (static_cast<uint64_t>(field - 1) << format.mantissaBits);
    const double value = magnitude == format.infinity
                             ? std::numeric_limits<double>::infinity()
                             : std::ldexp(static_cast<double>(units), field - format.bias - format.mantissaBits);
    return bits & 0x8000 ? -value : value;
}

} // namespace slanglens
