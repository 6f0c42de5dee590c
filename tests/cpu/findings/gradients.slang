// @run sharedWeight.bwd<<<1, 2>>>(x = ([3], zeros(1)), y = (zeros(2), ones(2)))
[AutoPyBindCUDA]
[CUDAKernel]
[Differentiable]
void sharedWeight(DiffTensorView x, DiffTensorView y)
{
    y[cudaThreadIdx().x] = x.loadOnce(0); // finds: once-reused
}

// @run tooManyTurns.bwd<<<1, 1>>>(x = (ones(3), zeros(3)), y = (zeros(1), ones(1)))
[AutoPyBindCUDA]
[CUDAKernel]
[Differentiable]
void tooManyTurns(DiffTensorView x, DiffTensorView y)
{
    float product = 1;
    [MaxIters(2)] for (uint i = 0; i < x.size(0); i++) // finds: max-iters-exceeded
        product *= x[i];
    y[0] = product;
}
