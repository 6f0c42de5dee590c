#include "cuda/support.h"

#include <string_view>

namespace slanglens::cuda {
namespace {

constexpr std::string_view snippets[] = {
    "#include <cuda_fp16.h>\n",

    "#include <cuda_bf16.h>\n",

    R"(#include <stdint.h>
typedef unsigned int uint;
)",

    R"(#ifndef SLANGLENS_CUDA_H // slanglens_cuda.h has the same types, with methods
namespace slanglens {
template <class T> struct Span { T* data; unsigned long long count; };
template <class T> struct TensorView { T* data; long long strides[5]; unsigned sizes[5]; unsigned rank; };
}
#endif
)",

    "template <class T, unsigned N> struct sl_array { T at[N]; };\n",

    "struct sl_empty {};\n",

    R"(template <class To, class From> static __device__ __forceinline__ To sl_bits(From from) {
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}
)",

    R"(template <class T> static __device__ __forceinline__ T sl_divide(T a, T b) {
    const bool negates = T(-1) < T(1) && b == T(-1);
    const T quotient = a / (b == 0 || negates ? T(1) : b);
    return b == 0 ? T(0) : negates ? T(0ull - a) : quotient;
}
)",

    R"(template <class T> static __device__ __forceinline__ T sl_remainder(T a, T b) {
    return a % (b == 0 || (T(-1) < T(1) && b == T(-1)) ? T(1) : b);
}
)",

    R"(static __device__ __forceinline__ unsigned sl_lane() {
    return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32;
}
)",

    R"(// An address that fails its check is made negative, and stays so under any offset.
template <class T> static __device__ __forceinline__ T* sl_guard(T* p, bool ok) { return ok ? p : (T*)(3ull << 62); }
static __device__ __forceinline__ bool sl_valid(const void* p) { return (long long)p >= 0; }
)",

    R"(// Any atomic update of a T, by compare-and-swap on the Word around it.
template <class Word, class T, class Change> static __device__ T sl_update(T* p, Change change) {
    const unsigned offset = (unsigned long long)p % sizeof(Word);
    Word* const word = (Word*)((char*)p - offset);
    for (Word seen = *(volatile Word*)word;;) {
        Word next = seen;
        T old;
        memcpy(&old, (char*)&next + offset, sizeof(T));
        const T changed = change(old);
        memcpy((char*)&next + offset, &changed, sizeof(T));
        const Word found = atomicCAS(word, seen, next);
        if (found == seen) return old;
        seen = found;
    }
}
)",

    R"(// Of the lanes that bring one address, the first gets the sum of their values, and the others get zero.
static __device__ __forceinline__ float sl_warp_sum(const void* address, float value) {
    const unsigned active = __activemask(), lane = sl_lane();
    const unsigned peers = __match_any_sync(active, (unsigned long long)address);
    if (peers == ~0u) {
        for (unsigned step = 16; step != 0; step /= 2) value += __shfl_xor_sync(~0u, value, step);
        return lane == 0 ? value : 0.0f;
    }
    const unsigned rank = __popc(peers & ((1u << lane) - 1));
    unsigned later = peers & (~1u << lane);
    for (unsigned step = 1; __ballot_sync(active, later != 0); step *= 2) {
        const float next = __shfl_sync(active, value, later ? __ffs(later) - 1 : lane);
        if (later) value += next;
        later &= ~__ballot_sync(active, rank & step);
    }
    return rank == 0 ? value : 0.0f;
}
static __device__ __noinline__ void sl_warp_add(float* address, float value) {
    if (const float sum = sl_warp_sum(address, value)) atomicAdd(address, sum);
}
)",

    R"(static __device__ __noinline__ void sl_fault(long long* record, long long a = 0, long long b = 0, long long c = 0) {
    if (atomicAdd((unsigned long long*)record, 1ull) != 0) return;
    const long long facts[] = {blockIdx.x, blockIdx.y, blockIdx.z, threadIdx.x, threadIdx.y, threadIdx.z, a, b, c};
    for (int i = 0; i < 9; ++i) record[1 + i] = facts[i];
}
)",

    R"(__device__ volatile unsigned sl_stopped;
static __device__ __forceinline__ void sl_stop(unsigned site) {
    sl_stopped = site;
    asm("exit;");
    __builtin_unreachable();
}
)",
    R"(template <unsigned Capacity, unsigned N>
static __device__ void sl_print(unsigned long long (&log)[Capacity], const unsigned long long (&record)[N]) {
    const unsigned long long start = 1 + atomicAdd(log, (unsigned long long)N);
    if (start + N > Capacity) return;
    for (unsigned i = 0; i < N; ++i) log[start + i] = record[i];
}
)",
};
static_assert(std::size(snippets) == static_cast<size_t>(Support::Print) + 1);

} // namespace

void SupportSet::add(Support support) {
    members_ |= 1U << static_cast<uint32_t>(support);
    if (support == Support::WarpSum)
        add(Support::Lane);
}

std::string SupportSet::text(Support first, Support last) const {
    std::string out;
    for (auto index = static_cast<size_t>(first); index <= static_cast<size_t>(last); ++index)
        if ((members_ >> index & 1) != 0)
            out.append(snippets[index]) += '\n';
    return out;
}

} // namespace slanglens::cuda
