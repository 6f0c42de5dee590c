// Custom derivatives, substitutes and higher orders. The rules here are wrong on purpose, to show which one ran.

[Differentiable]
[ForwardDerivative(scaleForward)]
void scale(inout float x, float by) { x *= by; }
void scaleForward(inout DifferentialPair<float> x, DifferentialPair<float> by)
{
    x = diffPair(x.p * by.p, 10 * x.d + x.p * by.d);
}

[Differentiable]
float scaledTwice(float x, int n)
{
    float y = x;
    [MaxIters(2)]
    for (int i = 0; i < n; i++)
        scale(y, x);
    return y;
}

// With no backward rule, the body gives the backward derivative.
// @run forwardRuleAlone(x = 2, n = 2)
// @expect return = [124, 12]
float2 forwardRuleAlone(float x, int n)
{
    var pair = diffPair(x);
    bwd_diff(scaledTwice)(pair, n, 1.0);
    return float2(fwd_diff(scaledTwice)(diffPair(x, 1.0), n).d, pair.d);
}

[BackwardDerivative(splitBackward)]
void split(inout float x, out float rest, inout int calls)
{
    rest = x / 4;
    x -= rest;
    calls++;
}
void splitBackward(inout DifferentialPair<float> x, float rest, int calls)
{
    x = diffPair(x.p, x.p * x.d + 100 * rest + calls);
}

[Differentiable]
float afterSplit(float x)
{
    float rest;
    int calls = 7;
    split(x, rest, calls);
    return 2 * x + 3 * rest;
}

// The rule sees its arguments as they were before the call.
// @run splitSlope(x = 8)
// @expect return = 323
float splitSlope(float x)
{
    var pair = diffPair(x);
    bwd_diff(afterSplit)(pair, 1.0);
    return pair.d;
}

[PrimalSubstitute(cubed)]
float opaque(float x) { return -1; }
[Differentiable]
float cubed(float x) { return x * x * x; }
[Differentiable]
float throughOpaque(float x) { return opaque(x) * x; }

// @run substituted(x = 2)
// @expect return = [-2, 16, 32]
float3 substituted(float x)
{
    let dual = fwd_diff(throughOpaque)(diffPair(x, 1.0));
    return float3(throughOpaque(x), dual.p, dual.d);
}

[Differentiable]
float power(float x, int n)
{
    float y = 1;
    [MaxIters(5)]
    for (int i = 0; i < n; i++)
        y *= x;
    return y;
}
[Differentiable]
float first(float x, int n) { return fwd_diff(power)(diffPair(x, 1.0), n).d; }
[Differentiable]
float second(float x, int n) { return fwd_diff(first)(diffPair(x, 1.0), n).d; }

// @run orders(x = 2, n = 5)
// @expect return = [80, 160, 240, 160]
float4 orders(float x, int n)
{
    var pair = diffPair(x);
    bwd_diff(second)(pair, n, 1.0);
    let nested = fwd_diff(fwd_diff(power))(diffPair(diffPair(x, 1.0), diffPair(1.0, 0.0)), n);
    return float4(first(x, n), second(x, n), pair.d, nested.d.d);
}

[ForwardDerivative(squareForward)]
[Differentiable]
float square(float x) { return x * x; }
[Differentiable]
DifferentialPair<float> squareForward(DifferentialPair<float> x) { return diffPair(x.p * x.p, 3 * x.p * x.d); }
[Differentiable]
float throughSquare(float x) { return square(x) * x; }
[Differentiable]
float firstOfRule(float x) { return fwd_diff(throughSquare)(diffPair(x, 1.0)).d; }

// A second derivative goes through the first one's rule.
// @run secondOfRule(x = 2)
// @expect return = [16, 16, 16]
float3 secondOfRule(float x)
{
    var pair = diffPair(x);
    bwd_diff(firstOfRule)(pair, 1.0);
    let dual = fwd_diff(firstOfRule)(diffPair(x, 1.0));
    return float3(dual.p, dual.d, pair.d);
}

// A method's derivatives may take an argument as another type.
struct Gain
{
    float factor;

    [NoDiffThis] [ForwardDerivative(forward)] [BackwardDerivative(backward)]
    float apply(float x, int times) { return x * factor * times; }
    DifferentialPair<float> forward(DifferentialPair<float> x, uint times) { return diffPair(x.p, 10 * factor * times); }
    void backward(inout DifferentialPair<float> x, uint times, float result) { x = diffPair(x.p, 100 * factor * times); }
};

// @run gained.fwd(x = (1, 1))
// @expect return.grad = 60
// @run gained.bwd(x = 1, return.grad = 1)
// @expect x.grad = 600
[Differentiable]
float gained(float x) { return Gain(2).apply(x, 3); }
