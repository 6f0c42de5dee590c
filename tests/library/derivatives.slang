// slangc's derivatives at kinks and ties, and what a DiffTensorView does with gradients.

#define PARTIALS(name, expression) \
    [Differentiable] float name##Of(float a, float b, float c) { return expression; } \
    float3 name(float3 at) \
    { \
        var a = diffPair(at.x); \
        var b = diffPair(at.y); \
        var c = diffPair(at.z); \
        bwd_diff(name##Of)(a, b, c, 1.0); \
        return float3(a.d, b.d, c.d); \
    }

PARTIALS(ofMax, max(a, b))
PARTIALS(ofClamp, clamp(a, b, c))
PARTIALS(ofSaturate, saturate(a))
PARTIALS(ofLength, length(float3(a, b, c)))
PARTIALS(ofFmod, fmod(a, b) + frac(c))
PARTIALS(ofDeterminant, determinant(float2x2(a, b, c, a)))

// @run ofMax(at = [1, 1, 0])
// @expect return = [0.5, 0.5, 0]
// @run ofClamp(at = [1, 1, 2])
// @expect return = [1, 0, 0]
// @run ofClamp(at = [3, 1, 2])
// @expect return = [0, 0, 1]
// @run ofSaturate(at = [1, 0, 0])
// @expect return = [1, 0, 0]
// @run ofLength(at = [0, 0, 0])
// @expect return = [0, 0, 0]
// @run ofLength(at = [3, 0, 4])
// @expect return = [0.6, 0, 0.8]
// @run ofFmod(at = [-5.5, 2, -1.25])
// @expect return = [1, 2, 1]
// @run ofDeterminant(at = [2, 3, 5])
// @expect return = [4, -5, -3]

// @run adds.bwd<<<1, 1>>>(x = ([[3]], [[10]]), y = (zeros(1), [2]))
// @expect x.grad = [[22]]
// @expect y.grad = [0]
// @run adds.fwd<<<1, 1>>>(x = ([[3]], [[10]]), y = (zeros(1), zeros(1)))
// @expect y = [9]
// @expect y.grad = [60]
[CUDAKernel] [Differentiable]
void adds(DiffTensorView x, DiffTensorView y) { y[0] = x[0, 0] * x.load(uint2(0, 0)); }

// @run overwrites.bwd<<<1, 1>>>(x = ([3], [7]), y = (zeros(1), [2]))
// @expect x.grad = [10]
// @expect y.grad = [2]
[CUDAKernel] [Differentiable]
void overwrites(DiffTensorView x, DiffTensorView y) { y.storeOnce(0, 5 * x.loadOnce(0)); }
