// A matrix product that stages tiles of both operands in shared memory.
// Delete either barrier and run it again to see a data race reported, with both of its accesses.

static const uint TILE = 4;

groupshared float tileA[TILE][TILE];
groupshared float tileB[TILE][TILE];

// @run matmul<<<(1, 1), (4, 4)>>>(a = arange(12).reshape(2, 6), b = arange(18).reshape(6, 3), c = empty(2, 3))
// @expect c = [[165, 180, 195], [435, 486, 537]]
// @run matmul<<<(2, 2), (4, 4)>>>(a = ones(9, 5).transpose(0, 1), b = ones(9, 7), c = empty(5, 7))
// @expect c = full((5, 7), 9)
[AutoPyBindCUDA]
[CUDAKernel]
void matmul(TensorView<float> a, TensorView<float> b, TensorView<float> c)
{
    uint2 local = cudaThreadIdx().xy;
    uint row = cudaBlockIdx().y * TILE + local.y;
    uint column = cudaBlockIdx().x * TILE + local.x;

    float sum = 0;
    for (uint start = 0; start < a.size(1); start += TILE)
    {
        bool isInA = row < a.size(0) && start + local.x < a.size(1);
        bool isInB = start + local.y < b.size(0) && column < b.size(1);
        tileA[local.y][local.x] = isInA ? a[row, start + local.x] : 0;
        tileB[local.y][local.x] = isInB ? b[start + local.y, column] : 0;
        GroupMemoryBarrierWithGroupSync();

        for (uint k = 0; k < TILE; k++)
            sum += tileA[local.y][k] * tileB[k][local.x];
        GroupMemoryBarrierWithGroupSync();
    }
    if (row < c.size(0) && column < c.size(1))
        c[row, column] = sum;
}
