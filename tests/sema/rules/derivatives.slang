// The types of derivatives.

struct Body : IDifferentiable
{
    float3 position;
    no_diff float mass;
    int id;
};

float plain(float x) { return x; }

[Differentiable]
float energy(Body body, no_diff float scale, out float height)
{
    height = body.position.y;
    return scale * no_diff plain(height);
}

void slope(inout DifferentialPair<float> x, float upstream) {}
[BackwardDerivative(slope)] float right(float x) { return x; }
[BackwardDerivative(slope)] float wrong(float x, float y) { return x; } // error: derivative-mismatch

void uses(Body body)
{
    var pair = diffPair(body);
    DifferentialPair<float> height;
    DifferentialPair<float> forward = fwd_diff(energy)(pair, 2, height);
    bwd_diff(energy)(pair, 2, 1.0, 1.0);
    float3 force = pair.d.position;
    float inert = pair.d.mass; // error: no-member
    bwd_diff(energy)(diffPair(body), 2, 1.0, 1.0); // error: not-assignable
    fwd_diff(plain)(height); // error: not-differentiable
}
