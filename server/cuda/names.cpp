#include "cuda/names.h"

#include "base/text.h"

#include <cctype>

namespace slanglens::cuda {
namespace {

constexpr std::string_view reservedWords =
    " alignas alignof and and_eq asm assert auto bitand bitor blockDim blockIdx bool break case catch char class clock"
    " clock64 compl concept const const_cast consteval constexpr constinit continue decltype default delete dim3 do"
    " double dynamic_cast else enum explicit export extern false float for free friend goto gridDim half if inline int"
    " long main malloc max memcpy memset min mutable namespace new noexcept not not_eq nullptr operator or or_eq printf"
    " private protected public register requires return short signed size_t sizeof slanglens static std struct switch"
    " template this threadIdx throw true try typedef typeid typename union unsigned using virtual void volatile vprintf"
    " warpSize while xor xor_eq abs labs llabs llmax llmin ullmax ullmin umax umin ";

/// Each is also reserved with an `f` after it.
constexpr std::string_view mathFunctions =
    " acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh cospi cyl_bessel_i0 cyl_bessel_i1 erf erfc"
    " erfcinv erfcx erfinv exp exp10 exp2 expm1 fabs fdim fdivide floor fma fmax fmin fmod frexp hypot ilogb j0 j1 jn"
    " ldexp lgamma llrint llround log log10 log1p log2 logb lrint lround modf nan nearbyint nextafter norm norm3d "
    "norm4d"
    " normcdf normcdfinv pow rcbrt remainder remquo rhypot rint rnorm rnorm3d rnorm4d round rsqrt scalbln scalbn sin"
    " sincos sincospi sinh sinpi sqrt tan tanh tgamma trunc y0 y1 yn ";

bool contains(std::string_view list, std::string_view word) {
    return list.find(concat(' ', word, ' ')) != std::string_view::npos;
}

bool isReserved(std::string_view name) {
    return contains(reservedWords, name) || contains(mathFunctions, name) ||
           (name.ends_with('f') && contains(mathFunctions, name.substr(0, name.size() - 1)));
}

/// Each run of other characters becomes one underscore.
std::string asciiIdentifier(std::string_view name) {
    std::string out;
    for (const char character : name) {
        if (character == '_' || (static_cast<uint8_t>(character) < 128 && std::isalnum(character)))
            out += character;
        else if (!out.ends_with('_'))
            out += '_';
    }
    return out.empty() || std::isdigit(out[0]) ? "x" + out : out;
}

} // namespace

std::string kernelSymbol(std::string_view entryName) {
    std::string symbol;
    for (const char character : entryName) {
        if (static_cast<uint8_t>(character) >= 128)
            append(symbol, 'u', static_cast<unsigned>(static_cast<uint8_t>(character)));
        else
            symbol += character;
    }
    return isReserved(symbol) ? symbol + "_" : asciiIdentifier(symbol);
}

std::string stringLiteral(std::string_view text) {
    std::string out = "\"";
    for (const char character : text) {
        const auto byte = static_cast<uint8_t>(character);
        if (character == '\n')
            out += "\\n";
        else if (character == '"' || character == '\\')
            append(out, '\\', character);
        else if (byte < ' ')
            append(out, "\\0", byte / 8, byte % 8);
        else
            out += character;
    }
    return out + '"';
}

std::string Names::fresh(std::string_view name) {
    constexpr size_t longest = 48;
    std::string stem = asciiIdentifier(name.substr(0, longest));
    stem.erase(0, stem.find_first_not_of('_'));
    stem = asciiIdentifier(stem);
    if (!stem.ends_with('_'))
        stem += '_';
    std::string identifier = stem;
    for (uint32_t& number = lastNumbers_.try_emplace(stem, 1).first->second; isTaken(identifier);)
        identifier = concat(stem, ++number);
    taken_.insert(identifier);
    if (outer_)
        outer_->takenInside_.insert(identifier);
    return identifier;
}

bool Names::isTaken(const std::string& identifier) const {
    return taken_.contains(identifier) || takenInside_.contains(identifier) ||
           (outer_ && outer_->taken_.contains(identifier));
}

} // namespace slanglens::cuda
