// What the scalars, vectors, matrices, arrays and tuples conform to, and the members that this takes.

#include "shapes.slangh"

// Vectors and matrices are equal in all their elements, and ordered by FIRST, their first element.
#define COMPARABLE_MEMBERS(FIRST) \
    bool equals(This other) { return all(this == other); } \
    bool lessThan(This other) { return FIRST(this) < FIRST(other); } \
    bool lessThanOrEquals(This other) { return FIRST(this) <= FIRST(other); }
#define ITSELF(x) x
#define FIRST_OF_VECTOR(x) x[0]
#define FIRST_OF_MATRIX(x) x[0][0]

#define ARITHMETIC_MEMBERS(attributes) \
    attributes This add(This other) { return this + other; } \
    attributes This sub(This other) { return this - other; } \
    attributes This mul(This other) { return this * other; } \
    attributes This div(This other) { return this / other; } \
    attributes This mod(This other) { return this % other; } \
    attributes This neg() { return -this; }

#define INTEGER_MEMBERS(Element, OF, FIRST) \
    COMPARABLE_MEMBERS(FIRST) \
    ARITHMETIC_MEMBERS(PLAIN) \
    This shl(int value) { return this << Element(value); } \
    This shr(int value) { return this >> Element(value); } \
    This bitAnd(This other) { return this & other; } \
    This bitOr(This other) { return this | other; } \
    This bitXor(This other) { return this ^ other; } \
    This bitNot() { return ~this; } \
    This and(This other) { return OF(Element)(OF(bool)(this) & OF(bool)(other)); } \
    This or(This other) { return OF(Element)(OF(bool)(this) | OF(bool)(other)); } \
    This not() { return OF(Element)(!OF(bool)(this)); } \
    int toInt() { return int(FIRST(this)); } \
    int64_t toInt64() { return int64_t(FIRST(this)); } \
    uint toUInt() { return uint(FIRST(this)); } \
    uint64_t toUInt64() { return uint64_t(FIRST(this)); }

#define FLOAT_MEMBERS(Element, OF, FIRST) \
    COMPARABLE_MEMBERS(FIRST) \
    ARITHMETIC_MEMBERS(DIFFERENTIABLE) \
    typealias Differential = OF(Element); \
    [Differentiable] static This dzero() { return OF(Element)(Element(0)); } \
    [Differentiable] static This dadd(This a, This b) { return a + b; } \
    [Differentiable] float toFloat() { return float(FIRST(this)); } \
    [Differentiable] This scale<S : FLOAT>(S factor) { return this * Element(factor); }

#define NUMBER_MEMBERS(Type, smallest, largest, lowest, highest) \
    static const Type minValue = Type(smallest); \
    static const Type maxValue = Type(largest); \
    static Type __lowest() { return Type(lowest); } \
    static Type __highest() { return Type(highest); } \
    typealias Element = Type; \
    static const int elementCount = 1;

#define INTEGER_TYPE(Type, smallest, largest, ...) \
    extension Type : __VA_ARGS__, LOGICAL, IRangedValue, IBitAtomicable, ITexelElement \
    { \
        INTEGER_MEMBERS(Type, SCALAR_OF, ITSELF) \
        NUMBER_MEMBERS(Type, smallest, largest, smallest, largest) \
    }

#define FLOAT_TYPE(Type, largest) \
    extension Type : FLOAT, IRangedValue, IArithmeticAtomicable, ITexelElement \
    { \
        FLOAT_MEMBERS(Type, SCALAR_OF, ITSELF) \
        NUMBER_MEMBERS(Type, -largest, largest, asfloat(0xff800000u), asfloat(0x7f800000u)) \
        static Type getPi() { return Type(3.141592653589793l); } \
    }

/// A member that every integer type has.
INTEGER_TYPE(int8_t, -128, 127, INTEGER, __BuiltinSignedArithmeticType)
/// A member that every integer type has.
INTEGER_TYPE(int16_t, -32768, 32767, INTEGER, __BuiltinSignedArithmeticType)
/// A member that every integer type has.
INTEGER_TYPE(int, -2147483647 - 1, 2147483647, __BuiltinInt32Type, __BuiltinSignedArithmeticType)
/// A member that every integer type has.
INTEGER_TYPE(int64_t, -9223372036854775807ll - 1, 9223372036854775807ll, __BuiltinInt64Type, __BuiltinSignedArithmeticType)
/// A member that every integer type has.
INTEGER_TYPE(uint8_t, 0, 255, INTEGER)
/// A member that every integer type has.
INTEGER_TYPE(uint16_t, 0, 65535, INTEGER)
/// A member that every integer type has.
INTEGER_TYPE(uint, 0, 4294967295u, __BuiltinInt32Type)
/// A member that every integer type has.
INTEGER_TYPE(uint64_t, 0, 18446744073709551615ull, __BuiltinInt64Type)

