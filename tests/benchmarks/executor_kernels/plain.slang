// Kernels that slangc's C++ target can run too: it has no barriers. kernels.cl has the same in OpenCL C.

StructuredBuffer<float> a;
StructuredBuffer<float> b;
RWStructuredBuffer<float> result;
uniform uint n;

[numthreads(16, 16, 1)]
void product(uint3 id : SV_DispatchThreadID)
{
    if (id.x >= n || id.y >= n)
        return;
    float sum = 0;
    for (uint k = 0; k < n; k++)
        sum += a[id.y * n + k] * b[k * n + id.x];
    result[id.y * n + id.x] = sum;
}

[numthreads(16, 16, 1)]
void stencil(uint3 id : SV_DispatchThreadID)
{
    if (id.x == 0 || id.y == 0 || id.x >= n - 1 || id.y >= n - 1)
        return;
    uint i = id.y * n + id.x;
    result[i] = a[i] + 0.2 * (a[i - 1] + a[i + 1] + a[i - n] + a[i + n] - 4 * a[i]);
}

// Each thread adds up 64 of the n * n numbers, so that neighbours read neighbours.
[numthreads(256, 1, 1)]
void reduction(uint3 group : SV_GroupID, uint3 thread : SV_GroupThreadID)
{
    float sum = 0;
    for (uint i = group.x * 16384 + thread.x; i < min(group.x * 16384 + 16384, n * n); i += 256)
        sum += a[i];
    result[group.x * 256 + thread.x] = sum;
}
