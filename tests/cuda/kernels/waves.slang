// Wave calls see the lanes that control flow has brought to them, and lanes rejoin after each branch and loop.

[noinline]
int countOdd(int lane)
{
    if (lane % 2 == 0)
        return 0;
    return WaveActiveSum(1);
}

// @run rejoin<<<1, 6>>>(counts = zeros(3, 6))
// @expect counts = [[0, 5, 9, 12, 14, 15], [0, 3, 0, 3, 0, 3], [0, 5, 5, 5, 5, 5]]
[CUDAKernel]
void rejoin(TensorView<int> counts)
{
    int lane = cudaThreadIdx().x;
    for (int step = 0; step < lane; step++)
        counts[0, lane] += WaveActiveSum(1);
    counts[1, lane] = countOdd(lane);
    if (lane == 0)
        return;
    counts[2, lane] = WaveActiveSum(1);
}

// A lane that continues is back for the next trip.
// @run inLoop<<<1, 4>>>(masks = zeros(4))
// @expect masks = [0, 10, 0, 10]
[CUDAKernel]
void inLoop(TensorView<uint> masks)
{
    uint lane = cudaThreadIdx().x;
    for (uint step = 0; step < 2; step++)
    {
        if (lane % 2 == step)
            continue;
        if (step == 0)
            masks[lane] = WaveActiveBallot(true).x;
    }
}

// A lane that has returned holds up neither the barrier nor the wave.
// @run afterReturn<<<1, 4>>>(sum = zeros(1), isOn = true)
// @expect sum = [3]
[CUDAKernel]
void afterReturn(TensorView<int> sum, bool isOn)
{
    if (isOn)
    {
        if (cudaThreadIdx().x == 3)
            return;
        GroupMemoryBarrierWithGroupSync();
    }
    sum[0] = WaveActiveSum(1);
}
