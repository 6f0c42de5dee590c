// The kernels of plain.slang and cooperative.slang, for Oclgrind.

#define PARAMETERS global const float *a, global const float *b, global float *result, uint n

kernel void product(PARAMETERS)
{
    uint x = get_global_id(0), y = get_global_id(1);
    if (x >= n || y >= n)
        return;
    float sum = 0;
    for (uint k = 0; k < n; k++)
        sum += a[y * n + k] * b[k * n + x];
    result[y * n + x] = sum;
}

kernel void stencil(PARAMETERS)
{
    uint x = get_global_id(0), y = get_global_id(1);
    if (x == 0 || y == 0 || x >= n - 1 || y >= n - 1)
        return;
    uint i = y * n + x;
    result[i] = a[i] + 0.2f * (a[i - 1] + a[i + 1] + a[i - n] + a[i + n] - 4 * a[i]);
}

kernel void reduction(PARAMETERS)
{
    uint group = get_group_id(0), thread = get_local_id(0);
    float sum = 0;
    for (uint i = group * 16384 + thread; i < min(group * 16384 + 16384, n * n); i += 256)
        sum += a[i];
    result[group * 256 + thread] = sum;
}

kernel void tiledProduct(PARAMETERS)
{
    local float tileA[16][16];
    local float tileB[16][16];
    uint x = get_global_id(0), y = get_global_id(1), column = get_local_id(0), row = get_local_id(1);
    float sum = 0;
    for (uint start = 0; start < n; start += 16)
    {
        tileA[row][column] = a[y * n + start + column];
        tileB[row][column] = b[(start + row) * n + x];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint k = 0; k < 16; k++)
            sum += tileA[row][k] * tileB[k][column];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    result[y * n + x] = sum;
}

kernel void treeReduction(PARAMETERS)
{
    local float partial[256];
    uint thread = get_local_id(0);
    partial[thread] = a[get_global_id(0)];
    for (uint step = 128; step > 0; step /= 2)
    {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (thread < step)
            partial[thread] += partial[thread + step];
    }
    if (thread == 0)
        result[get_group_id(0)] = partial[0];
}
