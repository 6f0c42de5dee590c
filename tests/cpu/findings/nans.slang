groupshared double shared[4];

// The NaN passes through a wider type, shared memory and another thread.
// @run farFromTheStore<<<1, 3>>>(t = [1, 4, -4])
[CUDAKernel]
void farFromTheStore(TensorView<float> t)
{
    uint i = cudaThreadIdx().x;
    float root = sqrt(t[i]); // finds: nan-produced
    shared[2 - i] = root;
    GroupMemoryBarrierWithGroupSync();
    t[i] = exp(float(shared[2 - i])) + 1;
}

// Only the NaN that reaches an output is reported.
// @run oneOfTwo<<<1, 1>>>(t = zeros(1))
[CUDAKernel]
void oneOfTwo(TensorView<half> t)
{
    half x = t[0];
    half dropped = x / x;
    half kept = log(x) * x; // finds: nan-produced
    t[0] = max(dropped, 1) + kept;
}

// @run throughAnAtomic<<<1, 2>>>(t = [1, 0], total = zeros(1))
[CUDAKernel]
void throughAnAtomic(TensorView<float> t, TensorView<float> total)
{
    float x = t[cudaThreadIdx().x];
    float entropy = x * log(x); // finds: nan-produced
    float old;
    total.InterlockedAdd(0, entropy, old);
}

// @run fromArguments(x = -1)
float fromArguments(float x)
{
    return log(x); // finds: nan-produced
}

// @run inTheGradient.bwd<<<1, 1>>>(x = (zeros(1), zeros(1)), y = (zeros(1), ones(1)))
[AutoPyBindCUDA]
[CUDAKernel]
[Differentiable]
void inTheGradient(DiffTensorView x, DiffTensorView y)
{
    float v = x[0];
    y[0] = v * log(v + 1) / pow(v, 2); // finds: nan-produced
}
