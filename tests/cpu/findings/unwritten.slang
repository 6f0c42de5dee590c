groupshared float tile[64];
groupshared int count;

// @run halfTile<<<1, 32>>>(t = zeros(32))
[CUDAKernel]
void halfTile(TensorView<float> t)
{
    uint i = cudaThreadIdx().x;
    tile[i] = i;
    GroupMemoryBarrierWithGroupSync();
    t[i] = tile[63 - i]; // finds: uninitialized-read
}

// Each block has its own shared memory.
// @run onlyTheFirstBlock<<<2, 1>>>(t = zeros(2))
[CUDAKernel]
void onlyTheFirstBlock(TensorView<float> t)
{
    if (cudaBlockIdx().x == 0)
        tile[0] = 1;
    t[cudaBlockIdx().x] = tile[0]; // finds: uninitialized-read
}

// @run counterNotCleared<<<1, 4>>>()
[CUDAKernel]
void counterNotCleared()
{
    InterlockedAdd(count, 1); // finds: uninitialized-read
}

[CUDAKernel]
void accumulate(TensorView<float> t)
{
    t[cudaThreadIdx().x] += 1; // finds: uninitialized-read
}

// @run allocatedOnTheHost()
[TorchEntryPoint]
TorchTensor<float> allocatedOnTheHost()
{
    var t = TorchTensor<float>.alloc(4);
    __dispatch_kernel(accumulate, uint3(1, 1, 1), uint3(4, 1, 1))(t);
    return t;
}
