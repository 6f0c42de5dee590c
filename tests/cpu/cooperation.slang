// Correct ways for threads to work together: right values, and no finding.

groupshared float tile[64];
groupshared uint counts[4];
groupshared bool isLast;
groupshared uint8_t bytes[64];

// Threads that have finished do not hold up a barrier.
// @run afterReturn<<<1, 64>>>(t = arange(5))
// @expect t = [4, 3, 2, 1, 0]
[CUDAKernel]
void afterReturn(TensorView<float> t)
{
    uint i = cudaThreadIdx().x;
    if (i >= t.size(0))
        return;
    tile[i] = t[i];
    GroupMemoryBarrierWithGroupSync();
    t[i] = tile[t.size(0) - 1 - i];
}

// @run insideGuard<<<1, 6>>>(t = arange(6), count = 4)
// @expect t = [2, 3, 0, 1, -1, -1]
[CUDAKernel]
void insideGuard(TensorView<float> t, uint count)
{
    uint i = cudaThreadIdx().x;
    if (i < count)
    {
        for (uint round = 0; round < count / 2; round++)
        {
            tile[i] = t[i];
            GroupMemoryBarrierWithGroupSync();
            t[i] = tile[(i + 1) % count];
            GroupMemoryBarrierWithGroupSync();
        }
    }
    else
        t[i] = -1;
}

[noinline]
float exchange(float mine, uint other)
{
    tile[cudaThreadIdx().x] = mine;
    GroupMemoryBarrierWithGroupSync();
    float theirs = tile[other];
    GroupMemoryBarrierWithGroupSync();
    return theirs;
}

// @run barrierInCall<<<2, 64>>>(t = zeros(2))
// @expect t = [62, 62]
[CUDAKernel]
void barrierInCall(TensorView<float> t)
{
    uint i = cudaThreadIdx().x;
    float value = exchange(exchange(i, 63 - i), i ^ 1);
    if (i == 0)
        t[cudaBlockIdx().x] = value;
}

// @run histogram<<<4, 50>>>(bins = zeros(4))
// @expect bins = [52, 52, 48, 48]
[CUDAKernel]
void histogram(TensorView<uint> bins)
{
    uint i = cudaThreadIdx().x;
    if (i < 4)
        counts[i] = 0;
    GroupMemoryBarrierWithGroupSync();
    InterlockedAdd(counts[i % 4], 1);
    GroupMemoryBarrierWithGroupSync();
    uint old;
    if (i < 4)
        bins.InterlockedAdd(i, counts[i], old);
}

// Bytes that share a word are different elements.
// @run neighbouringBytes<<<1, 64>>>(t = zeros(1))
// @expect t = [63]
[CUDAKernel]
void neighbouringBytes(TensorView<int> t)
{
    bytes[cudaThreadIdx().x] = uint8_t(cudaThreadIdx().x);
    GroupMemoryBarrierWithGroupSync();
    t[0] = bytes[63];
}

// Fewer lanes take part in each round, and each is ordered after those that left.
// @run warpSum<<<1, 64>>>(sums = empty(2))
// @expect sums = [496, 1520]
[CUDAKernel]
void warpSum(TensorView<float> sums)
{
    uint i = cudaThreadIdx().x;
    tile[i] = i;
    for (uint step = 16; step > 0; step /= 2)
    {
        if (i % 32 < 2 * step)
        {
            GroupMemoryBarrierWithWaveSync();
            if (i % 32 < step)
                tile[i] += tile[i + step];
        }
    }
    if (i % 32 == 0)
        sums[i / 32] = tile[i];
}

// Blocks of 5 threads do not share a warp.
// @run wavesInBranches<<<2, 5>>>(t = empty(2, 5))
// @expect t = [[6, 10, 6, 10, 6], [6, 10, 6, 10, 6]]
[CUDAKernel]
void wavesInBranches(TensorView<int> t)
{
    int i = cudaThreadIdx().x;
    t[cudaBlockIdx().x, i] = i % 2 == 0 ? WaveActiveSum(i) : WaveActiveBallot(true).x;
}

// The last block to finish adds up what the others left, after a fence and a count.
// @run lastBlock<<<5, 8>>>(parts = empty(5, 8), done = zeros(1), total = empty(8))
// @expect total = [10, 15, 20, 25, 30, 35, 40, 45]
[CUDAKernel]
void lastBlock(TensorView<float> parts, TensorView<uint> done, TensorView<float> total)
{
    uint i = cudaThreadIdx().x;
    parts[cudaBlockIdx().x, i] = cudaBlockIdx().x + i;
    GroupMemoryBarrierWithGroupSync();
    if (i == 0)
    {
        DeviceMemoryBarrier();
        uint before;
        done.InterlockedAdd(0, 1, before);
        isLast = before == parts.size(0) - 1;
    }
    GroupMemoryBarrierWithGroupSync();
    if (!isLast)
        return;
    float sum = 0;
    for (uint block = 0; block < parts.size(0); block++)
        sum += parts[block, i];
    total[i] = sum;
}

// The thread that gets the lock must go on while the rest of its warp spins.
// @run spinLock<<<2, 40>>>(lock = zeros(1), total = zeros(1))
// @expect total = [80]
[CUDAKernel]
void spinLock(TensorView<int> lock, TensorView<int> total)
{
    int held = 1;
    while (held != 0)
        InterlockedCompareExchange(lock[0], 0, 1, held);
    total[0] += 1;
    DeviceMemoryBarrier();
    InterlockedExchange(lock[0], 0, held);
}

// The first warp waits for the second.
// @run waitForAnotherWarp<<<1, 64>>>(flag = zeros(1), t = zeros(3))
// @expect t = [5, 6, 7]
[CUDAKernel]
void waitForAnotherWarp(TensorView<int> flag, TensorView<int> t)
{
    int seen = 0;
    if (cudaThreadIdx().x == 0)
    {
        while (seen == 0)
            flag.InterlockedAdd(0, 0, seen);
        t[1] = t[0] + 1;
    }
    else if (cudaThreadIdx().x == 32)
    {
        t[0] = 5;
        DeviceMemoryBarrier();
        flag.InterlockedAdd(0, 1, seen);
    }
    GroupMemoryBarrierWithGroupSync();
    if (cudaThreadIdx().x == 63)
        t[2] = t[1] + 1;
}

// Atomics that change nothing are not always a wait: the warp is whole again after the loop.
// @run fruitlessAtomics<<<1, 4>>>(highest = ones(1), lanes = empty(4))
// @expect lanes = [4, 4, 4, 4]
[CUDAKernel]
void fruitlessAtomics(TensorView<int> highest, TensorView<int> lanes)
{
    int old;
    for (int k = 0; k < 100 * cudaThreadIdx().x; k++)
        highest.InterlockedMax(0, 0, old);
    lanes[cudaThreadIdx().x] = WaveActiveSum(1);
}

// @run largestBlock<<<2, 1024>>>(sums = empty(2))
// @expect sums = [523776, 523776]
[CUDAKernel]
void largestBlock(TensorView<float> sums)
{
    uint i = cudaThreadIdx().x;
    float sum = WaveActiveSum(float(i));
    if (WaveIsFirstLane())
        tile[i / 32] = sum;
    GroupMemoryBarrierWithGroupSync();
    if (i < 32)
        sums[cudaBlockIdx().x] = WaveActiveSum(tile[i]);
}
