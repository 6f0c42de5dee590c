// Threads that part ways keep their own values.

// @run collatz<<<1, 8>>>(steps = empty(8))
// @expect steps = [0, 1, 7, 2, 5, 8, 16, 3]
[CUDAKernel]
void collatz(TensorView<int> steps)
{
    uint i = cudaThreadIdx().x;
    int count = 0;
    for (uint n = i + 1; n != 1; count++)
        n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    steps[i] = count;
}

// The counter has the same value in every thread that is still in the loop, but not after it.
// @run counterAfterBreak<<<1, 4>>>(last = empty(4))
// @expect last = [0, 2, 4, 5]
[CUDAKernel]
void counterAfterBreak(TensorView<int> last)
{
    int k = 0;
    for (; k < last.size(0) + 1; k++)
        if (k == 2 * cudaThreadIdx().x)
            break;
    last[cudaThreadIdx().x] = k;
}

// @run skipsAndReturns<<<2, 3>>>(sums = zeros(6))
// @expect sums = [0, 0, 2, 2, 6, 0]
[CUDAKernel]
void skipsAndReturns(TensorView<int> sums)
{
    uint i = cudaBlockIdx().x * cudaBlockDim().x + cudaThreadIdx().x;
    int sum = 0;
    for (uint k = 0; k <= i; k++)
    {
        if (k == 5)
            return;
        if (k % 2 == 1)
            continue;
        sum += k;
    }
    sums[i] = sum;
}

// @run swapsInALoop<<<1, 3>>>(t = empty(3))
// @expect t = [12, 21, 12]
[CUDAKernel]
void swapsInALoop(TensorView<int> t)
{
    int2 pair = int2(1, 2);
    for (uint k = 0; k < cudaThreadIdx().x; k++)
        pair = pair.yx;
    t[cudaThreadIdx().x] = 10 * pair.x + pair.y;
}

[noinline]
int firstAbove(TensorView<int> values, int limit, inout int calls)
{
    calls++;
    for (uint k = 0; k < values.size(0); k++)
        if (values[k] > limit)
            return values[k];
    return -1;
}

// @run calls<<<1, 4>>>(values = [1, 3, 5], found = empty(4))
// @expect found = [101, 503, 501, -97]
[CUDAKernel]
void calls(TensorView<int> values, TensorView<int> found)
{
    int i = cudaThreadIdx().x;
    int count = 0;
    int value = firstAbove(values, 2 * i, count);
    if (i % 2 == 1)
        value = firstAbove(values, value < 0 ? 9 : firstAbove(values, value - 1, count), count) + 0 * count++;
    found[i] = 100 * value + (i == 1 ? count - 1 : count);
}

// Each thread has its own array, of any element size, and it starts afresh in each block.
// @run privateArrays<<<3, 2>>>(t = empty(6))
// @expect t = [1, 12, 123, 4, 45, 456]
[CUDAKernel]
void privateArrays(TensorView<double> t)
{
    uint i = cudaBlockIdx().x * 2 + cudaThreadIdx().x;
    uint8_t digits[3] = {};
    double scales[3] = { 1, 10, 100 };
    for (uint k = 0; k <= i % 3; k++)
        digits[k] = uint8_t(i + 1 - k);
    double number = 0;
    for (uint k = 0; k < t.size(0) / 2; k++)
        number += digits[k] * scales[k];
    t[i] = number;
}

static uint seed = 7;
uint next() { return seed += cudaThreadIdx().x; }

// @run staticsBelongToTheThread<<<2, 2>>>(t = empty(2, 2))
// @expect t = [[7, 9], [7, 9]]
[CUDAKernel]
void staticsBelongToTheThread(TensorView<int> t)
{
    next();
    t[cudaBlockIdx().x, cudaThreadIdx().x] = next();
}

// @run places<<<(1, 2, 2), (2, 1, 2)>>>(t = empty(2, 2, 2, 2))
// @expect t = [[[[0, 1], [10, 11]], [[100, 101], [110, 111]]], [[[1000, 1001], [1010, 1011]], [[1100, 1101], [1110, 1111]]]]
[CUDAKernel]
void places(TensorView<int> t)
{
    uint3 block = cudaBlockIdx();
    uint3 thread = cudaThreadIdx();
    t[block.z, block.y, thread.z, thread.x] = 1000 * block.z + 100 * block.y + 10 * thread.z + thread.x;
}
