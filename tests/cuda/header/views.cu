// Compiled as C++ for the host, and as CUDA for the device.

#include "slanglens_cuda.h"

#ifdef __CUDACC__
#define BOTH_SIDES __host__ __device__
#else
#define BOTH_SIDES
#endif

struct Pair {
    int first, second;
};

/// The number of the first check that fails, or 0.
BOTH_SIDES int firstFailure() {
    int cells[] = {0, 1, 2, 3, 4, 5};
    const slanglens::Span<int> span{cells, 6};
    const auto matrix = slanglens::TensorView<int>::contiguous(cells, 3, 2);
    const auto constant = slanglens::TensorView<const int>::contiguous(cells, 1, 1, 3, 1, 2);
    const auto huge = slanglens::TensorView<int>::contiguous(cells, 2, 1U << 31);
    int sum = 0;
    for (const int cell : span.subspan(2, 3))
        sum += cell;
    matrix(0, 0) = 7;
    const bool checks[] = {
        sum == 9 && span[0] == 7 && span.size() == 6,
        span.subspan(4).size() == 2 && span.subspan(9).empty(),
        matrix(2, 1) == 5 && matrix.size(0) == 3 && matrix.stride(0) == 8 && matrix.size(7) == 0,
        matrix.transpose(0, 1)(0, 2) == 4 && matrix.transpose(0, 1).size(0) == 2,
        matrix.asVectors<Pair>()(1).second == 3,
        constant(0, 0, 2, 0, 1) == 5,
        huge.stride(0) == 1LL << 33,
    };
    int number = 0;
    for (const bool passes : checks) {
        ++number;
        if (!passes)
            return number;
    }
    return 0;
}

#ifdef __CUDACC__
extern "C" __global__ void onDevice(int* failure) { *failure = firstFailure(); }
#endif

#ifndef __CUDACC_RTC__
int main() { return firstFailure(); }
#endif
