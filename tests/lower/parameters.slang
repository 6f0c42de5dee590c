// out, inout and default arguments, and unsized arrays.

void exchange<T>(inout T a, inout T b)
{
    T old = a;
    a = b;
    b = old;
}

// @run partsOfOneVariable(v = [1, 2, 3, 4], i = 1)
// @expect return = [4, 3, 1, 2]
int4 partsOfOneVariable(int4 v, int i)
{
    exchange(v[i - 1], v[i]);
    exchange(v.yx, v.zw);
    exchange(v.x, v.x);
    return v;
}

// @run divide(a = 17, b = 5)
// @expect quotient = 3
// @expect return = 2
int divide(int a, int b, out int quotient)
{
    quotient = a / b;
    return a % b;
}

void halve(inout int x) { x /= 2; }

// @run convertsBack(x = 9)
// @expect return = 4
uint convertsBack(uint x)
{
    halve(x);
    return x;
}

T scaled<T : __BuiltinArithmeticType>(T x, T factor = T(3)) { return x * factor; }

// @run defaults(x = 2)
// @expect return = 10
int defaults(int x) { return scaled(x) + scaled(x, 2); }

int sum(int values[])
{
    int total = 0;
    for (int i = 0; i < values.getCount(); i++)
        total += values[i];
    return total;
}

// @run anyLength(two = [1, 2], three = [10, 20, 30])
// @expect return = 63
int anyLength(int two[2], int three[3]) { return sum(two) + sum(three); }

struct Counters
{
    int slots[4];
    [mutating] void bump(uint slot) { slots[slot] += int(slot) + 1; }
}

// Each thread changes its own part of one element, which a copy of the element would overwrite.
groupshared Counters counters;

// @run sharedByReference<<<1, 4>>>(result = empty(4))
// @expect result = [4, 3, 2, 1]
[CUDAKernel]
void sharedByReference(TensorView<int> result)
{
    uint i = cudaThreadIdx().x;
    counters.slots[i] = 0;
    counters.bump(i);
    GroupMemoryBarrierWithGroupSync();
    result[i] = counters.slots[3 - i];
}
