// An inclusive prefix sum within one block, as a compute shader. Its buffers are globals, bound by name.

static const uint BLOCK = 8;

StructuredBuffer<int> values;
RWStructuredBuffer<int> sums;

groupshared int partial[BLOCK];

// @run scan<<<1>>>(values = [3, 1, 4, 1, 5, 9, 2, 6], sums = empty(8))
// @expect sums = [3, 4, 8, 9, 14, 23, 25, 31]
[shader("compute")]
[numthreads(BLOCK, 1, 1)]
void scan(uint3 thread: SV_GroupThreadID)
{
    uint i = thread.x;
    partial[i] = values[i];
    for (uint distance = 1; distance < BLOCK; distance *= 2)
    {
        GroupMemoryBarrierWithGroupSync();
        int earlier = i >= distance ? partial[i - distance] : 0;
        GroupMemoryBarrierWithGroupSync();
        partial[i] += earlier;
    }
    sums[i] = partial[i];
}
