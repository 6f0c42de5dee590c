// Parameters of each direction, structs and their Differentials, and the ways to stop a derivative.

[Differentiable]
float mixed(float a, out float b, inout float c, int n, out int steps, inout int total, no_diff float scale)
{
    b = a * c;
    c = c * c * scale;
    steps = n;
    total += n;
    return a * total;
}

// @run mixedBackward()
// @expect return = [2, 3506, 5, 20200]
float4 mixedBackward()
{
    var a = diffPair(2.0, 99.0);
    var c = diffPair(5.0, 1000.0);
    bwd_diff(mixed)(a, 100.0, c, 2, 1, 2.0, 1002.0);
    return float4(a.p, a.d, c.p, c.d);
}

// @run mixedForward()
// @expect return = [3, 7, 20, 5]
float4 mixedForward()
{
    DifferentialPair<float> b;
    var c = diffPair(5.0, 1.0);
    int steps, total = 1;
    let result = fwd_diff(mixed)(diffPair(2.0, 1.0), b, c, 2, steps, total, 2.0);
    return float4(result.d, b.d, c.d, steps + total);
}

struct Slopes : IDifferentiable
{
    float byHeight;
    float2 byBase;
}

struct Box : IDifferentiable
{
    typealias Differential = Slopes;

    int copies;
    [DerivativeMember(Differential.byBase)] float2 base;
    no_diff float density;
    [DerivativeMember(Differential.byHeight)] float height;

    [Differentiable] static Slopes dzero() { return { 0, float2(0) }; }
    [Differentiable] static Slopes dadd(Slopes a, Slopes b) { return { a.byHeight + b.byHeight, a.byBase + b.byBase }; }
}

[Differentiable]
float mass(Box boxes[20], int which)
{
    let box = boxes[which];
    return box.copies * box.base.x * box.base.y * box.height * box.density;
}

// @run massSlopes(which = 17)
// @expect return = [60, 120, 80, 0]
float4 massSlopes(int which)
{
    Box boxes[20];
    for (int i = 0; i < 20; i++)
        boxes[i] = { 2, float2(2, 3), 5, 4 };
    var pair = diffPair(boxes);
    bwd_diff(mass)(pair, which, 1.0);
    return float4(pair.d[which].byHeight, pair.d[which].byBase, pair.d[0].byHeight);
}

float twice(float x) { return 2 * x; }
void doubleInPlace(inout float x) { x *= 2; }
void setToFive(out float x) { x = 5; }
[TreatAsDifferentiable] float flat(float x) { return x * x; }

[Differentiable]
float stopped(float x)
{
    float y = x, z = x;
    no_diff doubleInPlace(y); // keeps the derivative that it had
    no_diff setToFive(z);
    return x * detach(x) + no_diff twice(x) + flat(x) + y + z + asfloat(asuint(detach(x)));
}

// @run stoppedSlopes(x = 3)
// @expect return = [38, 4, 4]
float3 stoppedSlopes(float x)
{
    var pair = diffPair(x);
    bwd_diff(stopped)(pair, 1.0);
    let dual = fwd_diff(stopped)(diffPair(x, 1.0));
    return float3(dual.p, dual.d, pair.d);
}

struct Cells : IDifferentiablePtrType
{
    typealias Differential = Cells;
    TensorView<float> values;
    int row;
}

[BackwardDerivative(readBackward)]
float read(Cells cells) { return cells.values[cells.row, 0]; }
void readBackward(DifferentialPtrPair<Cells> cells, float upstream) { cells.d.values[cells.d.row, 1] += upstream; }

[Differentiable]
float product(Cells both[2], int n)
{
    float result = 1;
    [MaxIters(3)]
    for (int i = 0; i < n; i++)
        result *= read(both[i % 2]);
    return result;
}

// @run throughPointers<<<1, 1>>>(table = [[2, 0], [5, 0]], n = 3)
// @expect table = [[2, 20], [5, 4]]
[CUDAKernel]
void throughPointers(TensorView<float> table, int n)
{
    Cells both[2] = { { table, 0 }, { table, 1 } };
    bwd_diff(product)(DifferentialPtrPair<Cells[2]>(both, both), n, 1.0);
}
