// A first kernel. The `@run` line launches it, and the `@expect` line makes that launch a test.

// @run square<<<2, 4>>>(input = arange(6), output = empty(6))
// @expect output = [0, 1, 4, 9, 16, 25]
[AutoPyBindCUDA]
[CUDAKernel]
void square(TensorView<float> input, TensorView<float> output)
{
    uint i = cudaBlockIdx().x * cudaBlockDim().x + cudaThreadIdx().x;
    if (i >= input.size(0))
        return;
    output[i] = input[i] * input[i];
}
