// For the largest launches: one thread for each element of a tensor.

[CUDAKernel]
void scale(TensorView<float> input, TensorView<float> output)
{
    uint i = cudaBlockIdx().x * cudaBlockDim().x + cudaThreadIdx().x;
    if (i < input.size(0))
        output[i] = 2 * input[i] + 1;
}
