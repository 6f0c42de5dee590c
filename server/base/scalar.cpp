#include "base/scalar.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace slanglens {
namespace {

constexpr int wideMantissaBits = 52;
constexpr int wideBias = 1023;

double powerOfTwo(int exponent) {
    return std::bit_cast<double>(static_cast<uint64_t>(exponent + wideBias) << wideMantissaBits);
}

/// A 16-bit floating-point format. It works on bits, since whole tensors are converted.
struct Narrow {
    explicit Narrow(Scalar scalar) : mantissaBits(scalar == Scalar::F16 ? 10 : 7) {}
    int mantissaBits;
    int bias = (1 << (14 - mantissaBits)) - 1;
    uint64_t infinity = 0x7FFF >> mantissaBits << mantissaBits;
    int droppedBits = wideMantissaBits - mantissaBits;
    /// What a double's bits have more in their exponent field.
    uint64_t extraBias = static_cast<uint64_t>(wideBias - bias) << wideMantissaBits;
};

} // namespace

uint64_t encodeFloat(Scalar scalar, double value) {
    if (scalar == Scalar::F64)
        return std::bit_cast<uint64_t>(value);
    if (scalar == Scalar::F32)
        return std::bit_cast<uint32_t>(static_cast<float>(value));
    if (std::isnan(value))
        return 0x7FFF;
    const Narrow format(scalar);
    const uint64_t sign = std::signbit(value) ? 0x8000 : 0;
    // Adding this power leaves a subnormal's units in the low bits, rounded.
    if (std::abs(value) < powerOfTwo(1 - format.bias))
        return sign |
               (std::bit_cast<uint64_t>(std::abs(value) + powerOfTwo(1 - format.bias + format.droppedBits)) & 0x7FFF);
    // Rounding up carries into the exponent field.
    const uint64_t bits = std::bit_cast<uint64_t>(std::abs(value)) - format.extraBias;
    const uint64_t nearlyHalf = (uint64_t{1} << (format.droppedBits - 1)) - 1;
    return sign |
           std::min((bits + nearlyHalf + (bits >> format.droppedBits & 1)) >> format.droppedBits, format.infinity);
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
    const double value = magnitude == format.infinity ? std::numeric_limits<double>::infinity()
                         : magnitude >> format.mantissaBits == 0
                             ? static_cast<double>(magnitude) * powerOfTwo(1 - format.bias - format.mantissaBits)
                             : std::bit_cast<double>((magnitude << format.droppedBits) + format.extraBias);
    return std::copysign(value, bits & 0x8000 ? -1.0 : 1.0);
}

} // namespace slanglens
