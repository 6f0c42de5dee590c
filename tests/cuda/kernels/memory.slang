// Each kind of storage, also from functions that stay calls.

static int counter = 10;
static const half table[3] = { 0.5h, -2.0h, 8.0h };
groupshared int cells[4];
uniform int scale;
RWStructuredBuffer<int> results;
RWByteAddressBuffer bytes;

[noinline]
int bump(int by)
{
    counter += by * scale;
    return counter;
}

[noinline]
int twice(int by)
{
    bump(by);
    return bump(by);
}

// @run storage<<<1>>>(scale = 2, results = zeros(4))
// @expect results = [23, 14, 30, 11]
[numthreads(4, 1, 1)]
void storage(uint3 id : SV_GroupThreadID)
{
    cells[id.x] = twice(int(id.x));
    GroupMemoryBarrierWithGroupSync();
    results[id.x] = cells[3 - id.x] + int(2 * table[id.x % 3]);
}

// A byte buffer's vectors need only the alignment of their elements.
// @run unaligned<<<1>>>(bytes = arange(20), results = zeros(1))
// @expect results = [28]
[numthreads(1, 1, 1)]
void unaligned()
{
    bytes.Store<uint2>(4, bytes.Load<uint4>(4).zw);
    results[0] = int(bytes.Load(4) + bytes.Load(8)) & 255;
}

// @run largestBlock<<<1>>>(results = zeros(1))
// @expect results = [1024]
[numthreads(32, 32, 1)]
void largestBlock() { InterlockedAdd(results[0], 1); }
