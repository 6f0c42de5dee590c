// With --costs, each marked line gets that warning.

groupshared float square[32][32];
groupshared float padded[32][33];

// @run transpose<<<1, (32, 32)>>>(input = rand(32, 32), output = empty(32, 32))
[CUDAKernel]
void transpose(TensorView<float> input, TensorView<float> output)
{
    uint3 at = cudaThreadIdx();
    float value = input[at.y, at.x];
    output[at.x, at.y] = value; // costs: uncoalesced-access
}

// @run throughTiles<<<1, (32, 32)>>>(input = rand(32, 32), output = empty(32, 32))
[CUDAKernel]
void throughTiles(TensorView<float> input, TensorView<float> output)
{
    uint3 at = cudaThreadIdx();
    square[at.y][at.x] = input[at.y, at.x];
    padded[at.y][at.x] = input[at.y, 0];
    GroupMemoryBarrierWithGroupSync();
    float slow = square[at.x][at.y]; // costs: bank-conflict
    output[at.y, at.x] = slow + padded[at.x][at.y] + square[at.y][0];
}

// @run total<<<4, 64>>>(points = rand(250, 3), sums = zeros(2))
[CUDAKernel]
void total(TensorView<float3> points, TensorView<float> sums)
{
    uint i = 64 * cudaBlockIdx().x + cudaThreadIdx().x;
    if (i >= points.size(0))
        return;
    float3 point = points[i];
    float old;
    if (i % 2 == 0) // costs: divergent-branch
        sums.InterlockedAdd(0, point.x, old); // costs: contended-atomic
}
