// Each has 64 columns, and a block is 32 of them in 8 rows.

uint2 rowAndColumn() { return (cudaBlockIdx() * cudaBlockDim() + cudaThreadIdx()).yx; }

// No two threads add to one gradient.
[AutoPyBindCUDA]
[CUDAKernel]
[Differentiable]
void gate(DiffTensorView x, DiffTensorView w, DiffTensorView y)
{
    let at = rowAndColumn();
    y[at] = x[at] / (1 + exp(-w[at]));
}

// Every thread adds to the same 8 gradients.
[AutoPyBindCUDA]
[CUDAKernel]
[Differentiable]
void polynomial(DiffTensorView x, DiffTensorView w, DiffTensorView y)
{
    let at = rowAndColumn();
    let value = x[at];
    float sum = 0;
    [ForceUnroll]
    for (uint k = 0; k < 8; k++)
        sum = sum * value + w[0, k];
    y[at] = sum;
}

// The lanes of a warp share the gradients of x, and the warps share those of w.
[AutoPyBindCUDA]
[CUDAKernel]
[Differentiable]
void linear(DiffTensorView x, DiffTensorView w, DiffTensorView y)
{
    let at = rowAndColumn();
    float sum = 0;
    [MaxIters(8)]
    for (uint k = 0; k < 8; k++)
        sum += x[at.x, k] * w[k, at.y];
    y[at] = sum;
}
