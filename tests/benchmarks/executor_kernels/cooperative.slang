// Kernels with shared memory and barriers. kernels.cl has the same in OpenCL C.

StructuredBuffer<float> a;
StructuredBuffer<float> b;
RWStructuredBuffer<float> result;
uniform uint n;

groupshared float tileA[16][16];
groupshared float tileB[16][16];
groupshared float partial[256];

[numthreads(16, 16, 1)]
void tiledProduct(uint3 id : SV_DispatchThreadID, uint3 thread : SV_GroupThreadID)
{
    float sum = 0;
    for (uint start = 0; start < n; start += 16)
    {
        tileA[thread.y][thread.x] = a[id.y * n + start + thread.x];
        tileB[thread.y][thread.x] = b[(start + thread.y) * n + id.x];
        GroupMemoryBarrierWithGroupSync();
        for (uint k = 0; k < 16; k++)
            sum += tileA[thread.y][k] * tileB[k][thread.x];
        GroupMemoryBarrierWithGroupSync();
    }
    result[id.y * n + id.x] = sum;
}

[numthreads(256, 1, 1)]
void treeReduction(uint3 id : SV_DispatchThreadID, uint3 group : SV_GroupID, uint3 thread : SV_GroupThreadID)
{
    partial[thread.x] = a[id.x];
    for (uint step = 128; step > 0; step /= 2)
    {
        GroupMemoryBarrierWithGroupSync();
        if (thread.x < step)
            partial[thread.x] += partial[thread.x + step];
    }
    if (thread.x == 0)
        result[group.x] = partial[0];
}
