#pragma once

// What NVRTC has built in, for the host's compiler. It is read for every kernel, so it uses no standard header.

#include "threads.h"

#define __device__
#define __global__
#define __constant__
#define __shared__ static
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(threads)
// The only PTX that generated code has is "exit;".
#define asm(text) fake::exitThread()

#define threadIdx fake::place.thread
#define blockIdx fake::place.block
#define blockDim fake::place.blockSize
#define gridDim fake::place.gridSize

#define VECTORS(name, T)                                                                                               \
    struct name##1 { T x; };                                                                                           \
    struct alignas(2 * sizeof(T)) name##2 { T x, y; };                                                                 \
    struct name##3 { T x, y, z; };                                                                                     \
    struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; };
VECTORS(char, signed char)
VECTORS(uchar, unsigned char)
VECTORS(short, short)
VECTORS(ushort, unsigned short)
VECTORS(int, int)
VECTORS(uint, unsigned)
VECTORS(longlong, long long)
VECTORS(ulonglong, unsigned long long)
VECTORS(float, float)
VECTORS(double, double)
#undef VECTORS

#define UNARY(name)                                                                                                    \
    float name##f(float);                                                                                              \
    double name(double);
#define BINARY(name)                                                                                                   \
    float name##f(float, float);                                                                                       \
    double name(double, double);
extern "C" {
// clang-format off
UNARY(fabs) UNARY(floor) UNARY(ceil) UNARY(trunc) UNARY(round) UNARY(rint) UNARY(sqrt) UNARY(exp) UNARY(exp2)
UNARY(expm1) UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p) UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos)
UNARY(atan) UNARY(sinh) UNARY(cosh) UNARY(tanh) UNARY(asinh) UNARY(acosh) UNARY(atanh)
BINARY(fmod) BINARY(atan2) BINARY(pow) BINARY(copysign) BINARY(nextafter)
float fmaf(float, float, float);
// clang-format on
double fma(double, double, double);
void* memcpy(void*, const void*, decltype(sizeof 0));
int printf(const char*, ...);
}
#undef UNARY
#undef BINARY

// PTX puts -0 below 0, where C leaves their order open.
inline double fmin(double a, double b) {
    return a < b || __builtin_isnan(b) || (a == b && __builtin_signbit(a)) ? a : b;
}
inline double fmax(double a, double b) { return -fmin(-a, -b); }
inline float fminf(float a, float b) { return static_cast<float>(fmin(a, b)); }
inline float fmaxf(float a, float b) { return static_cast<float>(fmax(a, b)); }
inline float rsqrtf(float x) { return 1 / sqrtf(x); }
inline double rsqrt(double x) { return 1 / sqrt(x); }

extern "C" inline int abs(int x) noexcept { return x < 0 ? int(0U - x) : x; }
extern "C" inline long long llabs(long long x) noexcept { return x < 0 ? static_cast<long long>(0ULL - x) : x; }
template <class T>
auto min(T a, T b) {
    return a < b ? +a : +b;
}
template <class T>
auto max(T a, T b) {
    return a < b ? +b : +a;
}

