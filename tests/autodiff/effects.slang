// A backward run does what the primal does to memory exactly once, and reads nothing a second time.

// @run tally.bwd<<<1, 2>>>(x = ([2, 3], zeros(2)), y = (zeros(2), ones(2)), weights = [[1, 2, 3], [1, 1, 1]], count = [0], n = 3)
// @expect x.grad = [72, 27]
// @expect y = [48, 27]
// @expect weights = [[0, 0, 0], [0, 0, 0]]
// @expect count = [6]
[CUDAKernel]
[Differentiable]
void tally(DiffTensorView x, DiffTensorView y, TensorView<float> weights, TensorView<int> count, int n)
{
    uint i = cudaThreadIdx().x;
    float product = 1;
    [MaxIters(3)]
    for (int k = 0; k < n; k++)
        product *= x[i] * no_diff take(weights, count, i, k);
    y[i] = product;
}

[PreferRecompute(SideEffectBehavior.Allow)]
float take(TensorView<float> weights, TensorView<int> count, uint i, uint k)
{
    float weight = weights[i, k];
    weights[i, k] = 0;
    int old;
    count.InterlockedAdd(0, 1, old);
    return weight;
}

// @run squareInPlace.bwd<<<1, 2>>>(x = ([2, 3], ones(2)))
// @expect x = [16, 81]
// @expect x.grad = [32, 108]
[CUDAKernel]
[Differentiable]
void squareInPlace(DiffTensorView x)
{
    uint i = cudaThreadIdx().x;
    x[i] = x[i] * x[i];
    x[i] = x[i] * x[i];
}

// A stored constant takes the gradient of what it replaces.
// @run clearFirst.bwd<<<1, 1>>>(x = ([2], zeros(1)), y = (zeros(2), ones(2)))
// @expect x.grad = [1]
// @expect y.grad = [0, 0]
[CUDAKernel]
[Differentiable]
void clearFirst(DiffTensorView x, DiffTensorView y)
{
    y[0] = x[0];
    y[1] = x[0];
    y[0] = 7;
}

struct Layer
{
    DiffTensorView weights;
    DiffTensorView output;
}

// @run once.bwd<<<1, 2>>>(layer = {weights = ([2, 3], [9, 9]), output = (zeros(2), [1, 10])})
// @expect layer.weights.grad = [4, 60]
// @expect layer.output.grad = [1, 10]
[CUDAKernel]
[Differentiable]
void once(Layer layer)
{
    uint i = cudaThreadIdx().x;
    float weight = layer.weights.loadOnce(i);
    layer.output.storeOnce(i, weight * weight);
}
