// Reverse mode through each kind of control flow. Each launch gives the value, then the slope in both modes.

#define SLOPES(name) \
    float3 name##Slopes(float x, int n) \
    { \
        var pair = diffPair(x); \
        bwd_diff(name)(pair, n, 1.0); \
        let dual = fwd_diff(name)(diffPair(x, 1.0), n); \
        return float3(dual.p, dual.d, pair.d); \
    }

// @run earlyReturnSlopes(x = 2, n = 0)
// @expect return = [4, 4, 4]
// @run earlyReturnSlopes(x = 2, n = 1)
// @expect return = [8, 12, 12]
[Differentiable]
float earlyReturn(float x, int n)
{
    float y = x * x;
    if (n == 0)
        return y;
    return y * x;
}
SLOPES(earlyReturn)

// @run skipOddSlopes(x = 2, n = 5)
// @expect return = [8, 12, 12]
// @run skipOddSlopes(x = 2, n = 0)
// @expect return = [1, 0, 0]
[Differentiable]
float skipOdd(float x, int n)
{
    float y = 1;
    [MaxIters(5)]
    for (int i = 0; i < n; i++)
    {
        if (i % 2 == 1)
            continue;
        y *= x;
    }
    return y;
}
SLOPES(skipOdd)

// The condition reads what is being differentiated, and the loop runs exactly as often as its bound allows.
// @run growUntilSlopes(x = 3, n = 50)
// @expect return = [81, 108, 108]
[Differentiable]
float growUntil(float x, int n)
{
    float y = x;
    [MaxIters(3)]
    while (y < n)
        y *= x;
    return y;
}
SLOPES(growUntil)

// @run leaveBothSlopes(x = 2, n = 4)
// @expect return = [32, 80, 80]
[Differentiable]
float leaveBoth(float x, int n)
{
    float y = 1;
    outer: [MaxIters(3)] for (int i = 0; i < n; i++)
    {
        [MaxIters(3)]
        for (int j = 0; j < n - 1; j++)
        {
            y *= x;
            if (3 * i + j == n)
                break outer;
        }
    }
    return y;
}
SLOPES(leaveBoth)

// @run fallThroughSlopes(x = 2, n = 0)
// @expect return = [12, 12, 12]
// @run fallThroughSlopes(x = 2, n = 1)
// @expect return = [6, 3, 3]
// @run fallThroughSlopes(x = 2, n = 7)
// @expect return = [-2, -1, -1]
[Differentiable]
float fallThrough(float x, int n)
{
    switch (n)
    {
    case 0:
        x *= x;
    case 1:
        x *= 3;
        break;
    default:
        return -x;
    }
    return x;
}
SLOPES(fallThrough)

// A loop that counts to a constant needs no [MaxIters], though it is too long to unroll.
// @run countedSlopes(x = 1, n = 0)
// @expect return = [1, 100, 100]
[Differentiable]
float counted(float x, int n)
{
    float y = 1;
    for (int i = 0; i < 100; i++)
        y *= x;
    return y;
}
SLOPES(counted)

// An array too long to split, overwritten at indices that the data chooses.
// @run overwriteSlopes(x = 2, n = 70)
// @expect return = [8, 12, 12]
[Differentiable]
float overwrite(float x, int n)
{
    float cells[100] = {};
    cells[n] = x;
    cells[n + 1] = cells[n] * x;
    cells[n] = 5;
    float copy[100] = cells;
    return copy[n + 1] * x + copy[n] - 5;
}
SLOPES(overwrite)
