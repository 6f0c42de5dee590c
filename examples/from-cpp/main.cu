// Calls a Slang kernel from C++:
//
//   slanglens emit scale.slang --target cuda -o scale.cu
//   nvcc -I ../../stdlib/cuda -I . main.cu -o scale && ./scale

#include <slanglens_cuda.h>

#include <scale.cu>

#include <cstdio>
#include <cstdlib>

static void check(cudaError_t error) {
    if (error == cudaSuccess)
        return;
    std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
    std::exit(1);
}

int main() {
    constexpr unsigned rows = 2, columns = 3;
    float* memory = nullptr;
    check(cudaMallocManaged(&memory, (rows * columns + rows) * sizeof(float)));
    // The same views serve the host here and the kernel there.
    auto matrix = slanglens::TensorView<float>::contiguous(memory, columns, rows).transpose(0, 1);
    slanglens::Span<float> factors{memory + rows * columns, rows};
    for (unsigned row = 0; row < rows; ++row) {
        factors[row] = row == 0 ? 10 : 100;
        for (unsigned column = 0; column < columns; ++column)
            matrix(row, column) = 1 + row * columns + column;
    }

    void* arguments[] = {&matrix, &factors};
    check(cudaLaunchKernel(scaleRows, dim3{rows, 1, 1}, dim3{columns, 1, 1}, arguments));
    check(cudaDeviceSynchronize());

    for (unsigned row = 0; row < rows; ++row)
        std::printf("%g %g %g\n", matrix(row, 0), matrix(row, 1), matrix(row, 2));
    check(cudaFree(memory));
}
