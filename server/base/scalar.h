#pragma once

#include <cstdint>
#include <string_view>

namespace slanglens {

/// The scalar types, shared by the checker, the IR and tensor files.
enum class Scalar : uint8_t { Bool, I8, U8, I16, U16, I32, U32, I64, U64, F16, BF16, F32, F64 };
constexpr int scalarCount = static_cast<int>(Scalar::F64) + 1;

constexpr bool isFloat(Scalar scalar) { return scalar >= Scalar::F16; }
constexpr bool isInteger(Scalar scalar) { return scalar != Scalar::Bool && !isFloat(scalar); }
constexpr bool isSignedInteger(Scalar scalar) { return isInteger(scalar) && static_cast<int>(scalar) % 2 == 1; }

constexpr uint32_t byteSize(Scalar scalar) {
    constexpr uint8_t sizes[] = {1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 8};
    return sizes[static_cast<int>(scalar)];
}

/// The spelling in Slang.
constexpr std::string_view scalarName(Scalar scalar) {
    constexpr std::string_view names[] = {"bool",    "int8_t",   "uint8_t", "int16_t",  "uint16_t", "int",   "uint",
                                          "int64_t", "uint64_t", "half",    "BFloat16", "float",    "double"};
    return names[static_cast<int>(scalar)];
}

/// `value` wrapped to an integer or bool type, then extended to 64 bits as that type's sign says.
constexpr int64_t wrapInteger(Scalar scalar, int64_t value) {
    if (scalar == Scalar::Bool)
        return value != 0;
    const uint32_t spare = 64 - 8 * byteSize(scalar);
    const uint64_t high = static_cast<uint64_t>(value) << spare;
    return isSignedInteger(scalar) ? static_cast<int64_t>(high) >> spare : static_cast<int64_t>(high >> spare);
}

/// The bits, in memory, of the nearest number of a floating-point type. Ties go to even.
uint64_t encodeFloat(Scalar scalar, double value);
double decodeFloat(Scalar scalar, uint64_t bits);

} // namespace slanglens
