// What lowering hands to automatic differentiation: launches, custom rules and interface values.

// @run cube.fwd(x = (2, 1))
// @expect return = 8
// @expect return.grad = 12
[Differentiable]
float cube(float x) { return x * x * x; }

[Differentiable]
void addSquare(inout float total, float x) { total += x * x; }

[Differentiable]
float partlyDetached(float x)
{
    float total = x;
    no_diff addSquare(total, x);
    return total + no_diff cube(x) + x;
}

// @run stopsAtNoDiff(x = 3)
// @expect return = [42, 1]
float2 stopsAtNoDiff(float x)
{
    let result = fwd_diff(partlyDetached)(diffPair(x, 1.0));
    return float2(result.p, result.d);
}

interface ICurve : IDifferentiable
{
    [Differentiable] float at(float t);
}

struct Line : ICurve
{
    float slope;
    [Differentiable] float at(float t) { return slope * t; }
}

struct Parabola : ICurve
{
    float scale;
    int unused;
    [Differentiable] float at(float t) { return scale * scale * t * t; }
}

[Differentiable]
float evaluate(int kind, float k, float t)
{
    ICurve curve = Line(k);
    if (kind == 1)
        curve = Parabola(k, 0);
    return curve.at(t);
}

// @run throughInterface(kind = 0)
// @expect return = [3, 2]
// @run throughInterface(kind = 1)
// @expect return = [36, 24]
float2 throughInterface(int kind)
{
    var k = diffPair(2.0);
    var t = diffPair(3.0);
    bwd_diff(evaluate)(kind, k, t, 1.0);
    return float2(k.d, t.d);
}

// A rule that could not run does no harm until a derivative reaches it.
Texture2D<float> slopes;
DifferentialPair<float> lookUp(DifferentialPair<float> x) { return diffPair(x.p, slopes[uint2(0)]); }

[ForwardDerivative(lookUp)]
float same(float x) { return x; }

// @run unreachedRule(x = 2)
// @expect return = 14
float unreachedRule(float x) { return same(x) + fwd_diff(cube)(diffPair(x, 1.0)).d; }
