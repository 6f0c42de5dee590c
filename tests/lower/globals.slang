// Statics, constants, tables and uniforms.

static int counter = 10;
int next() { return counter++; }
static int first = next();
static int second = next();

// @run inDeclarationOrder()
// @expect return = [11, 10, 12]
int3 inDeclarationOrder() { return int3(second, first, counter); }

int calls()
{
    static int count = 0;
    return ++count;
}

// @run eachThreadsOwn<<<1, 2>>>(result = empty(2))
// @expect result = [2, 2]
[CUDAKernel]
void eachThreadsOwn(TensorView<int> result)
{
    calls();
    result[cudaThreadIdx().x] = calls();
}

int firstSeen(int x)
{
    static int seen = x;
    return seen;
}

// @run fromParameter(x = 3)
// @expect return = [3, 3]
int2 fromParameter(int x) { return int2(firstSeen(x), firstSeen(x + 1)); }

// @run fromLocalConstant(i = 1)
// @expect return = 5
float fromLocalConstant(int i)
{
    const float step = 2.5;
    static const float steps[2] = { step, 2 * step };
    return steps[i];
}

struct Weight { float value; int id; }
static const float unit = 0.5;
static const float2 table[] = { float2(unit, 1), float2(2, 3) * unit };
static const Weight weights[2] = { { 4, 0 }, { 9, 1 } };

// @run tables(i = 1)
// @expect return = [1, 1.5, 9]
float3 tables(int i) { return float3(table[i], weights[i].value); }

struct Params { float gain; }
ConstantBuffer<Params> params;
uniform float bias;
RWStructuredBuffer<float> output;
RWStructuredBuffer<float> unused;
Texture2D<float> unusedTexture;

// @run uniforms<<<1>>>(params = {gain = 2}, bias = 1, output = zeros(2), unused = zeros(1))
// @expect output = [1, 3]
[numthreads(2, 1, 1)]
void uniforms(uint i : SV_DispatchThreadID) { output[i] = params.gain * i + bias; }
