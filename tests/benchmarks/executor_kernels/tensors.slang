// For the largest launches: one thread for each element of a tensor.

[CUDAKernel]
void scale(TensorView<float> input, TensorView<float> output)
{
    uint i = cudaBlockIdx().x * cudaBlockDim().x + cudaThreadIdx().x;
    if (i < input.size(0))
        output[i] = 2 * input[i] + 1;
}

// The worst common case for the search for races: each number is read and written, and no two lanes reach neighbours.
[CUDAKernel]
void halve(TensorView<float4> data)
{
    uint i = cudaBlockIdx().x * cudaBlockDim().x + cudaThreadIdx().x;
    data[i] = data[i] / 2;
}
