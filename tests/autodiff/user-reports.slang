// Gradients that users of other Slang tools have reported as wrong.

// Nested [MaxIters] loops have the gradients of the same loops unrolled.
#define NESTED(name, attribute, rows, columns) \
    [Differentiable] \
    float name(float x, float y, int n) \
    { \
        float total = 0; \
        attribute for (int i = 0; i < rows; i++) \
        { \
            float row = y; \
            attribute for (int j = 0; j < columns; j++) \
                row = row * x + i + j; \
            total = total * y + row; \
        } \
        return total; \
    }
NESTED(nested, [MaxIters(3)], n, n - 1)
NESTED(nestedUnrolled, [ForceUnroll], 3, 2)

// @run nestedSlopes(x = 2, y = 3, n = 3)
// @expect return = [161, 146, 161, 146]
float4 nestedSlopes(float x, float y, int n)
{
    var a = diffPair(x);
    var b = diffPair(y);
    var c = a;
    var d = b;
    bwd_diff(nested)(a, b, n, 1.0);
    bwd_diff(nestedUnrolled)(c, d, n, 1.0);
    return float4(a.d, b.d, c.d, d.d);
}

// So has a loop with a vector result.
#define BLEND(name, attribute, count) \
    [Differentiable] \
    float3 name(float3 color, int n) \
    { \
        float3 result = float3(1); \
        attribute for (int i = 0; i < count; i++) \
            result = result.yzx * color; \
        return result; \
    }
BLEND(blend, [MaxIters(4)], n)
BLEND(blendUnrolled, [ForceUnroll], 2)

// @run blendSlopes(color = [2, 3, 5], n = 2)
// @expect return = [[503, 52, 230], [503, 52, 230]]
float2x3 blendSlopes(float3 color, int n)
{
    var a = diffPair(color);
    var b = a;
    bwd_diff(blend)(a, n, float3(1, 10, 100));
    bwd_diff(blendUnrolled)(b, n, float3(1, 10, 100));
    return float2x3(a.d, b.d);
}

// A generic struct that is its own Differential has a derivative when it is called through an interface.
interface IModel : IDifferentiable
{
    [Differentiable] float evaluate(float x);
}

struct Polynomial<let N : int> : IModel
{
    typealias Differential = This;
    float coefficients[N];

    [Differentiable]
    float evaluate(float x)
    {
        float y = 0;
        [ForceUnroll]
        for (int i = 0; i < N; i++)
            y = y * x + coefficients[i];
        return y;
    }
}

[Differentiable]
float evaluateGeneric<M : IModel>(M model, float x) { return model.evaluate(x); }

[Differentiable]
float evaluateDynamic(Polynomial<2> line, float x)
{
    IModel model = line;
    return model.evaluate(x);
}

// @run modelSlopes(x = 3)
// @expect return = [[3, 1, 5], [3, 1, 5]]
float2x3 modelSlopes(float x)
{
    Polynomial<2> line = { { 5, 7 } };
    var a = diffPair(line);
    var b = a;
    var ax = diffPair(x);
    var bx = ax;
    bwd_diff(evaluateGeneric<Polynomial<2>>)(a, ax, 1.0);
    bwd_diff(evaluateDynamic)(b, bx, 1.0);
    return float2x3(a.d.coefficients[0], a.d.coefficients[1], ax.d, b.d.coefficients[0], b.d.coefficients[1], bx.d);
}
