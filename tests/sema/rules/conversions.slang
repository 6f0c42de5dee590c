// Conversions, constructors and initializer lists.

enum Side { Left, Right }
struct Span { float low; float high; };
struct Scaled { float value; __init(float raw, float scale) { value = raw * scale; } };

void numbers(float real, int whole, float3 point, float4x4 transform)
{
    double wider = real;
    uint3 filled = whole;
    float3x3 corner = (float3x3)transform;
    half literal = 0.5;
    int cut = real; // warning: implicit-conversion
    float2 flat = point; // error: type-mismatch
    float single = point; // error: type-mismatch
    float3x3 smaller = transform; // error: type-mismatch
    float3x3 ones = 1;
    ones = ones * 2u;
    ones = 2u; // error: type-mismatch
    float4 longer = float4(point, 1);
    float3 tooFew = float3(real, real); // error: wrong-arguments
}

void enums(Side side)
{
    int tag = side;
    Side back = Side(tag);
    Side implied = tag; // error: type-mismatch
    float real = side; // error: type-mismatch
}

void lists()
{
    Span partial = { 1 };
    Span zeroed = (Span)0;
    Span flattened[2] = { 1, 2, 3, 4 };
    float counted[] = { 1, 2, 3 };
    float same[3] = counted;
    Scaled made = { 2, 3 };
    float longer[4] = counted; // error: type-mismatch
    float2 crowded = { 1, 2, 3 }; // error: wrong-arguments
    Scaled lacking = { 2, 3, 4 }; // error: wrong-arguments
}

void optionals(Optional<int> maybe)
{
    maybe = 3;
    maybe = none;
    if (let value = maybe) { int inner = value; }
    int bare = maybe; // error: type-mismatch
    maybe.value = 1; // error: not-assignable
}