/// A member that every floating-point type has.
FLOAT_TYPE(half, 65504.0)
/// A member that every floating-point type has.
FLOAT_TYPE(BFloat16, 3.38953139e38)
/// A member that every floating-point type has.
FLOAT_TYPE(float, 3.40282347e38)
/// A member that every floating-point type has.
FLOAT_TYPE(double, 1.7976931348623157e308l)

#define TRUTH_OPERATION(method, op) bool method(bool other) { return this op other; }

extension bool : LOGICAL, IRangedValue
{
    /// `false`.
    static const bool minValue = false;
    /// `true`.
    static const bool maxValue = true;
    /// Whether the two are equal.
    TRUTH_OPERATION(equals, ==)
    /// Whether this is false and `other` is true.
    bool lessThan(bool other) { return !this & other; }
    /// Whether this is false or `other` is true.
    bool lessThanOrEquals(bool other) { return !this | other; }
    /// Whether a bit is left after shifting up.
    bool shl(int value) { return (int(this) << value) != 0; }
    /// Whether a bit is left after shifting down.
    bool shr(int value) { return (int(this) >> value) != 0; }
    /// Whether both are true.
    TRUTH_OPERATION(bitAnd, &)
    /// Whether either is true.
    TRUTH_OPERATION(bitOr, |)
    /// Whether exactly one is true.
    TRUTH_OPERATION(bitXor, ^)
    /// Whether both are true.
    TRUTH_OPERATION(and, &)
    /// Whether either is true.
    TRUTH_OPERATION(or, |)
    /// The opposite.
    bool bitNot() { return !this; }
    /// The opposite.
    bool not() { return !this; }
}

extension<T, let N : int> vector<T, N> : IRWArray<T>, __IVector
{
    /// The type of an element.
    typealias Element = T;
    /// The number of elements.
    static const int elementCount = N;
    /// The number of elements.
    int getCount() { return N; }
}

extension<T : ARITHMETIC, let N : int> vector<T, N> : ITexelElement {}

extension<T : INTEGER, let N : int> vector<T, N> : IInteger
{
    /// A member of `IInteger`, element by element.
    INTEGER_MEMBERS(T, VECTOR_OF, FIRST_OF_VECTOR)
}

extension<T : FLOAT, let N : int> vector<T, N> : IFloat
{
    /// A member of `IFloat`, element by element.
    FLOAT_MEMBERS(T, VECTOR_OF, FIRST_OF_VECTOR)
}

extension<T, let N : int, let M : int> matrix<T, N, M> : IRWArray<vector<T, M>>
{
    /// The number of rows.
    int getCount() { return N; }
}

extension<T : FLOAT, let N : int, let M : int> matrix<T, N, M> : IFloat
{
    /// A member of `IFloat`, element by element.
    FLOAT_MEMBERS(T, MATRIX_OF, FIRST_OF_MATRIX)
}

extension<T, let N : int> Array<T, N> : IRWArray<T>
{
    /// The number of elements.
    [__primitive("array_count")] int getCount();
}

// Moves a comparison of tuples on by one element. `order` is 0 while all elements were equal, then -1 or 1.
void __compareNext<T : IComparable>(inout int order, T left, T right)
{
    if (order == 0 && !left.equals(right))
        order = left.lessThan(right) ? -1 : 1;
}

extension<each T : IComparable> Tuple<expand each T> : IComparable
{
    int __order(This other)
    {
        int order = 0;
        expand __compareNext(order, each this, each other);
        return order;
    }

    /// Whether all elements are equal.
    bool equals(This other) { return __order(other) == 0; }
    /// Whether this is less in the first element that differs.
    bool lessThan(This other) { return __order(other) < 0; }
    /// Whether this is less in the first element that differs, or none does.
    bool lessThanOrEquals(This other) { return __order(other) <= 0; }
}
