// Vectors and matrices as wholes.

#include "shapes.slangh"

#define DOT(constraint, attributes, name) \
    attributes T name<T : constraint, let N : int>(vector<T, N> x, vector<T, N> y) \
    { \
        T result = x[0] * y[0]; \
        [ForceUnroll] for (int i = 1; i < N; i++) \
            result += x[i] * y[i]; \
        return result; \
    }

/// The sum of the products of the elements.
DOT(FLOAT, DIFFERENTIABLE, dot)
/// The sum of the products of the elements.
DOT(INTEGER, PLAIN, dot)
/// `x * y`.
T dot<T : FLOAT>(T x, T y) { return x * y; }

#define CROSS(constraint, attributes) \
    attributes vector<T, 3> cross<T : constraint>(vector<T, 3> left, vector<T, 3> right) \
    { \
        return left.yzx * right.zxy - left.zxy * right.yzx; \
    }

/// The cross product: perpendicular to both, by the right-hand rule.
CROSS(FLOAT, DIFFERENTIABLE)
/// The cross product: perpendicular to both, by the right-hand rule.
CROSS(INTEGER, PLAIN)

/// The Euclidean length.
[Differentiable] T length<T : FLOAT, let N : int>(vector<T, N> x) { return sqrt(dot(x, x)); }
/// The magnitude.
T length<T : FLOAT>(T x) { return abs(x); }

/// The Euclidean distance between two points.
[Differentiable] T distance<T : FLOAT, let N : int>(vector<T, N> x, vector<T, N> y) { return length(x - y); }
/// The magnitude of the difference.
T distance<T : FLOAT>(T x, T y) { return abs(x - y); }

/// `x` divided by its length. A zero vector gives NaNs.
VECTORS(UNARY, FLOAT, DIFFERENTIABLE, normalize, x, { return x / length(x); })
/// `x` divided by its magnitude.
SCALARS(UNARY, FLOAT, PLAIN, normalize, x, { return x / length(x); })

#define REFLECT(SHAPES, attributes) \
    SHAPES(BINARY, FLOAT, attributes, reflect, i, n, { return i - T(2) * dot(n, i) * n; })

/// The direction `i` after it bounces off a surface with the unit normal `n`.
REFLECT(VECTORS, DIFFERENTIABLE)
/// The direction `i` after it bounces off a surface with the unit normal `n`.
REFLECT(SCALARS, PLAIN)

#define REFRACT(GENERICS, OF, attributes) \
    attributes OF(T) refract<GENERICS(FLOAT)>(OF(T) i, OF(T) n, T eta) \
    { \
        let cosine = dot(n, i); \
        let k = T(1) - eta * eta * (T(1) - cosine * cosine); \
        if (k < T(0)) \
            return OF(T)(T(0)); \
        return eta * i - (eta * cosine + sqrt(k)) * n; \
    }

/// The direction `i` after it enters a surface with normal `n` and index ratio `eta`; zero if it is all reflected.
VECTORS(REFRACT, DIFFERENTIABLE)
/// The direction `i` after it enters a surface with normal `n` and index ratio `eta`; zero if it is all reflected.
SCALARS(REFRACT, PLAIN)

/// `n` if `i` runs against `ng`, and `-n` if not.
VECTORS(TERNARY, FLOAT, PLAIN, faceforward, n, i, ng, { return dot(ng, i) < T(0) ? n : -n; })

/// The distance vector of fixed-function lighting: `(1, x.y * y.y, x.z, y.w)`.
[Differentiable]
vector<T, 4> dst<T : FLOAT>(vector<T, 4> x, vector<T, 4> y) { return vector<T, 4>(T(1), x.y * y.y, x.z, y.w); }

/// The ambient, diffuse and specular terms of fixed-function lighting, then 1.
[Differentiable]
float4 lit(float n_dot_l, float n_dot_h, float m)
{
    return float4(1, max(n_dot_l, 0.0), n_dot_l < 0 || n_dot_h < 0 ? 0.0 : pow(n_dot_h, m), 1);
}

#define SCALING(Result, Left, Right, ...) \
    [Differentiable] Result(T) mul<__VA_ARGS__>(Left(T) x, Right(T) y) { return x * y; }

