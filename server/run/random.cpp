#include "run/random.h"

#include "platform/simd.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <utility>

namespace slanglens::run {
namespace {

constexpr uint64_t stateStep = 0x9E3779B97F4A7C15;

uint64_t draw(uint64_t& state) {
    uint64_t mixed = state += stateStep;
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9;
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB;
    return mixed ^ mixed >> 31;
}

SIMD_CLONES void drawUniform(uint64_t state, std::span<double> values, int bits) {
    const double unit = 1 / static_cast<double>(1 << bits);
    for (double& value : values)
        value = static_cast<int32_t>(draw(state) >> (64 - bits)) * unit;
}

/// Of a positive normal number. std::log differs among C libraries in its last bit, so this is the series of
/// 2 atanh((m - 1) / (m + 1)), for the mantissa m in [0.5, 1).
double portableLog(double value) {
    constexpr uint64_t half = std::bit_cast<uint64_t>(0.5);
    const auto bits = std::bit_cast<uint64_t>(value);
    const int exponent = static_cast<int>(bits >> 52) - static_cast<int>(half >> 52);
    const auto mantissa = std::bit_cast<double>((bits << 12 >> 12) | half);
    const double ratio = (mantissa - 1) / (mantissa + 1);
    double sum = 0;
    for (int odd = 31; odd > 0; odd -= 2)
        sum = sum * (ratio * ratio) + 1.0 / odd;
    return 2 * ratio * sum + exponent * std::numbers::ln2;
}

/// Marsaglia's polar method: from the x and the squared length of points in the unit circle to normal values.
SIMD_CLONES void makeNormal(std::span<double> xs, const double* squares) {
    for (size_t index = 0; index < xs.size(); ++index)
        xs[index] = static_cast<float>(xs[index] * std::sqrt(-2 * portableLog(squares[index]) / squares[index]));
}

} // namespace

Random::Random(std::string_view seed) {
    for (const char character : seed)
        state_ = (state_ ^ static_cast<unsigned char>(character)) * 0x100000001B3;
}

void Random::uniform(std::span<double> values, int bits) {
    drawUniform(std::exchange(state_, state_ + values.size() * stateStep), values, bits);
}

void Random::normal(std::span<double> values) {
    constexpr size_t mostPoints = 512;
    std::array<double, 2 * mostPoints> draws;
    std::array<double, mostPoints> squares;
    while (!values.empty()) {
        const size_t points = std::min(values.size(), mostPoints);
        uniform(std::span(draws).first(2 * points), 24);
        size_t kept = 0;
        for (size_t point = 0; point < points; ++point) {
            const double x = 2 * draws[2 * point] - 1;
            const double y = 2 * draws[2 * point + 1] - 1;
            const double square = x * x + y * y;
            values[kept] = x;
            squares[kept] = square;
            kept += static_cast<size_t>(square > 0) & static_cast<size_t>(square < 1);
        }
        makeNormal(values.first(kept), squares.data());
        values = values.subspan(kept);
    }
}

void Random::integers(std::span<int64_t> values, uint64_t low, uint64_t range) {
    uint64_t state = state_;
    for (int64_t& value : values)
        value = static_cast<int64_t>(low + draw(state) % range);
    state_ = state;
}

} // namespace slanglens::run
