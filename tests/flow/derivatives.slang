// Derivatives that are lost, and loops that cannot be reversed.

struct Plain { float a; };
struct Mixed : IDifferentiable { float a; no_diff float fixed; };
RWStructuredBuffer<float> buffer;
groupshared float tile;

float opaque(float x) { return x; }
float ofIndex(int i) { return i; }
[ForwardDifferentiable] float forwardOnly(float x) { return x; }
[Differentiable] void copy(float x, out float y) { y = x; }

[Differentiable] float returned(float x) { return 2 * opaque(x); } // error: non-differentiable-call
[Differentiable] float stepped(float x) { return floor(x); } // error: non-differentiable-call
[Differentiable] float reversed(float x) { return forwardOnly(x); } // error: non-differentiable-call
[Differentiable] void stored(DiffTensorView t) { t[0] = opaque(t[1]); } // error: non-differentiable-call
[Differentiable] float onOnePath(float x) { float y = 0; if (x > 0) y = opaque(x); return y; } // error: non-differentiable-call
[Differentiable] void silentlyDropped(float x, out float y) { y = opaque(x); } // warning: non-differentiable-call
[Differentiable] void nested(float x) { var p = diffPair(x); bwd_diff(copy)(p, 1.0); } // error: non-differentiable-call
[ForwardDifferentiable] float forward(float x) { return forwardOnly(x); }
[Differentiable] float excused(float x) { return no_diff opaque(opaque(x)); }
static const float gain = 2;
[Differentiable] float ofConstant() { return opaque(gain); } // error: non-differentiable-call
float ofPack<each T>(expand each T values) { return 1; }
[Differentiable] float ofNothing() { return ofPack(); }
[Differentiable] float ofLiteral(float x) { return x * opaque(1.0); }
[Differentiable] float ofInteger(float x, int i) { return x * ofIndex(i); }
[Differentiable] float onlyTested(float x) { return opaque(x) > 0 ? x : 0.0; }
[Differentiable] float onlyIndex(float x) { return buffer[int(floor(x))]; }
[Differentiable] float overwritten(float x) { float y = opaque(x); y = x; return y; }

[Differentiable] void toShared(float x) { tile = x; } // error: lost-derivative
[Differentiable] void toBuffer(float x) { buffer[0] = sqrt(x); } // error: lost-derivative
[Differentiable] void toPointer(float x, float* p) { *p = x; } // error: lost-derivative
[Differentiable] void toPlain(float x) { Plain p; p.a = x; } // error: lost-derivative
[Differentiable] void toFixedField(float x, inout Mixed m) { m.fixed = x; } // error: lost-derivative
[Differentiable] void toFixedOutput(float x, no_diff out float y) { y = x; } // error: lost-derivative
[Differentiable] void passedOut(float x) { copy(x, buffer[0]); } // error: lost-derivative
[Differentiable] void nextRound(float x)
{
    float y = 0;
    for (int i = 0; i < 2; i++)
    {
        buffer[i] = y; // error: lost-derivative
        y = x;
    }
}
[Differentiable] void detached(float x) { tile = detach(x); }
[Differentiable] void constant(no_diff float x) { buffer[0] = sqrt(x); }
[Differentiable] void toTensor(float x, TensorView<float> t) { t[0] = x; }
[Differentiable] void toField(float x, inout Mixed m) { m.a = x; }

[Differentiable] void openEnded(float x, int n) { for (int i = 0; i < n; i++) {} } // error: unbounded-loop
[Differentiable] void whileLoop(float x, int n) { while (n > 0) n--; } // error: unbounded-loop
[Differentiable] void otherVariable(float x, int j) { for (int i = 0; j < 5; i++) {} } // error: unbounded-loop
[Differentiable] void changedInside(float x, int n) { for (int i = 0; i < 5; i++) i += n; } // error: unbounded-loop
[Differentiable] void endless(float x) { for (int i = 0; i < 3;) {} } // warning: unbounded-loop
[Differentiable] void mixedSigns(float x) { for (int i = 0; i < 3u; i++) {} } // error: unbounded-loop
[Differentiable] void counted(float x) { for (int i = 0; i < 4; i += 2) {} for (uint i = 4; 0 < i; i--) {} }
[Differentiable] void bounded(float x, int n) { [MaxIters(8)] while (n > 0) n--; }
[Differentiable] void runsOnce(float x, int n) { do { n++; } while (false); while (n > 0) break; }

struct Outer<T>
{
    [Differentiable] void loops<let N : int>() { for (int i = 0; i < N; i++) {} }
    [Differentiable] float calls<let N : int>(float x) { return opaque(x); } // warning: non-differentiable-call
};

[Differentiable] float remembers(float x)
{
    static float first = x; // error: lost-derivative
    return x;
}

[Differentiable] void copies(out float kept, no_diff out float dropped)
{
    kept = 1;
    dropped = kept; // error: lost-derivative
}

[Differentiable] [TreatAsDifferentiable] float undecided(float x) { return x; }
[Differentiable] float asksUndecided(float x) { return undecided(x); } // error: non-differentiable-call

void fill(out float x) { x = 1; }
[Differentiable] void loaded() { float value; fill(value); tile = value; } // error: lost-derivative

[Differentiable] float octaves(float x) { for (int i = 0; i < 3; i++) x += ldexp(float(i), 1.0); return x; } // error: non-differentiable-call

static const bool isExact = true;
float rough(float x) { return x; }
[Differentiable] float switchedOff(float x) { if (isExact) return x; return rough(x); } // error: non-differentiable-call
[Differentiable] float writtenOff(float x) { if (1 == 1) return x; return rough(x); }
