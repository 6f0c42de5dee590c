// A type's own dzero and dadd start and sum its derivatives.

// Its derivative stands for no field, and sums to the largest term.
struct Handle : IDifferentiable
{
    typealias Differential = float;
    int index;
    [Differentiable] static float dzero() { return -1000; }
    [Differentiable] static float dadd(float a, float b) { return max(a, b); }
}

[ForwardDerivative(readForward)]
[BackwardDerivative(readBackward)]
float read(Handle h) { return h.index; }
DifferentialPair<float> readForward(DifferentialPair<Handle> h) { return diffPair(float(h.p.index), h.d); }
void readBackward(inout DifferentialPair<Handle> h, float upstream) { h = diffPair(h.p, upstream); }

struct Shelf : IDifferentiable
{
    float weight;
    Handle handles[20];
}

[Differentiable]
float weigh(Shelf shelf, int n)
{
    var chosen = shelf.handles[0];
    if (n > 2)
        chosen = shelf.handles[1];
    float sum = -2 * read(chosen) - 5 * read(chosen);
    [MaxIters(4)]
    for (int i = 0; i < n; i++)
        sum += (i + 1) * shelf.weight * read(shelf.handles[2 + i / 2]);
    return sum;
}

// @run largest(n = 3)
// @expect return = [24, -1000, -2, 20, 30, -1000]
// @run largest(n = 1)
// @expect return = [4, -2, -1000, 10, -1000, -1000]
Array<float, 6> largest(int n)
{
    Shelf shelf;
    shelf.weight = 10;
    for (int i = 0; i < 20; i++)
        shelf.handles[i].index = 4;
    var pair = diffPair(shelf);
    bwd_diff(weigh)(pair, n, 1.0);
    let d = pair.d;
    return { d.weight, d.handles[0], d.handles[1], d.handles[2], d.handles[3], d.handles[19] };
}

[Differentiable]
float pick(Handle given, bool isGiven)
{
    Handle h = { 1 };
    if (isGiven)
        h = given;
    return 2 * read(h);
}

// @run tangents()
// @expect return = [14, -2000]
float2 tangents()
{
    let h = diffPair(Handle(3), 7.0);
    return float2(fwd_diff(pick)(h, true).d, fwd_diff(pick)(h, false).d);
}

// Beside the derivatives of its fields, it counts the samples that were taken.
struct Tally : IDifferentiable
{
    typealias Differential = Tally;
    float2 byPosition;
    int samples;
    [Differentiable] static Tally dzero() { return { float2(0), 0 }; }
    [Differentiable] static Tally dadd(Tally a, Tally b) { return { a.byPosition + b.byPosition, a.samples + b.samples }; }
}

struct Probe : IDifferentiable
{
    typealias Differential = Tally;
    [DerivativeMember(Differential.byPosition)] float2 position;
}

[BackwardDerivative(sampleBackward)]
float sample(Probe p) { return p.position.x; }
void sampleBackward(inout DifferentialPair<Probe> p, float upstream) { p = diffPair(p.p, Tally(float2(upstream, 0), 1)); }

[Differentiable]
float survey(Probe p, int axis, int n)
{
    float sum = 0;
    [MaxIters(8)]
    for (int i = 0; i < n; i++)
    {
        sum += sample(p) + p.position[axis];
        p.position.y *= 2;
    }
    return sum;
}

// @run counted(axis = 1, n = 3)
// @expect return = [3, 7, 3]
float3 counted(int axis, int n)
{
    var pair = diffPair(Probe(float2(1, 1)));
    bwd_diff(survey)(pair, axis, n, 1.0);
    return float3(pair.d.byPosition, pair.d.samples);
}

// Its gradient is clipped as it is summed.
struct Clipped<let LIMIT : int> : IDifferentiable
{
    typealias Differential = This;
    float x;
    float y;
    [Differentiable] static This dzero() { return { 0, 0 }; }
    [Differentiable] static This dadd(This a, This b) { return { min(a.x + b.x, LIMIT), a.y + b.y }; }
}

[Differentiable] float product(Clipped<5> c) { return c.x * c.y; }
[Differentiable] float area(Clipped<5> c) { return product(c) + c.x * c.x; }

// @run clipped(x = 1, y = 2)
// @expect return = [4, 1]
// @run clipped(x = 3, y = 4)
// @expect return = [5, 3]
float2 clipped(float x, float y)
{
    var pair = diffPair(Clipped<5>(x, y));
    bwd_diff(area)(pair, 1.0);
    return float2(pair.d.x, pair.d.y);
}

[Differentiable] float along(float t) { return area({ t * t, t }); }
[Differentiable] float slope(float t) { return fwd_diff(along)(diffPair(t, 1.0)).d; }

// t^3 + t^4, twice over
// @run slope.fwd(t = (2, 1))
// @expect return.grad = 60

// Inside an interface value and an Optional, and to the second order.
interface IShape : IDifferentiable
{
    [Differentiable] float size();
}

struct Square : IShape
{
    typealias Differential = Square;
    float side;
    int uses;
    [Differentiable] static Square dzero() { return { 0, 0 }; }
    [Differentiable] static Square dadd(Square a, Square b) { return { a.side + b.side, a.uses + b.uses }; }
    [Differentiable] float size() { return side * side; }
}

struct Line : IShape
{
    float span;
    [Differentiable] float size() { return span; }
}

[Differentiable]
IShape make(float x, bool isSquare)
{
    if (isSquare)
        return Square(x * x, 1);
    return Line(x);
}

// @run total.bwd(x = (2, 0), isSquare = true, return.grad = 1)
// @expect x.grad = 68
// @run total.fwd(x = (2, 1), isSquare = false)
// @expect return.grad = 6
[Differentiable]
float total(float x, bool isSquare)
{
    let shape = make(x, isSquare);
    Optional<Square> spare = Square(x, 2);
    return shape.size() + shape.size() + spare.value.size();
}

// @run growth.bwd(x = (2, 0), return.grad = 1)
// @expect x.grad = 98
[Differentiable] float growth(float x) { return fwd_diff(total)(diffPair(x, 1.0), true).d; }
