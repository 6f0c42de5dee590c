// For the tests of `run --values`, which find each line by its text.

struct Ray
{
    float2 origin;
    int depth;
};

T twice<T : __BuiltinArithmeticType>(T x)
{
    return x + x;
}

// @run rowSums<<<2, 4>>>(input = [[1, 2, 3], [4, 5, 6], [-7, 8, 9], [0, 0, 0], [1, 1, 1], [2, 2, 2]], output = zeros(6))
// @expect output = [6, 15, 17, 0, 3, 6]
[CUDAKernel]
void rowSums(TensorView<float> input, TensorView<float> output)
{
    uint row = cudaBlockIdx().x * cudaBlockDim().x + cudaThreadIdx().x;
    if (row >= input.size(0))
        return;
    float sum = 0;
    for (uint i = 0; i < input.size(1); i++)
    {
        if (input[row, i] < 0)
            continue;
        sum += input[row, i];
    }
    output[row] = sum;
}

// @run kinds<<<1, (2, 2)>>>(output = zeros(4))
// @expect output = [0, 1, 0, 1]
[CUDAKernel]
void kinds(TensorView<float> output)
{
    uint3 id = cudaThreadIdx();
    int negative = int(id.x) - 5;
    uint64_t huge = 0xFFFFFFFFFFFFFFFFull - id.y;
    half small = half(id.x) * 0.5h;
    float third = 1.0 / float(id.x + 2);
    float root = sqrt(float(id.x) * 8 - 4);
    Ray ray = { float2(id.xy), negative };
    float2x2 square = float2x2(1, 2, 3, id.x);
    int many[20] = {};
    int doubled = twice(negative);
    float alsoDoubled = twice(1.5);
    doubled++;
    switch (id.y)
    {
    case 0:
        doubled = 100;
        break;
    default:
        doubled = 200;
    }
    if (sizeof(int) == 2)
        doubled = 300;
    while (doubled > 1000)
        doubled /= 2;
    for (int outer = 0; outer < 2; outer++)
        for (int inner = 0; inner < 3; inner++)
            doubled -= inner;
    Optional<int> maybe = 5;
    if (let held = maybe)
        doubled = held;
    output[id.y * 2 + id.x] = id.x;
}

// @run cube.bwd<<<1, 3>>>(input = ([1, 2, 3], zeros(3)), output = (zeros(3), ones(3)))
// @expect input.grad = [3, 12, 27]
[CUDAKernel]
[Differentiable]
void cube(DiffTensorView input, DiffTensorView output)
{
    uint at = cudaThreadIdx().x;
    float power = 1;
    for (int k = 0; k < 3; k++)
        power *= input[at];
    output[at] = power;
}

groupshared int tile[64];

// @run mirror<<<1, 64>>>(output = zeros(1))
// @expect output = [63]
[CUDAKernel]
void mirror(TensorView<int> output)
{
    int own = cudaThreadIdx().x;
    tile[own] = own;
    GroupMemoryBarrierWithGroupSync();
    int opposite = tile[63 - own];
    int total = WaveActiveSum(own);
    if (own == 0)
        output[0] = opposite;
}

// @run host(input = [[1, 2], [3, 4]])
// @expect return = [3, 7]
[TorchEntryPoint]
TorchTensor<float> host(TorchTensor<float> input)
{
    uint rows = input.size(0);
    var sums = TorchTensor<float>.alloc(rows);
    __dispatch_kernel(rowSums, uint3(1, 1, 1), uint3(4, 1, 1))(input, sums);
    return sums;
}
