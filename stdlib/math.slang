// Maths on scalars, and element by element on vectors and matrices. A function is [Differentiable] where slangc's is.

#include "shapes.slangh"

#define SMOOTH(name, op) ALL_SHAPES(UNARY, FLOAT, DIFFERENTIABLE PRIMITIVE(op), name, x, ;)
#define STEPPED(name, op) ALL_SHAPES(UNARY, FLOAT, PRIMITIVE(op), name, x, ;)

/// The sine of an angle in radians.
SMOOTH(sin, "sin")
/// The cosine of an angle in radians.
SMOOTH(cos, "cos")
/// The tangent of an angle in radians.
SMOOTH(tan, "tan")
/// The angle, from -pi/2 to pi/2, whose sine is `x`.
SMOOTH(asin, "asin")
/// The angle, from 0 to pi, whose cosine is `x`.
SMOOTH(acos, "acos")
/// The angle, from -pi/2 to pi/2, whose tangent is `x`.
SMOOTH(atan, "atan")
/// The hyperbolic sine.
SMOOTH(sinh, "sinh")
/// The hyperbolic cosine.
SMOOTH(cosh, "cosh")
/// The hyperbolic tangent.
SMOOTH(tanh, "tanh")
/// The inverse of `sinh`.
SMOOTH(asinh, "asinh")
/// The inverse of `cosh`, for `x` from 1 up.
SMOOTH(acosh, "acosh")
/// The inverse of `tanh`, for `x` between -1 and 1.
SMOOTH(atanh, "atanh")
/// e to the power `x`.
SMOOTH(exp, "exp")
/// 2 to the power `x`.
SMOOTH(exp2, "exp2")
/// The natural logarithm.
SMOOTH(log, "log")
/// The logarithm to base 2.
SMOOTH(log2, "log2")
/// The logarithm to base 10.
SMOOTH(log10, "log10")
/// The square root.
SMOOTH(sqrt, "sqrt")
/// One over the square root.
SMOOTH(rsqrt, "rsqrt")
/// The magnitude.
SMOOTH(abs, "abs")
/// The magnitude.
ALL_SHAPES(UNARY, INTEGER, PRIMITIVE("abs"), abs, x, ;)
/// The magnitude. Unlike `abs`, it has no derivative.
UP_TO_VECTORS(UNARY, FLOAT, PRIMITIVE("abs"), fabs, x, ;)

/// The nearest whole number that is not above `x`.
STEPPED(floor, "floor")
/// The nearest whole number that is not below `x`.
STEPPED(ceil, "ceil")
/// `x` without its fraction.
STEPPED(trunc, "trunc")
/// The nearest whole number. Halves go away from zero.
STEPPED(round, "round")
/// The nearest whole number. Halves go to the even one.
STEPPED(rint, "rint")

/// `x - floor(x)`.
ALL_SHAPES(UNARY, FLOAT, DIFFERENTIABLE, frac, x, { return x - no_diff floor(x); })
/// `x - floor(x)`. Unlike `frac`, it has no derivative.
UP_TO_VECTORS(UNARY, FLOAT, PLAIN, fract, x, { return frac(x); })
/// `1 / x`.
ALL_SHAPES(UNARY, FLOAT, DIFFERENTIABLE, rcp, x, { return T(1) / x; })
/// An angle in radians, in degrees.
ALL_SHAPES(UNARY, FLOAT, DIFFERENTIABLE, degrees, x, { return x * T(57.29577951308232l); })
/// An angle in degrees, in radians.
ALL_SHAPES(UNARY, FLOAT, DIFFERENTIABLE, radians, x, { return x * T(0.017453292519943295l); })
/// 10 to the power `x`.
ALL_SHAPES(UNARY, FLOAT, PLAIN, exp10, x, { return exp(x * T(2.302585092994046l)); })
/// `sin(pi * x)`.
UP_TO_VECTORS(UNARY, FLOAT, PLAIN, sinpi, x, { return sin(T.getPi() * x); })
/// `cos(pi * x)`.
UP_TO_VECTORS(UNARY, FLOAT, PLAIN, cospi, x, { return cos(T.getPi() * x); })
/// `tan(pi * x)`.
UP_TO_VECTORS(UNARY, FLOAT, PLAIN, tanpi, x, { return tan(T.getPi() * x); })