/// `x * y`.
SCALING(SCALAR_OF, SCALAR_OF, SCALAR_OF, SCALAR_GENERICS(ARITHMETIC))
/// Each element times a scalar.
SCALING(VECTOR_OF, VECTOR_OF, SCALAR_OF, VECTOR_GENERICS(ARITHMETIC))
/// Each element times a scalar.
SCALING(VECTOR_OF, SCALAR_OF, VECTOR_OF, VECTOR_GENERICS(ARITHMETIC))
/// Each element times a scalar.
SCALING(MATRIX_OF, MATRIX_OF, SCALAR_OF, MATRIX_GENERICS(ARITHMETIC))
/// Each element times a scalar.
SCALING(MATRIX_OF, SCALAR_OF, MATRIX_OF, MATRIX_GENERICS(ARITHMETIC))
/// The dot product.
DOT(FLOAT, PLAIN, mul)
/// The dot product.
DOT(INTEGER, PLAIN, mul)

#define PRODUCT_OF(element) matrix<element, N, C>

#define PRODUCTS(constraint, attributes) \
    attributes vector<T, M> mul<MATRIX_GENERICS(constraint)>(vector<T, N> left, matrix<T, N, M> right) \
    { \
        var result = left[0] * right[0]; \
        [ForceUnroll] for (int i = 1; i < N; i++) \
            result += left[i] * right[i]; \
        return result; \
    } \
    attributes vector<T, N> mul<MATRIX_GENERICS(constraint)>(matrix<T, N, M> left, vector<T, M> right) \
        EACH_ELEMENT(VECTOR_OF(T), dot(left[i], right)) \
    attributes matrix<T, N, C> mul<MATRIX_GENERICS(constraint), let C : int>(matrix<T, N, M> left, matrix<T, M, C> right) \
        EACH_ELEMENT(PRODUCT_OF(T), mul(left[i], right))

/// The matrix product. A vector is a row on the left, and a column on the right.
PRODUCTS(FLOAT, DIFFERENTIABLE)
/// The matrix product. A vector is a row on the left, and a column on the right.
PRODUCTS(INTEGER, PLAIN)

#define TRANSPOSE(constraint, attributes) \
    attributes matrix<T, M, N> transpose<MATRIX_GENERICS(constraint)>(matrix<T, N, M> x) \
    { \
        matrix<T, M, N> result; \
        [ForceUnroll] for (int row = 0; row < N; row++) \
            [ForceUnroll] for (int column = 0; column < M; column++) \
                result[column][row] = x[row][column]; \
        return result; \
    }

/// The matrix whose rows are the columns of `x`.
TRANSPOSE(FLOAT, DIFFERENTIABLE)
/// The matrix whose rows are the columns of `x`.
TRANSPOSE(__BuiltinType, [__overload_rank(-1)])

// The 2x2 minor of two rows and two columns. The modulus keeps the cases for larger matrices inside a smaller one.
#define AT(row, column) m[row % N][column % N]
#define MINOR(r0, r1, c0, c1) (AT(r0, c0) * AT(r1, c1) - AT(r0, c1) * AT(r1, c0))

#define DETERMINANT(constraint, attributes) \
    attributes T determinant<T : constraint, let N : int>(matrix<T, N, N> m) \
    { \
        if (N == 1) \
            return m[0][0]; \
        else if (N == 2) \
            return MINOR(0, 1, 0, 1); \
        else if (N == 3) \
            return AT(0, 0) * MINOR(1, 2, 1, 2) - AT(0, 1) * MINOR(1, 2, 0, 2) + AT(0, 2) * MINOR(1, 2, 0, 1); \
        else \
            return MINOR(0, 1, 0, 1) * MINOR(2, 3, 2, 3) - MINOR(0, 1, 0, 2) * MINOR(2, 3, 1, 3) + \
                   MINOR(0, 1, 0, 3) * MINOR(2, 3, 1, 2) + MINOR(0, 1, 1, 2) * MINOR(2, 3, 0, 3) - \
                   MINOR(0, 1, 1, 3) * MINOR(2, 3, 0, 2) + MINOR(0, 1, 2, 3) * MINOR(2, 3, 0, 1); \
    }

/// The determinant of a square matrix.
DETERMINANT(FLOAT, DIFFERENTIABLE)
/// The determinant of a square matrix.
DETERMINANT(INTEGER, PLAIN)
