#include "run/random.h"

#include <cmath>
#include <numbers>

namespace slanglens::run {
namespace {

/// std::log differs among C libraries in its last bit. This is the series of 2 atanh((m - 1) / (m + 1)).
double portableLog(double value) {
    int exponent = 0;
    const double mantissa = std::frexp(value, &exponent);
    const double ratio = (mantissa - 1) / (mantissa + 1);
    double sum = 0;
    for (int odd = 31; odd > 0; odd -= 2)
        sum = sum * (ratio * ratio) + 1.0 / odd;
    return 2 * ratio * sum + exponent * std::numbers::ln2;
}

} // namespace

Random::Random(std::string_view seed) {
    for (const char character : seed)
        state_ = (state_ ^ static_cast<unsigned char>(character)) * 0x100000001B3;
}

uint64_t Random::next() {
    uint64_t mixed = state_ += 0x9E3779B97F4A7C15;
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9;
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB;
    return mixed ^ mixed >> 31;
}

double Random::uniform(int bits) {
    return static_cast<double>(next() >> (64 - bits)) / static_cast<double>(uint64_t{1} << bits);
}

double Random::normal() {
    // Marsaglia's polar method.
    for (;;) {
        const double x = 2 * uniform(24) - 1;
        const double y = 2 * uniform(24) - 1;
        const double square = x * x + y * y;
        if (square > 0 && square < 1)
            return static_cast<float>(x * std::sqrt(-2 * portableLog(square) / square));
    }
}

} // namespace slanglens::run