/// The angle of the point (x, y), from -pi to pi.
ALL_SHAPES(BINARY, FLOAT, DIFFERENTIABLE PRIMITIVE("atan2"), atan2, y, x, ;)
/// `x` to the power `y`.
ALL_SHAPES(BINARY, FLOAT, DIFFERENTIABLE PRIMITIVE("pow"), pow, x, y, ;)
/// The magnitude of `x` to the power `y`.
UP_TO_VECTORS(BINARY, FLOAT, PLAIN, powr, x, y, { return pow(abs(x), y); })
/// The magnitude of `x` with the sign of `y`.
UP_TO_VECTORS(BINARY, FLOAT, DIFFERENTIABLE PRIMITIVE("copysign"), copysign, x, y, ;)
/// The remainder of `x / y`, with the sign of `x`.
ALL_SHAPES(BINARY, FLOAT, DIFFERENTIABLE PRIMITIVE("remainder"), fmod, x, y, ;)
/// `x / y`.
UP_TO_VECTORS(BINARY, FLOAT, PRIMITIVE("divide"), divide, x, y, ;)
/// `x - y`, or 0 if that is negative.
UP_TO_VECTORS(BINARY, FLOAT, PLAIN, fdim, x, y, { return max(x - y, T(0)); })
/// `x` times 2 to the power `exponent`.
ALL_SHAPES(BINARY, FLOAT, PLAIN, ldexp, x, exponent, { return x * exp2(exponent); })

// In two steps, since the result may be finite where 2 to the power `exponent` is not.
/// `x` times 2 to the power `exponent`.
T ldexp<T : FLOAT, E : INTEGER>(T x, E exponent)
{
    let first = int(exponent) / 2;
    return x * exp2(T(first)) * exp2(T(int(exponent) - first));
}

/// Each element of `x` times 2 to the power of that element of `exponent`.
vector<T, N> ldexp<T : FLOAT, E : INTEGER, let N : int>(vector<T, N> x, vector<E, N> exponent)
    EACH_ELEMENT(VECTOR_OF(T), ldexp(x[i], exponent[i]))

#define EXTREME(name, op, comparison) \
    ALL_SHAPES(BINARY, FLOAT, DIFFERENTIABLE PRIMITIVE(op), name, x, y, ;) \
    ALL_SHAPES(BINARY, INTEGER, PRIMITIVE(op), name, x, y, ;) \
    [__overload_rank(-1)] T name<T : IComparable>(T x, T y) { return x comparison y ? x : y; }

/// The smaller of the two. A NaN loses to a number.
EXTREME(min, "min", <)
/// The larger of the two. A NaN loses to a number.
EXTREME(max, "max", >)
/// The smaller of the two. Unlike `min`, it has no derivative.
UP_TO_VECTORS(BINARY, FLOAT, PRIMITIVE("min"), fmin, x, y, ;)
/// The larger of the two. Unlike `max`, it has no derivative.
UP_TO_VECTORS(BINARY, FLOAT, PRIMITIVE("max"), fmax, x, y, ;)

#define OF_THREE(name, ...) UP_TO_VECTORS(TERNARY, FLOAT, PLAIN, name, x, y, z, { return __VA_ARGS__; })

/// The smallest of the three.
OF_THREE(min3, min(x, min(y, z)))
/// The smallest of the three.
OF_THREE(fmin3, min3(x, y, z))
/// The largest of the three.
OF_THREE(max3, max(x, max(y, z)))
/// The largest of the three.
OF_THREE(fmax3, max3(x, y, z))
/// The middle one of the three.
OF_THREE(median3, max(min(x, y), min(max(x, y), z)))
/// The middle one of the three.
OF_THREE(fmedian3, median3(x, y, z))

// What `clamp` is differentiated as: on a bound, the whole derivative goes to `x`, where min and max would share it.
ALL_SHAPES(TERNARY, FLOAT, DIFFERENTIABLE, __clampFavouringValue, x, minBound, maxBound, {
    let raised = select(x >= minBound, x, minBound);
    return select(raised <= maxBound, raised, maxBound);
})

#define CLAMP(constraint, attributes) \
    ALL_SHAPES(TERNARY, constraint, attributes, clamp, x, minBound, maxBound, { return min(max(x, minBound), maxBound); })

/// `x`, moved to the nearer bound if it lies outside them.
CLAMP(FLOAT, DIFFERENTIABLE [PrimalSubstitute(__clampFavouringValue)])
/// `x`, moved to the nearer bound if it lies outside them.
CLAMP(INTEGER, PLAIN)

#define SATURATE(GENERICS, OF, unused) \
    [Differentiable] OF(T) saturate<GENERICS(FLOAT)>(OF(T) x) { return clamp(x, OF(T)(T(0)), OF(T)(T(1))); }

/// `x`, clamped to the range from 0 to 1.
ALL_SHAPES(SATURATE, )

