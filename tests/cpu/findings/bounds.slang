// A bad read gives zero, a bad write is dropped, and the run goes on.

// @run belowZero<<<1, 4>>>(t = [1, 2, 3, 4], left = empty(4))
// @expect left = [0, 1, 2, 3]
[CUDAKernel]
void belowZero(TensorView<float> t, TensorView<float> left)
{
    uint i = cudaThreadIdx().x;
    left[i] = t[i - 1]; // finds: out-of-bounds
}

// @run nextRow<<<1, (3, 2)>>>(image = zeros(3, 3))
// @expect image = [[1, 1, 1], [0, 2, 2], [0, 0, 0]]
[CUDAKernel]
void nextRow(TensorView<float> image)
{
    uint3 at = cudaThreadIdx();
    image[at.y, at.x + at.y] = at.y + 1; // finds: out-of-bounds
}

// @run tooFew<<<1, 2>>>(t = ones(2, 2))
// @expect t = [[1, 1], [1, 1]]
[CUDAKernel]
void tooFew(TensorView<float> t)
{
    t[cudaThreadIdx().x] = 0; // finds: rank-mismatch
}

// @run tooMany<<<1, 2>>>(t = zeros(2))
// @expect t = [1, 0]
[CUDAKernel]
void tooMany(TensorView<float> t)
{
    t[cudaThreadIdx().x, cudaThreadIdx().x] = 1; // finds: rank-mismatch
}

// The last dimension belongs to the vectors.
// @run intoTheVector<<<1, 2>>>(t = zeros(2, 3))
[CUDAKernel]
void intoTheVector(TensorView<float3> t)
{
    t[0, cudaThreadIdx().x] = 1; // finds: rank-mismatch
}

// @run pastPointer<<<1, 4>>>(t = [1, 2, 3, 4], right = empty(4))
// @expect right = [2, 3, 4, 0]
[CUDAKernel]
void pastPointer(TensorView<float> t, TensorView<float> right)
{
    right[cudaThreadIdx().x] = t.data_ptr()[cudaThreadIdx().x + 1]; // finds: out-of-bounds
}

// @run atomicPastTheEnd<<<1, 3>>>(bins = zeros(2))
// @expect bins = [1, 1]
[CUDAKernel]
void atomicPastTheEnd(TensorView<int> bins)
{
    int old;
    bins.InterlockedAdd(cudaThreadIdx().x, 1, old); // finds: out-of-bounds
}

groupshared int grid[2][4];

// The address is inside the array; the column is outside its row.
// @run sharedRow<<<1, 5>>>()
[CUDAKernel]
void sharedRow()
{
    grid[0][cudaThreadIdx().x] = 1; // finds: out-of-bounds
}

// @run component(index = -1)
// @expect return = 0
float component(int index)
{
    float3 v = float3(1, 2, 3);
    return v[index]; // finds: out-of-bounds
}

RWStructuredBuffer<int> words;
RWByteAddressBuffer raw;

// @run buffers<<<1>>>(words = zeros(3), raw = zeros(3))
[numthreads(4, 1, 1)]
void buffers(uint3 id : SV_DispatchThreadID)
{
    words[id.x] = 1; // finds: out-of-bounds
    raw.Store(4 * id.x, 1); // finds: out-of-bounds
}
