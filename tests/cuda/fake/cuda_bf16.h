#pragma once

struct __nv_bfloat16 {
    unsigned short bits;
};
struct alignas(4) __nv_bfloat162 {
    __nv_bfloat16 x, y;
};

inline float __bfloat162float(__nv_bfloat16 x) { return __builtin_bit_cast(float, unsigned{x.bits} << 16); }

inline __nv_bfloat16 __double2bfloat16(double x) {
    constexpr int digits = 8, lowestExponent = -125;
    int exponent = 0;
    __builtin_frexp(x, &exponent);
    const int scale = digits - (exponent < lowestExponent ? lowestExponent : exponent);
    const auto rounded = static_cast<float>(__builtin_ldexp(__builtin_rint(__builtin_ldexp(x, scale)), -scale));
    return {static_cast<unsigned short>(__builtin_bit_cast(unsigned, rounded) >> 16)};
}

inline __nv_bfloat16 __float2bfloat16(float x) { return __double2bfloat16(x); }
inline __nv_bfloat16 __hadd(__nv_bfloat16 a, __nv_bfloat16 b) {
    return __double2bfloat16(double{__bfloat162float(a)} + __bfloat162float(b));
}
inline __nv_bfloat16 __hsub(__nv_bfloat16 a, __nv_bfloat16 b) {
    return __double2bfloat16(double{__bfloat162float(a)} - __bfloat162float(b));
}
inline __nv_bfloat16 __hmul(__nv_bfloat16 a, __nv_bfloat16 b) {
    return __double2bfloat16(double{__bfloat162float(a)} * __bfloat162float(b));
}
inline __nv_bfloat16 operator+(__nv_bfloat16 a, __nv_bfloat16 b) { return __hadd(a, b); }