/// `x + (y - x) * s`.
ALL_SHAPES(TERNARY, FLOAT, DIFFERENTIABLE, lerp, x, y, s, { return x + (y - x) * s; })
/// `a * b + c`, rounded once.
ALL_SHAPES(TERNARY, FLOAT, DIFFERENTIABLE PRIMITIVE("fma"), fma, a, b, c, ;)
/// `mvalue * avalue + bvalue`.
ALL_SHAPES(TERNARY, FLOAT, DIFFERENTIABLE PRIMITIVE("fma"), mad, mvalue, avalue, bvalue, ;)
/// `mvalue * avalue + bvalue`.
ALL_SHAPES(TERNARY, INTEGER, PLAIN, mad, mvalue, avalue, bvalue, { return mvalue * avalue + bvalue; })

/// A cubic that rises from 0 at `min` to 1 at `max`, and is flat outside them.
ALL_SHAPES(TERNARY, FLOAT, PLAIN, smoothstep, min, max, x, {
    let t = saturate((x - min) / (max - min));
    return t * t * (T(3) - (t + t));
})

#define STEP(GENERICS, OF, unused) \
    OF(T) step<GENERICS(FLOAT)>(OF(T) y, OF(T) x) { return select(x < y, OF(T)(T(0)), OF(T)(T(1))); }

/// 0 where `x` is below the edge `y`, and 1 elsewhere.
ALL_SHAPES(STEP, )

#define SIGN(GENERICS, OF, unused) \
    OF(int) sign<GENERICS(__BuiltinSignedArithmeticType)>(OF(T) x) { return OF(int)(x > T(0)) - OF(int)(x < T(0)); }

/// -1, 0 or 1, as `x` is negative, zero or positive.
ALL_SHAPES(SIGN, )

#define CLASSIFY(GENERICS, OF, name, ...) OF(bool) name<GENERICS(FLOAT)>(OF(T) x) { return __VA_ARGS__; }

/// Whether `x` is not a number.
ALL_SHAPES(CLASSIFY, isnan, x != x)
/// Whether `x` is infinite, of either sign.
ALL_SHAPES(CLASSIFY, isinf, abs(x) == T.__highest())
/// Whether `x` is neither infinite nor a NaN.
ALL_SHAPES(CLASSIFY, isfinite, abs(x) < T.__highest())

#define SINCOS(GENERICS, OF, unused) \
    [Differentiable] void sincos<GENERICS(FLOAT)>(OF(T) x, out OF(T) s, out OF(T) c) \
    { \
        s = sin(x); \
        c = cos(x); \
    }

/// The sine and the cosine of an angle in radians.
ALL_SHAPES(SINCOS, )

#define MODF(GENERICS, OF, unused) \
    OF(T) modf<GENERICS(FLOAT)>(OF(T) x, out OF(T) ip) \
    { \
        ip = trunc(x); \
        return select(isinf(x), OF(T)(T(0)), x - ip); \
    }

/// The fraction of `x`, with its sign. `ip` gets the whole part.
ALL_SHAPES(MODF, )

/// A fraction of magnitude from 0.5 up to 1, which gives `x` when multiplied by 2 to the power `exp`.
T frexp<T : FLOAT>(T x, out int exp)
{
    exp = 0;
    if (x == T(0) || !isfinite(x))
        return x;
    // Every narrower type's subnormals are normal as doubles; a double's own are scaled up first.
    let isTiny = abs(double(x)) < 1e-300l;
    let bits = bit_cast<uint64_t>(isTiny ? double(x) * 18446744073709551616.0l : double(x));
    exp = int((bits >> 52) & 0x7ff) - (isTiny ? 1086 : 1022);
    return T(bit_cast<double>((bits & 0x800fffffffffffffull) | 0x3fe0000000000000ull));
}

/// `frexp` of each element.
vector<T, N> frexp<T : FLOAT, let N : int>(vector<T, N> x, out vector<int, N> exp)
    EACH_ELEMENT(VECTOR_OF(T), frexp(x[i], exp[i]))

/// `frexp` of each element.
matrix<T, N, M> frexp<T : FLOAT, let N : int, let M : int>(matrix<T, N, M> x, out matrix<int, N, M> exp)
    EACH_ELEMENT(MATRIX_OF(T), frexp(x[i], exp[i]))

/// The representable number next to `x` in the direction of `y`.
T nextafter<T : FLOAT>(T x, T y)
{
    if (isnan(x) || isnan(y))
        return x + y;
    if (x == y)
        return y;
    if (x == T(0))
        return copysign(reinterpret<T>(1ull), y);
    let bits = reinterpret<uint64_t>(x);
    return reinterpret<T>((y > x) == (x > T(0)) ? bits + 1 : bits - 1);
}

/// `nextafter` of each element.
vector<T, N> nextafter<T : FLOAT, let N : int>(vector<T, N> x, vector<T, N> y)
    EACH_ELEMENT(VECTOR_OF(T), nextafter(x[i], y[i]))
