// Slips that other languages accept, and Slang does not.

enum Flag { First, Second }
struct Point { float x; float3 rest; };
struct Layer { float scale; TensorView<float> weights; };
groupshared float tile[]; // error: invalid-declaration
struct Limits { static const int most; }; // error: invalid-declaration

void conditions(int count, bool3 picks, Point a, Point b)
{
    if (count = 1) {} // error: invalid-statement
    while ((count = 1)) {}
    let picked = picks ? a : b; // error: type-mismatch
}

void unused(float total, float term)
{
    total * term; // error: invalid-statement
}

void enums(int bits)
{
    bits = bits | Flag.Second;
    bits += Flag.Second; // error: invalid-operands
    bits = 1 << Flag.Second; // error: invalid-operands
}

void making(TensorView<float> weights, float3 row)
{
    Point listed = { 1, 2, 3, 4 };
    Point called = Point(1, 2, 3, 4); // error: wrong-arguments
    Point boxed = new Point(); // error: invalid-operands
    Layer whole = { 1, weights };
    Layer empty = {}; // error: wrong-arguments
    DifferentialPair<float> half = { 1 }; // error: wrong-arguments
    float3 braced = float3({ 1, 2, 3 }); // error: wrong-arguments
    float3x3 top = float3x3(row);
    int3 cell = detach(int3(1)); // error: generic-arguments
    vector<float, 2.0> pair; // warning: implicit-conversion
    uint3 index = uint3(row.x, 0); // warning: deprecated
    uint4 longer = uint4(index.x, 0, 0); // warning: deprecated
}

[CUDAKernel] void work() {}
[TorchEntryPoint] void launch() { __dispatch_kernel(work, 4, uint3(32, 1, 1))(); } // error: type-mismatch

float unbraced(bool isReady)
{
    if (isReady)
        const float value = 1; // warning: maybe-uninitialized
    return value;
}

float unbracedElse(bool isReady, float x)
{
    if (isReady)
        x = 0;
    else
        const float value = 1; // warning: maybe-uninitialized
    return value + x;
}

[PyExport] struct Exported { int count; }; // error: invalid-attribute
static const groupshared float weights[] = { 1, 2 };

half2 half2(bool on, bool off, bool other) { return half2(1, 0); }

void empties(Flag flag)
{
    float nothing = float(); // error: wrong-arguments
    Flag unset = Flag(); // error: wrong-arguments
    float bounded = clamp(flag, 0.0, 1.0); // error: wrong-arguments
}

void lists(float x, float2 v, Point p, TensorView<float> t)
{
    x = x * {} + ({} * x);
    v += { 1, 2 };
    v = x > 0 ? v : { 1, 2 };
    v = v * { 1, 2 }; // error: type-mismatch
    x *= {}; // error: type-mismatch
    x = x > 0 ? {} : 1; // error: type-mismatch
    p = x > 0 ? p : {}; // error: type-mismatch
    x = t[{ 1, 2 }]; // error: type-mismatch
}

// slangc treats the variables of one declaration more loosely than a single one.
float several(float x)
{
    float early = x * late; // warning: uninitialized-use
    float late = 1, later = 2;
    const out float first = 1, // warning: invalid-declaration
        second = 2; // warning: invalid-declaration
    float tooEarly = x * single; // error: undefined-name
    float single = 1;
    return early + first;
}

void helper() {}

[TorchEntryPoint]
void launches(uint count, int3 signedSize)
{
    let one = uint3(1);
    __dispatch_kernel(work, uint3(count), signedSize)();
    __dispatch_kernel(work, one, uint3(32))(); // error: type-mismatch
    __dispatch_kernel(helper, one, one)(); // warning: kernel-signature
}

[Differentiable] no_diff float dropped(float x) { return x; } // error: type-mismatch
no_diff float constant() { return 1.0; }
[Differentiable] no_diff float passedOn(float x) { return constant(); }

bool double(float3 v) { return true; }
static double.Differential step = 1;

groupshared int total;
void written(half sine, half cosine)
{
    sincos(1.0, sine, cosine);
    InterlockedAdd(total, 1.0); // warning: implicit-conversion
}

[Differentiable] float3 picked(float3 v) { return v > 0 ? v : -v; } // error: invalid-operands
[Differentiable] float scaled(float x) { return {} * x; }
