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
}

[CUDAKernel] void work() {}
[TorchEntryPoint] void launch() { __dispatch_kernel(work, 4, uint3(32, 1, 1))(); } // error: type-mismatch

float unbraced(bool isReady)
{
    if (isReady)
        const float value = 1; // warning: maybe-uninitialized
    return value;
}

half2 half2(bool on, bool off, bool other) { return half2(1, 0); }
