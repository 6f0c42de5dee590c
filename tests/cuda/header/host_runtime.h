#pragma once

// The few calls of CUDA's runtime that examples/from-cpp makes, on the host.

#include "builtins.h"

using dim3 = fake::Index;
enum cudaError_t { cudaSuccess, cudaErrorLaunchFailure };

inline const char* cudaGetErrorString(cudaError_t) { return "the kernel failed"; }
inline cudaError_t cudaDeviceSynchronize() { return cudaSuccess; }

inline cudaError_t cudaMallocManaged(float** memory, unsigned long bytes) {
    *memory = new float[bytes / sizeof(float)];
    return cudaSuccess;
}

inline cudaError_t cudaFree(const float* memory) {
    delete[] memory;
    return cudaSuccess;
}

template <class Kernel>
cudaError_t cudaLaunchKernel(Kernel kernel, dim3 grid, dim3 block, void** arguments) {
    const fake::Outcome outcome = fake::runGrid(fake::bind(kernel, arguments), grid, block);
    return outcome == fake::Outcome::Finished ? cudaSuccess : cudaErrorLaunchFailure;
}
