// As on a GPU, -0 is the lower of the two zeros, whether or not the operands are constants.

uint signOf(float x) { return asuint(x) >> 31; }

// @run orderOfZeros<<<1, 2>>>(x = [0.0, -0.0], signs = empty(2, 6))
// @expect signs = [[1, 0, 1, 0, 1, 0], [1, 0, 1, 0, 1, 0]]
[CUDAKernel]
void orderOfZeros(TensorView<float> x, TensorView<int> signs)
{
    uint i = cudaThreadIdx().x;
    signs[i, 0] = signOf(min(x[i], x[1 - i]));
    signs[i, 1] = signOf(max(x[i], x[1 - i]));
    signs[i, 2] = signOf(float(min(double(x[i]), double(x[1 - i]))));
    signs[i, 3] = signOf(float(max(double(x[i]), double(x[1 - i]))));
    signs[i, 4] = signOf(min(0.0, -0.0));
    signs[i, 5] = signOf(max(0.0, -0.0));
}

groupshared Atomic<float> lowest;
groupshared Atomic<float> highest;

// @run atomicOrderOfZeros<<<1, 1>>>(x = [0.0, -0.0], signs = empty(2))
// @expect signs = [1, 0]
[CUDAKernel]
void atomicOrderOfZeros(TensorView<float> x, TensorView<int> signs)
{
    lowest.store(x[0]);
    lowest.min(x[1]);
    highest.store(x[1]);
    highest.max(x[0]);
    signs[0] = signOf(lowest.load());
    signs[1] = signOf(highest.load());
}
