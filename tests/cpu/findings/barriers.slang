// @run skipped<<<1, 64>>>(t = zeros(64))
[CUDAKernel]
void skipped(TensorView<float> t)
{
    if (cudaThreadIdx().x < 16)
        GroupMemoryBarrierWithGroupSync(); // finds: barrier-divergence
    t[cudaThreadIdx().x] = 1;
}

// @run unevenLoop<<<1, 4>>>(t = zeros(4))
// @expect t = [1, 2, 3, 4]
[CUDAKernel]
void unevenLoop(TensorView<float> t)
{
    uint i = cudaThreadIdx().x;
    float turns = 0;
    for (uint k = 0; k <= i; k++)
    {
        GroupMemoryBarrierWithGroupSync(); // finds: barrier-divergence
        turns++;
    }
    t[i] = turns;
}

// All threads reach the barrier once, but in different turns.
// @run differentTurns<<<1, 2>>>(turns = 2)
[CUDAKernel]
void differentTurns(uint turns)
{
    for (uint k = 0; k < turns; k++)
        if (k == cudaThreadIdx().x)
            GroupMemoryBarrierWithGroupSync(); // finds: barrier-divergence
}