namespace fake {

template <class Integer>
Integer saturate(double x) {
    constexpr bool isSigned = Integer(-1) < Integer(1);
    constexpr auto highest = Integer(~0ULL >> (64 - 8 * sizeof(Integer) + isSigned));
    constexpr auto lowest = Integer(~highest);
    return __builtin_isnan(x) ? 0 : x >= double(highest) ? highest : x <= double(lowest) ? lowest : Integer(x);
}

template <class T>
unsigned long long bitsOf(T value) {
    unsigned long long bits = 0;
    memcpy(&bits, &value, sizeof value);
    return bits;
}

template <class T>
T exchange(T* pointer, T value) {
    const T old = *pointer;
    *pointer = value;
    yield();
    return old;
}

/// The lanes whose contribution passes the test.
template <class Test>
unsigned lanesWhere(const Meeting& meeting, Test test) {
    unsigned lanes = 0;
    for (unsigned lane = 0; lane < 32; ++lane)
        lanes |= unsigned{test(meeting.values[lane])} << lane;
    return lanes & meeting.lanes;
}

template <class T>
T copyOf(const void* bytes) {
    T value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

template <class... Parameters>
struct Bound {
    Bound(void (*kernel)(Parameters...), Parameters... arguments) {
        const auto call = [=] { kernel(arguments...); };
        alignas(16) static char saved[sizeof call];
        memcpy(saved, &call, sizeof call);
        launcher = [] { (*reinterpret_cast<decltype(call)*>(saved))(); };
    }
    Launcher launcher;
};

/// Braces take the arguments in order.
template <class... Parameters>
Launcher bind(void (*kernel)(Parameters...), void** arguments) {
    return Bound<Parameters...>{kernel, copyOf<Parameters>(*arguments++)...}.launcher;
}

} // namespace fake

inline int __float2int_rz(float x) { return fake::saturate<int>(x); }
inline unsigned __float2uint_rz(float x) { return fake::saturate<unsigned>(x); }
inline long long __float2ll_rz(float x) { return fake::saturate<long long>(x); }
inline unsigned long long __float2ull_rz(float x) { return fake::saturate<unsigned long long>(x); }
inline int __double2int_rz(double x) { return fake::saturate<int>(x); }
inline unsigned __double2uint_rz(double x) { return fake::saturate<unsigned>(x); }
inline long long __double2ll_rz(double x) { return fake::saturate<long long>(x); }
inline unsigned long long __double2ull_rz(double x) { return fake::saturate<unsigned long long>(x); }

inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __popc(unsigned x) { return __popcll(x); }
inline int __clzll(unsigned long long x) { return x == 0 ? 64 : __builtin_clzll(x); }
inline int __clz(unsigned x) { return __clzll(x) - 32; }
inline int __ffs(unsigned x) { return __builtin_ffs(static_cast<int>(x)); }
inline unsigned long long __brevll(unsigned long long x) {
    unsigned long long reversed = 0;
    for (int bit = 0; bit < 64; ++bit)
        reversed = reversed << 1 | (x >> bit & 1);
    return reversed;
}
inline unsigned __brev(unsigned x) { return __brevll(x) >> 32; }

template <class T>
T atomicAdd(T* p, T value) {
    return fake::exchange(p, *p + value);
}
inline float atomicAdd(float* p, float value) {
    ++fake::floatAdditions;
    return fake::exchange(p, *p + value);
}
inline int atomicAdd(int* p, int value) { return fake::exchange(p, int(unsigned(*p) + value)); }
template <class T>
T atomicMin(T* p, T value) {
    return fake::exchange(p, min(*p, value));
}
template <class T>
T atomicMax(T* p, T value) {
    return fake::exchange(p, max(*p, value));
}
template <class T>
T atomicAnd(T* p, T value) {
    return fake::exchange(p, *p & value);
}
template <class T>
T atomicOr(T* p, T value) {
    return fake::exchange(p, *p | value);
}
template <class T>
T atomicXor(T* p, T value) {
    return fake::exchange(p, *p ^ value);
}
template <class T>
T atomicExch(T* p, T value) {
    return fake::exchange(p, value);
}
template <class T>
T atomicCAS(T* p, T expected, T value) {
    return fake::exchange(p, *p == expected ? value : *p);
}
inline unsigned atomicInc(unsigned* p, unsigned bound) { return fake::exchange(p, *p >= bound ? 0 : *p + 1); }

#define __activemask fake::activeLanes
inline void __syncthreads() { fake::barrier(); }
inline void __threadfence() {}
inline void __syncwarp(unsigned mask) { fake::meet(fake::WaveCall::Sync, mask, 0); }

inline unsigned __ballot_sync(unsigned mask, bool vote) {
    return fake::lanesWhere(fake::meet(fake::WaveCall::Ballot, mask, vote), [](auto other) { return other != 0; });
}

inline unsigned __match_any_sync(unsigned mask, unsigned long long value) {
    return fake::lanesWhere(fake::meet(fake::WaveCall::Match, mask, value), [&](auto other) { return other == value; });
}

template <class T>
T __shfl_sync(unsigned mask, T value, unsigned lane) {
    return fake::copyOf<T>(&fake::meet(fake::WaveCall::Shuffle, mask, fake::bitsOf(value)).values[lane % 32]);
}

template <class T>
T __shfl_xor_sync(unsigned mask, T value, unsigned bits) {
    return __shfl_sync(mask, value, (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) ^ bits);
}
