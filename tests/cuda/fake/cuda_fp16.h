#pragma once

struct __half {
    _Float16 value;
};
struct alignas(4) __half2 {
    __half x, y;
};

inline float __half2float(__half x) { return x.value; }
inline __half __double2half(double x) { return {static_cast<_Float16>(x)}; }
inline __half __float2half(float x) { return __double2half(x); }
inline __half __hadd(__half a, __half b) { return __double2half(double{a.value} + b.value); }
inline __half __hsub(__half a, __half b) { return __double2half(double{a.value} - b.value); }
inline __half __hmul(__half a, __half b) { return __double2half(double{a.value} * b.value); }
inline __half operator+(__half a, __half b) { return __hadd(a, b); }
