// What a custom derivative or Differential must match.

[BackwardDerivative(scaledBackward)] float scaled(float x, int times) { return x * times; }
void scaledBackward(inout DifferentialPair<float> x, uint times, double gradient) {}

[BackwardDerivative(lostBackward)] float lost(float x) { return x; } // error: derivative-mismatch
void lostBackward(out DifferentialPair<float> x, float gradient) { x = diffPair(0.0); }

[BackwardDerivative(longBackward)] float longer(float x) { return x; } // error: derivative-mismatch
void longBackward(inout DifferentialPair<float> x, float gradient, int extra = 0) {}

[BackwardDerivativeOf(scaled)] void again(inout DifferentialPair<float> x, int times, float gradient) {} // error: derivative-mismatch

void forward() { fwd_diff(scaled)(diffPair(1.0), 2); } // error: not-differentiable

[Differentiable] void borrowed(__constref float x) {} // error: invalid-declaration
[Differentiable] float negated(float x) { return no_diff -x; } // error: invalid-operands

struct Scalar : IDifferentiable { typealias Differential = float; float x; }; // error: derivative-mismatch
struct Own<T : IFloat> : IDifferentiable { typealias Differential = Own<T>; T x; }; // error: derivative-mismatch

[Differentiable] int truncated(float x) { return x; } // error: type-mismatch
[Differentiable] int cast(float x) { return int(x); }

struct Counter
{
    int calls;
    [BackwardDerivative(counting)] float counted(float x) { return x; } // error: derivative-mismatch
    [mutating] void counting(inout DifferentialPair<float> x, float result) { calls++; }
}
