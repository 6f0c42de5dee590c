// Counts samples in [0, 1) into equal bins, with atomics. A host function allocates the bins and launches the kernel.

[CUDAKernel]
void countSamples(TensorView<float> samples, TensorView<int> bins)
{
    uint i = cudaBlockIdx().x * cudaBlockDim().x + cudaThreadIdx().x;
    if (i >= samples.size(0))
        return;
    uint bin = min(uint(samples[i] * bins.size(0)), bins.size(0) - 1);
    int old;
    bins.InterlockedAdd(bin, 1, old);
}

// @run histogram(samples = [0.1, 0.3, 0.35, 0.9, 0.2, 0.8], binCount = 4)
// @expect return = [2, 2, 0, 2]
// @run histogram(samples = rand(1000), binCount = 1)
// @expect return = [1000]
[TorchEntryPoint]
TorchTensor<int> histogram(TorchTensor<float> samples, uint binCount)
{
    var bins = TorchTensor<int>.alloc(binCount);
    bins.fillZero();
    let block = uint3(256, 1, 1);
    let grid = uint3((samples.size(0) + block.x - 1) / block.x, 1, 1);
    __dispatch_kernel(countSamples, grid, block)(samples, bins);
    return bins;
}
