// A race is reported on the later of its two accesses.

groupshared float tile[64];

// Lanes of a warp need not run in lockstep.
// @run inOneWarp<<<1, 32>>>(t = zeros(32))
[CUDAKernel]
void inOneWarp(TensorView<float> t)
{
    uint i = cudaThreadIdx().x;
    tile[i] = i;
    t[i] = tile[i ^ 1]; // finds: data-race
}

// A wave call orders its own warp alone.
// @run acrossWarps<<<1, 64>>>(t = zeros(64))
[CUDAKernel]
void acrossWarps(TensorView<float> t)
{
    uint i = cudaThreadIdx().x;
    tile[i] = i;
    GroupMemoryBarrierWithWaveSync();
    t[i] = tile[i ^ 1];
    t[i] += tile[i ^ 32]; // finds: data-race
}

// @run otherHalfOfTheWarp<<<1, 32>>>(t = zeros(32))
[CUDAKernel]
void otherHalfOfTheWarp(TensorView<float> t)
{
    uint i = cudaThreadIdx().x;
    tile[i] = i;
    if (i < 16)
    {
        GroupMemoryBarrierWithWaveSync();
        t[i] = tile[i ^ 1];
        t[i] += tile[i + 16]; // finds: data-race
    }
}

// The second barrier of a tiled loop is missing.
// @run refilledTooSoon<<<1, 64>>>(t = zeros(64), rounds = 2)
[CUDAKernel]
void refilledTooSoon(TensorView<float> t, int rounds)
{
    uint i = cudaThreadIdx().x;
    for (int round = 0; round < rounds; round++)
    {
        tile[i] = round; // finds: data-race
        GroupMemoryBarrierWithGroupSync();
        t[i] += tile[63 - i];
    }
}

// @run manyReadersOneWriter<<<1, 64>>>(t = ones(64), scale = ones(1), writer = 0)
// @run manyReadersOneWriter<<<1, 64>>>(t = ones(64), scale = ones(1), writer = 63)
[CUDAKernel]
void manyReadersOneWriter(TensorView<float> t, TensorView<float> scale, uint writer)
{
    t[cudaThreadIdx().x] *= scale[0];
    if (cudaThreadIdx().x == writer)
        scale[0] = 2; // finds: data-race
}

// A barrier does not order blocks.
// @run acrossBlocks<<<2, 4>>>(t = zeros(8), copy = zeros(8))
[CUDAKernel]
void acrossBlocks(TensorView<float> t, TensorView<float> copy)
{
    uint i = 4 * cudaBlockIdx().x + cudaThreadIdx().x;
    t[i] = i + 1;
    GroupMemoryBarrierWithGroupSync();
    copy[i] = t[i % 4]; // finds: data-race
}

// @run histogram<<<8, 100>>>(keys = randint(0, 16, 800), bins = zeros(16))
[CUDAKernel]
void histogram(TensorView<int> keys, TensorView<int> bins)
{
    bins[keys[100 * cudaBlockIdx().x + cudaThreadIdx().x]]++; // finds: data-race
}

// @run plainReadOfAnAtomic<<<1, 2>>>(count = zeros(1), seen = zeros(1))
[CUDAKernel]
void plainReadOfAnAtomic(TensorView<int> count, TensorView<int> seen)
{
    int old;
    count.InterlockedAdd(0, 1, old);
    if (cudaThreadIdx().x == 1)
        seen[0] = count[0]; // finds: data-race
}

// @run handOverWithoutFence<<<2, 1>>>(parts = zeros(2), done = zeros(1), total = zeros(1))
[CUDAKernel]
void handOverWithoutFence(TensorView<int> parts, TensorView<int> done, TensorView<int> total)
{
    int before;
    parts[cudaBlockIdx().x] = 1;
    done.InterlockedAdd(0, 1, before);
    if (before == 1)
        total[0] = parts[0] + parts[1]; // finds: data-race
}

// @run writtenAfterTheFence<<<2, 1>>>(parts = zeros(2), done = zeros(1), total = zeros(1))
[CUDAKernel]
void writtenAfterTheFence(TensorView<int> parts, TensorView<int> done, TensorView<int> total)
{
    int before;
    DeviceMemoryBarrier();
    parts[cudaBlockIdx().x] = 1;
    done.InterlockedAdd(0, 1, before);
    if (before == 1)
        total[0] = parts[0] + parts[1]; // finds: data-race
}

// @run transposed<<<1, (2, 2)>>>(t = [[1, 2], [3, 4]])
[CUDAKernel]
void transposed(TensorView<float> t)
{
    uint3 at = cudaThreadIdx();
    t[at.y, at.x] = t[at.x, at.y]; // finds: data-race
}

struct Particle
{
    float mass;
    float3 position;
}
groupshared Particle particles[2];

// @run inStruct<<<1, 2>>>()
[CUDAKernel]
void inStruct()
{
    particles[1].position.y = cudaThreadIdx().x; // finds: data-race
}

// The reader that races is neither the first nor the latest.
// @run readAmongAtomics<<<1, 3>>>(count = zeros(1), seen = zeros(1))
[CUDAKernel]
void readAmongAtomics(TensorView<int> count, TensorView<int> seen)
{
    int old;
    uint i = cudaThreadIdx().x;
    if (i == 0)
        count.InterlockedAdd(0, 1, old);
    GroupMemoryBarrierWithGroupSync();
    if (i == 1)
        seen[0] = count[0];
    if (i != 1)
        count.InterlockedAdd(0, 1, old); // finds: data-race
}

// @run middleLaneIsLeftOut<<<1, 4>>>(t = ones(1), seen = zeros(4))
[CUDAKernel]
void middleLaneIsLeftOut(TensorView<int> t, TensorView<int> seen)
{
    uint i = cudaThreadIdx().x;
    seen[i] = t[0];
    if (i != 2)
        GroupMemoryBarrierWithWaveSync();
    if (i == 0)
        t[0] = 2; // finds: data-race
}

// @run middleThreadHandsNothingOver<<<2, 4>>>(t = ones(1), seen = zeros(4), done = zeros(1))
[CUDAKernel]
void middleThreadHandsNothingOver(TensorView<int> t, TensorView<int> seen, TensorView<int> done)
{
    int before;
    uint i = cudaThreadIdx().x;
    if (cudaBlockIdx().x == 0)
    {
        seen[i] = t[0];
        if (i == 2)
            return;
        DeviceMemoryBarrier();
    }
    done.InterlockedAdd(0, 1, before);
    if (before == 3)
        t[0] = 2; // finds: data-race
}
