// Code that looks like a fault and is not.

// A dimension of length 1 may be left out, and an extra index may be 0.
// @run spareDimensions<<<1, 2>>>(column = [[1], [2]], flat = zeros(2))
// @expect flat = [1, 2]
[CUDAKernel]
void spareDimensions(TensorView<float> column, TensorView<float> flat)
{
    flat[cudaThreadIdx().x, 0] = column[cudaThreadIdx().x];
}

// @run rowPointer<<<1, 2>>>(t = [[1, 2], [3, 4]], sums = empty(2))
// @expect sums = [3, 7]
[CUDAKernel]
void rowPointer(TensorView<float> t, TensorView<float> sums)
{
    float* row = t.data_ptr_at(cudaThreadIdx().x);
    sums[cudaThreadIdx().x] = row[0] + row[1];
}

// @run nanNotChosen<<<1, 2>>>(t = [0, 2])
// @expect t = [0, 1]
[CUDAKernel]
void nanNotChosen(TensorView<float> t)
{
    float x = t[cudaThreadIdx().x];
    t[cudaThreadIdx().x] = select(x == 0, 0.0, x / x);
}

// @run nanRepaired<<<1, 2>>>(t = [-1, 4])
// @expect t = [0, 2]
[CUDAKernel]
void nanRepaired(TensorView<float> t)
{
    uint i = cudaThreadIdx().x;
    t[i] = sqrt(t[i]);
    if (isnan(t[i]))
        t[i] = 0;
}

// @run nanBits<<<1, 1>>>(t = zeros(1), payload = empty(1))
// @expect payload = [0]
[CUDAKernel]
void nanBits(TensorView<float> t, TensorView<uint> payload)
{
    uint bits = asuint(t[0] / t[0]) & 0x3FFFFF;
    payload[0] = bits % 0x3FFFFF;
}

// A NaN that the program is given is not one that it made.
// @run nanPassedOn<<<1, 1>>>(bits = [2143289344], t = zeros(1))
[CUDAKernel]
void nanPassedOn(TensorView<uint> bits, TensorView<float> t)
{
    t[0] = asfloat(bits[0]) * 2 + 1;
}

// @run sameValue<<<3, 40>>>(t = empty(1))
// @expect t = [4]
[CUDAKernel]
void sameValue(TensorView<half> t)
{
    t[0] = 4;
}

[CUDAKernel]
void addOne(TensorView<float3> t)
{
    t[cudaThreadIdx().x] += 1;
}

// One launch ends before the next begins.
// @run twoLaunches()
// @expect return = [[2, 2, 2], [2, 2, 2]]
[TorchEntryPoint]
TorchTensor<float3> twoLaunches()
{
    var t = TorchTensor<float3>.alloc(2);
    t.fillZero();
    for (int turn = 0; turn < 2; turn++)
        __dispatch_kernel(addOne, uint3(1, 1, 1), uint3(2, 1, 1))(t);
    return t;
}

// The components of a vector are different elements.
// @run components<<<1, 2>>>(t = empty(1, 4))
// @expect t = [[1, 2, 3, 4]]
[CUDAKernel]
void components(TensorView<float4> t)
{
    if (cudaThreadIdx().x == 0)
        t[0].x = 1;
    else
        t[0].yzw = float3(2, 3, 4);
}

struct Sample
{
    float weight;
    float3 unused;
}
groupshared Sample samples[2];

// Copying a struct reads only the fields that are then used.
// @run partOfAStruct<<<1, 2>>>(t = empty(2))
// @expect t = [1, 0]
[CUDAKernel]
void partOfAStruct(TensorView<float> t)
{
    uint i = cudaThreadIdx().x;
    samples[i].weight = i;
    GroupMemoryBarrierWithGroupSync();
    Sample other = samples[1 - i];
    t[i] = other.weight;
}

// The last block to count resets the counter for the next launch.
// @run resetsItsCounter<<<4, 1>>>(done = zeros(1))
// @expect done = [0]
[CUDAKernel]
void resetsItsCounter(TensorView<int> done)
{
    int before;
    DeviceMemoryBarrier();
    done.InterlockedAdd(0, 1, before);
    if (before == 3)
        done[0] = 0;
}
