#ifndef FACTOR
#define FACTOR 2
#endif

[AutoPyBindCUDA]
[CUDAKernel]
[Differentiable]
void scale(DiffTensorView x, DiffTensorView y)
{
    uint i = cudaThreadIdx().x;
    y[i] = FACTOR * x[i];
}

struct Layer
{
    TensorView<BFloat16> weights;
    int bias;
}

[AutoPyBindCUDA]
[CUDAKernel]
void mix(Layer layers[2], float3 tint, float2x2 turn, bool isOn, TensorView<float> file)
{
    file[0] = float(layers[1].weights[1]) + layers[0].bias;
    file[1] = isOn ? tint.z + turn[0][1] : 0;
}
