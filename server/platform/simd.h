#pragma once

// The loader picks the widest clone that the processor can run. It does so before a sanitizer's run time has started.
#if defined(__x86_64__) && defined(__GLIBC__) && defined(__OPTIMIZE__) && !defined(__clang__) &&                       \
    !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
#define SIMD_CLONES __attribute__((flatten, target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
// A short loop that is unrolled first is not vectorized.
#define FOR_EACH_OF(count, lane)                                                                                       \
    _Pragma("GCC ivdep") _Pragma("GCC unroll 4") for (uint32_t lane = 0; lane < (count); ++lane)
#else
#define SIMD_CLONES
#define FOR_EACH_OF(count, lane) for (uint32_t lane = 0; lane < (count); ++lane)
#endif
