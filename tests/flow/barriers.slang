// Barriers that only some threads of a block may reach.

uint globalIndex() { return cudaBlockIdx().x * cudaBlockDim().x + cudaThreadIdx().x; }
uint twice(uint x) { return 2 * x; }
void sync() { GroupMemoryBarrierWithGroupSync(); }
void syncIf(bool wanted) { if (wanted) GroupMemoryBarrierWithGroupSync(); }

[CUDAKernel]
void afterReturn(uint count)
{
    if (globalIndex() >= count)
        return;
    GroupMemoryBarrierWithGroupSync(); // warning: divergent-barrier
}

[CUDAKernel]
void inCallees(uint count)
{
    if (twice(globalIndex()) < count)
        sync(); // warning: divergent-barrier
    syncIf(globalIndex() < count); // warning: divergent-barrier
    syncIf(twice(cudaBlockIdx().x) < count);
    syncIf(asDynamicUniform(globalIndex() / 64) < count);
}

[CUDAKernel]
void inLoops(TensorView<uint> counts)
{
    for (uint i = cudaThreadIdx().x; i < 64; i += 32)
        sync(); // warning: divergent-barrier
    for (uint i = 0; i < 8; i++)
    {
        sync(); // warning: divergent-barrier
        if (counts[globalIndex()] == i)
            break;
    }
    for (uint i = 0; i < counts[cudaBlockIdx().x]; i++)
    {
        sync();
        if (globalIndex() > i)
            continue;
        counts[i] = 0;
    }
    sync();
}

[CUDAKernel]
void throughFlag()
{
    bool isFirst = false;
    if (cudaThreadIdx().x == 0)
        isFirst = true;
    sync();
    if (isFirst)
        sync(); // warning: divergent-barrier
    isFirst = cudaBlockIdx().x == 0;
    if (isFirst)
        sync();
}

struct Context { uint lane; uint rounds; };

[numthreads(64, 1, 1)]
void entryPoint(uint3 thread : SV_GroupThreadID, uint3 group : SV_GroupID)
{
    Context context;
    context.lane = thread.x;
    context.rounds = group.x;
    for (uint i = 0; i < context.rounds; i++)
        sync();
    switch (context.lane)
    {
    case 0:
        sync(); // warning: divergent-barrier
        break;
    }
    sync();
}
