// The parameters of a [numthreads] entry point.

RWStructuredBuffer<int> output;

struct Ids
{
    uint2 group : SV_GroupID;
    uint index : SV_GroupIndex;
}

// @run places<<<(1, 2)>>>(scale = 100, output = zeros(8))
// @expect output = [0, 11, 2, 13, 100, 111, 102, 113]
[numthreads(2, 2, 1)]
void places(int2 id : SV_DispatchThreadID, uint local : SV_GroupThreadID, Ids ids, uniform int scale)
{
    output[2 * id.y + id.x] = scale * ids.group.y + 10 * local + ids.index;
}
