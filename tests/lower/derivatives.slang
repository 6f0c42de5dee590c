// What lowering hands to automatic differentiation: launches, custom rules and interface values.

// @run cube.fwd(x = (2, 1))
// @expect return = 8
// @expect return.grad = 12
[Differentiable]
float cube(float x) { return x * x * x; }

float plain(float x) { return 2 * x; }

[Differentiable]
void addSquare(inout float total, float x) { total += x * x; }

[Differentiable]
float partlyDetached(float x)
{
    float total = x;
    addSquare(total, detach(x));
    return total + no_diff cube(x) + no_diff plain(x);
}

// `no_diff` permits the call to `plain`, and does not stop the derivative of `cube`.
// @run whatStopsDerivatives(x = 3)
// @expect return = [45, 28]
float2 whatStopsDerivatives(float x)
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

interface IGate
{
    [Differentiable] float apply(float x);
}

struct Gate : IGate, IDifferentiable
{
    float gain;
    [Differentiable] float apply(float x) { return gain * x * x; }
}

// The requirement's derivative takes `this` as it is, and Gate's own takes a pair.
float slopeOf<G : IGate>(G gate, float at)
{
    return fwd_diff(gate.apply)(diffPair(at, 1.0)).d;
}

// @run ofRequirement(gain = 2)
// @expect return = 12
float ofRequirement(float gain) { return slopeOf(Gate(gain), 3); }

[Differentiable]
float call<each P : IDifferentiable>(IDifferentiableFunc<float, P> f, expand each P arguments)
{
    return f(expand each arguments);
}

struct Squarer : IDifferentiableFunc<float, float>
{
    [Differentiable] float operator()(float a) { return a * a; }
}

// @run throughPack(a = 2)
// @expect return = 40
float throughPack(float a) { return fwd_diff(call<float>)(Squarer(), diffPair(a, 10.0)).d; }

// A rule that could not run does no harm until a derivative reaches it.
Texture2D<float> slopes;
DifferentialPair<float> lookUp(DifferentialPair<float> x) { return diffPair(x.p, slopes[uint2(0)]); }

[ForwardDerivative(lookUp)]
float same(float x) { return x; }

// @run unreachedRule(x = 2)
// @expect return = 14
float unreachedRule(float x) { return same(x) + fwd_diff(cube)(diffPair(x, 1.0)).d; }
