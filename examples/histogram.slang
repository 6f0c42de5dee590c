// Counts samples in [0, 1) into equal bins. Write `bins[bin] += 1` in place of the atomic to see a data race reported.

// @run histogram<<<2, 4>>>(samples = [0.1, 0.3, 0.35, 0.9, 0.2, 0.8], bins = zeros(4))
// @expect bins = [2, 2, 0, 2]
// @run histogram(samples = rand(1000), bins = zeros(1))
// @expect bins = [1000]
[AutoPyBindCUDA]
[CUDAKernel]
void histogram(TensorView<float> samples, TensorView<int> bins)
{
    uint i = cudaBlockIdx().x * cudaBlockDim().x + cudaThreadIdx().x;
    if (i >= samples.size(0))
        return;
    uint bin = min(uint(samples[i] * bins.size(0)), bins.size(0) - 1);
    int old;
    bins.InterlockedAdd(bin, 1, old);
}
