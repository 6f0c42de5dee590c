// The derivative of each operation. A launch gives the slopes by x and y going backward, then going forward.

#define RULE(name, expression) \
    [Differentiable] float name##Of(float x, float y) { return expression; } \
    float4 name##Rule(float x, float y) \
    { \
        var px = diffPair(x); \
        var py = diffPair(y); \
        bwd_diff(name##Of)(px, py, 1.0); \
        return float4(px.d, py.d, fwd_diff(name##Of)(diffPair(x, 1.0), diffPair(y)).d, \
                      fwd_diff(name##Of)(diffPair(x), diffPair(y, 1.0)).d); \
    }

// @run sqrtRsqrtRule(x = 0.7, y = 0.7)
// @expect return = [0.5976143, -0.8537347, 0.5976143, -0.8537347]
RULE(sqrtRsqrt, sqrt(x) + rsqrt(y))

// @run expExp2Rule(x = 0.7, y = 0.7)
// @expect return = [2.013753, 1.126021, 2.013753, 1.126021]
RULE(expExp2, exp(x) + exp2(y))

// @run logLog2Rule(x = 0.7, y = 0.7)
// @expect return = [1.428571, 2.060993, 1.428571, 2.060993]
RULE(logLog2, log(x) + log2(y))

// @run log10SinRule(x = 0.7, y = 0.7)
// @expect return = [0.6204207, 0.7648422, 0.6204207, 0.7648422]
RULE(log10Sin, log10(x) + sin(y))

// @run cosTanRule(x = 0.7, y = 0.7)
// @expect return = [-0.6442177, 1.70945, -0.6442177, 1.70945]
RULE(cosTan, cos(x) + tan(y))

// @run asinAcosRule(x = 0.7, y = 0.7)
// @expect return = [1.40028, -1.40028, 1.40028, -1.40028]
RULE(asinAcos, asin(x) + acos(y))

// @run atanSinhRule(x = 0.7, y = 0.7)
// @expect return = [0.6711409, 1.255169, 0.6711409, 1.255169]
RULE(atanSinh, atan(x) + sinh(y))

// @run coshTanhRule(x = 0.7, y = 0.7)
// @expect return = [0.7585837, 0.6347396, 0.7585837, 0.6347396]
RULE(coshTanh, cosh(x) + tanh(y))

// @run asinhAcoshRule(x = 0.7, y = 1.7)
// @expect return = [0.8192319, 0.727393, 0.8192319, 0.727393]
RULE(asinhAcosh, asinh(x) + acosh(y))

// @run atanhRcpRule(x = 0.7, y = 2)
// @expect return = [1.960784, 0.25, 1.960784, 0.25]
RULE(atanhRcp, atanh(x) - rcp(y))

// @run divideRule(x = 3, y = 2)
// @expect return = [-0.5, 0.75, -0.5, 0.75]
RULE(divide, -x / y)

// @run fmodRule(x = 7, y = 2)
// @expect return = [1, -3, 1, -3]
RULE(fmod, fmod(x, y))

// @run atan2Rule(x = 1, y = 2)
// @expect return = [0.4, -0.2, 0.4, -0.2]
RULE(atan2, atan2(x, y))

// @run fmaRule(x = 3, y = 2)
// @expect return = [3, 3, 3, 3]
RULE(fma, fma(x, y, x))

// @run copysignRule(x = 3, y = -2)
// @expect return = [-1, 0, -1, 0]
// @run copysignRule(x = 0, y = -2)
// @expect return = [0, 0, 0, 0]
RULE(copysign, copysign(x, y))

// @run roundingRule(x = 1.25, y = 2.25)
// @expect return = [0, 1, 0, 1]
RULE(rounding, no_diff floor(x) + frac(y))

// @run convertRule(x = 3, y = 2)
// @expect return = [2, 3, 2, 3]
RULE(convert, float(double(x) * half(y)) + int(x))

// @run powRule(x = 2, y = 3)
// @expect return = [12, 5.545177, 12, 5.545177]
// @run powRule(x = -2, y = 2)
// @expect return = [-4, 0, -4, 0]
// @run powRule(x = 0, y = 0.5)
// @expect return = [0, 0, 0, 0]
// @run powRule(x = 0, y = 2)
// @expect return = [0, 0, 0, 0]
RULE(pow, pow(x, y))

// Kinks and ties follow slangc.

// @run absRule(x = 0, y = -1)
// @expect return = [0, -1, 0, -1]
RULE(abs, abs(x) + abs(y))

// @run minRule(x = 1, y = 1)
// @expect return = [0.5, 0.5, 0.5, 0.5]
// @run minRule(x = 1, y = 2)
// @expect return = [1, 0, 1, 0]
RULE(min, min(x, y))

// @run maxRule(x = 1, y = 1)
// @expect return = [0.5, 0.5, 0.5, 0.5]
// @run maxRule(x = 1, y = 2)
// @expect return = [0, 1, 0, 1]
RULE(max, max(x, y))

// @run clampRule(x = 1, y = 1)
// @expect return = [1, 0, 1, 0]
// @run clampRule(x = 0, y = 1)
// @expect return = [0, 1, 0, 1]
// @run clampRule(x = 2, y = 1)
// @expect return = [1, 0, 1, 0]
RULE(clamp, clamp(x, y, 2.0))

// @run saturateRule(x = 0, y = 1)
// @expect return = [1, 1, 1, 1]
// @run saturateRule(x = -1, y = 2)
// @expect return = [0, 0, 0, 0]
RULE(saturate, saturate(x) + saturate(y))

// @run rootRule(x = 0, y = 0)
// @expect return = [1581.139, 0, 1581.139, 0]
RULE(root, sqrt(x))

// @run lengthRule(x = 0, y = 0)
// @expect return = [0, 0, 0, 0]
RULE(length, length(float2(x, y)))
