uint globalIndex() { return cudaBlockIdx().x * cudaBlockDim().x + cudaThreadIdx().x; }

// @run square<<<1, 32>>>(input = arange(6), output = empty(6))
// @expect output = [0, 1, 4, 9, 16, 25]
[AutoPyBindCUDA]
[CUDAKernel]
void square(TensorView<float> input,
            TensorView<float> output)
{
    uint i = globalIndex();
    if (i >= input.size(0))
        return;
    output[i] = input[i] * input[i];
}

// @run smoothStep(x = 0.25)
[Differentiable]
float smoothStep(float x)
{
    let t = saturate(x);
    return t * t * (3 - 2 * t);
}
