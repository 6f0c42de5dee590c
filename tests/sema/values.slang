// Values that depend on the checker's choices. Each is what slangc computes.

struct Defaults { float set = 2; float unset; };

// @run lists()
// @expect return = [[3, 3], [1, 1], [2, 2], [1, 2], [0, 0], [2, 0]]
float2[6] lists()
{
    float2 filled = { 3 };
    float2x2 byRows = { 1, 2 };
    float2 flattened[2] = { 1, 2 };
    Defaults zeroed = (Defaults)0;
    return { filled, byRows[0], byRows[1], flattened[0], flattened[1], float2(zeroed.set, zeroed.unset) };
}

// @run mixedTypes(count = 5, one = 1, small = 100)
// @expect return = [0, 1, 0, -56]
int4 mixedTypes(int count, uint one, int8_t small)
{
    count *= 0.5;
    return int4(count, one - 2 > 0, -1 < one, small + small);
}

// @run shortVectors(x = 7)
// @expect return = [[7, 7, 2], [2, 7, 7]]
uint3[2] shortVectors(uint x) { return { uint3(x, 2), uint3(2, x) }; }

int pick(float value) { return 1; }
int pick(int value) { return 2; }

// @run overloads()
// @expect return = [2, 2, 1]
int3 overloads() { return int3(pick(true), pick(1u), pick(1.0h)); }
