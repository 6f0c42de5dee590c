// Buffers, atomics and host tensors.

struct Record { float3 position; uint16_t tag; };

// @run bytes<<<1>>>(raw = zeros(32), seen = empty(5))
// @expect seen = [32, 2.5, 7, 12, 7]
[numthreads(1, 1, 1)]
void bytes(uniform RWByteAddressBuffer raw, uniform RWStructuredBuffer<float> seen)
{
    uint size;
    raw.GetDimensions(size);
    seen[0] = size;
    Record record = { float3(1, 2.5, 3), 7 };
    raw.Store(4, record);
    seen[1] = raw.Load<float4>(4).y;
    seen[2] = raw.Load<uint16_t>(16);
    raw.Store2(24, uint2(7, 9));
    uint old;
    raw.InterlockedAdd(24, 5, old);
    seen[3] = raw.Load(24);
    seen[4] = old;
}

struct Padded { uint8_t tag; float4 value; };

// @run layoutOfPadded()
// @expect return = [32, 16, 16]
int3 layoutOfPadded()
{
    Padded padded = {};
    return int3(__sizeOf<Padded>(), __alignOf<Padded>(), __offsetOf(padded, padded.value));
}

groupshared Atomic<int> total;

// @run atomics<<<1>>>(cells = [0, 100, 0, 5], sum = empty(1))
// @expect cells = [4, 94, 15, 6]
// @expect sum = [10]
[numthreads(4, 1, 1)]
void atomics(uint lane : SV_GroupIndex, uniform RWStructuredBuffer<Atomic<int>> cells, uniform RWStructuredBuffer<int> sum)
{
    total = 0;
    GroupMemoryBarrierWithGroupSync();
    cells[0]++;
    cells[1].sub(lane);
    cells[2] |= 1 << lane;
    cells[3].compareExchange(5, 6);
    total += int(lane) + 1;
    GroupMemoryBarrierWithGroupSync();
    sum[0] = total.load();
}

// @run fillsStrided(t = zeros(2, 3).transpose(0, 1))
// @expect return = [[4, 4], [4, 4], [4, 4]]
[TorchEntryPoint]
TorchTensor<uint32_t> fillsStrided(TorchTensor<uint32_t> t)
{
    t.fillValue(4);
    return t;
}

// @run vectors()
// @expect return = [[1, 2, 3], [1, 2, 3]]
[TorchEntryPoint]
TorchTensor<float3> vectors()
{
    let result = TorchTensor<float3>.zerosLike(TorchTensor<float3>.alloc(2));
    result.fillValue(float3(1, 2, 3));
    return result;
}
