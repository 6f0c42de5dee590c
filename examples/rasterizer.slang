// A differentiable rasterizer of soft discs, each given as x, y and radius.
// `slanglens gradcheck examples/rasterizer.slang` tests its gradients, and with them the hand-written rule below.

float sigmoid(float x) { return 1 / (1 + exp(-x)); }

[BackwardDerivativeOf(sigmoid)]
void sigmoidBackward(inout DifferentialPair<float> x, float upstream)
{
    float y = sigmoid(x.p);
    x = diffPair(x.p, upstream * y * (1 - y));
}

[Differentiable]
float coverage(no_diff float2 pixel, float2 center, float radius)
{
    return sigmoid(4 * (radius - length(pixel - center)));
}

// @run render<<<(1, 1), (4, 4)>>>(discs = [[1, 1, 1], [2.75, 1.25, 0.5]], image = empty(2, 3))
// @expect image = [[0.763562, 0.768451, 0.306133], [0.763633, 0.773637, 0.674264]]
// @run render.bwd<<<(1, 1), (4, 4)>>>(discs = ([[1, 1, 1]], zeros(1, 3)), image = (zeros(2, 2), ones(2, 2)))
// @expect discs.grad = [[0, 0, 2.889681]]
[AutoPyBindCUDA]
[CUDAKernel]
[Differentiable]
void render(DiffTensorView discs, DiffTensorView image)
{
    uint2 at = (cudaBlockIdx() * cudaBlockDim() + cudaThreadIdx()).xy;
    if (at.y >= image.size(0) || at.x >= image.size(1))
        return;

    float clear = 1;
    [MaxIters(16)]
    for (uint i = 0; i < discs.size(0); i++)
        clear *= 1 - coverage(float2(at) + 0.5, float2(discs[i, 0], discs[i, 1]), discs[i, 2]);
    image[at.y, at.x] = 1 - clear;
}
