// @run fade<<<2, 32>>>(input = arange(48), output = empty(6, 8))
[CUDAKernel]
void fade(TensorView<float> input,
          TensorView<float> output)
{
    uint i = cudaBlockIdx().x * 32 + cudaThreadIdx().x;
    if (i >= 44)
        return;
    float x = input[i] * 0.5;
    if (i == 10)
        x = sqrt(-x);
    output[i / 8, i % 8] = x;
}

// @run twice<<<1, 4>>>(values = arange(4), cube = arange(90).reshape(5, 6, 3))
// @expect values = [0, 2, 4, 7]
[CUDAKernel]
void twice(TensorView<float> values, TensorView<float> cube)
{
    values[cudaThreadIdx().x] *= cube[0, 0, 2];
}
