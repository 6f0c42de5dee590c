// The interfaces of the language, and the operators that they give to generic code.

/// A type whose values can be compared with `==`, `<` and the other comparison operators.
interface IComparable
{
    /// Whether the two values are equal.
    bool equals(This other);
    /// Whether this value comes before `other`.
    bool lessThan(This other);
    /// Whether this value comes before `other` or equals it.
    bool lessThanOrEquals(This other);
}

/// A type with a smallest and a largest finite value.
interface IRangedValue
{
    /// The largest finite value.
    static const This maxValue;
    /// The smallest finite value.
    static const This minValue;
}

#define ARITHMETIC_REQUIREMENTS(attributes) \
    attributes This add(This other); \
    attributes This sub(This other); \
    attributes This mul(This other); \
    attributes This div(This other); \
    attributes This neg();

/// A type with `+`, `-`, `*`, `/` and `%`.
interface IArithmetic : IComparable
{
    /// What an arithmetic operator calls.
    ARITHMETIC_REQUIREMENTS()
    /// What `%` calls.
    This mod(This other);
    /// The value that stands for an integer.
    __init(int val);
    /// A copy.
    __init(This value);
}

/// A type with logical and bitwise operators.
interface ILogical : IComparable
{
    /// The bits moved up by `value` places.
    This shl(int value);
    /// The bits moved down by `value` places.
    This shr(int value);
    /// What `&` calls.
    This bitAnd(This other);
    /// What `|` calls.
    This bitOr(This other);
    /// What `^` calls.
    This bitXor(This other);
    /// What `~` calls.
    This bitNot();
    /// What `&&` calls.
    This and(This other);
    /// What `||` calls.
    This or(This other);
    /// What `!` calls.
    This not();
    /// The value that stands for an integer.
    __init(int val);
}

/// A type that behaves as an integer.
interface IInteger : IArithmetic, ILogical
{
    /// The value as an `int`.
    int toInt();
    /// The value as an `int64_t`.
    int64_t toInt64();
    /// The value as a `uint`.
    uint toUInt();
    /// The value as a `uint64_t`.
    uint64_t toUInt64();
    /// The value that stands for an integer.
    __init(int val);
    /// The value that stands for a 64-bit integer.
    __init(int64_t val);
}

/// A type that carries derivatives.
interface IDifferentiable
{
    /// The type of a derivative of this type.
    associatedtype Differential : IDifferentiable;
    /// The derivative of a constant.
    static Differential dzero();
    /// The sum of two derivatives.
    static Differential dadd(Differential a, Differential b);
}

/// A reference, such as a buffer, whose derivative is another reference.
interface IDifferentiablePtrType
{
    /// The type that refers to the derivatives.
    associatedtype Differential : IDifferentiablePtrType;
}

/// A type whose arithmetic is differentiable.
interface IDifferentiableArithmetic : IArithmetic, IDifferentiable
{
    /// What an arithmetic operator calls.
    ARITHMETIC_REQUIREMENTS([Differentiable])
}

/// A type that behaves as a floating-point number.
interface IFloat : IArithmetic, IDifferentiable
{
    /// The value that stands for a number.
    [Differentiable] __init(float value);
    /// The value as a `float`.
    [Differentiable] float toFloat();
    /// What an arithmetic operator calls.
    ARITHMETIC_REQUIREMENTS([Differentiable])
    /// What `%` calls.
    [Differentiable] This mod(This other);
    /// A copy.
    [Differentiable] __init(This value);
    /// The value times a scalar.
    [Differentiable] This scale<T : __BuiltinFloatingPointType>(T scale);
}

/// A type that can be made with no arguments.
interface IDefaultInitializable
{
    /// The default value.
    __init();
}

/// A sequence that can be read by index.
interface IArray<T>
{
    /// The number of elements.
    int getCount();
    /// The element at `index`.
    __subscript(int index) -> T { get; }
}

/// A sequence that can be read and written by index.
interface IRWArray<T> : IArray<T>
{
    /// The element at `index`.
    __subscript(int index) -> T { get; set; }
}

/// A value that can be called, and that the call may change.
interface IMutatingFunc<TR, each TP>
{
    /// Calls it.
    [mutating] TR operator()(expand each TP p);
}

/// A value that can be called.
interface IFunc<TR, each TP> : IMutatingFunc<TR, expand each TP>
{
    /// Calls it.
    TR operator()(expand each TP p);
}

/// A value that can be called and differentiated, and that the call may change.
interface IDifferentiableMutatingFunc<TR : IDifferentiable, each TP : IDifferentiable> : IMutatingFunc<TR, expand each TP>
{
    /// Calls it.
    [Differentiable] [mutating] TR operator()(expand each TP p);
}

/// A value that can be called and differentiated.
interface IDifferentiableFunc<TR : IDifferentiable, each TP : IDifferentiable>
    : IFunc<TR, expand each TP>, IDifferentiableMutatingFunc<TR, expand each TP>
{
    /// Calls it.
    [Differentiable] TR operator()(expand each TP p);
}

/// A type that can be an element of a cooperative vector or matrix.
interface ICoopElement {}

/// A floating-point type that can be an element of a cooperative vector or matrix.
interface IFloatingPointCoopElement : ICoopElement {}

/// Any built-in scalar type.
interface __BuiltinType {}

/// Any built-in integer or floating-point type.
interface __BuiltinArithmeticType : __BuiltinType, IArithmetic, ICoopElement
{
    // What `min` and `max` start from.
    static This __highest();
    static This __lowest();
}

/// `bool`, or any built-in integer type.
interface __BuiltinLogicalType : __BuiltinType, ILogical {}

/// Any built-in type that has negative values.
interface __BuiltinSignedArithmeticType : __BuiltinArithmeticType {}

/// Any built-in integer type.
interface __BuiltinIntegerType : __BuiltinArithmeticType, IInteger {}

/// `int` or `uint`.
interface __BuiltinInt32Type : __BuiltinIntegerType {}

/// `int64_t` or `uint64_t`.
interface __BuiltinInt64Type : __BuiltinIntegerType {}

/// Any built-in type that stands for real numbers.
interface __BuiltinRealType : __BuiltinSignedArithmeticType {}

/// `half`, `BFloat16`, `float` or `double`.
interface __BuiltinFloatingPointType : __BuiltinRealType, IFloat, IFloatingPointCoopElement
{
    /// The nearest value to pi.
    static This getPi();
}

/// Any enum.
interface __EnumType : ILogical
{
    /// The integer type that holds its values.
    associatedtype __Tag : __BuiltinIntegerType;
}

// Every vector type.
interface __IVector {}

#define COMPARISON(op, ...) bool operator op<T : IComparable>(T left, T right) { return __VA_ARGS__; }

/// Compares by `equals`.
COMPARISON(==, left.equals(right))
/// Compares by `equals`.
COMPARISON(!=, !left.equals(right))
/// Compares by `lessThan`.
COMPARISON(<, left.lessThan(right))
/// Compares by `lessThan`.
COMPARISON(>, right.lessThan(left))
/// Compares by `lessThanOrEquals`.
COMPARISON(<=, left.lessThanOrEquals(right))
/// Compares by `lessThanOrEquals`.
COMPARISON(>=, right.lessThanOrEquals(left))

// An operator prefers the interfaces through which it is differentiable.
#define ARITHMETIC_OPERATOR(FORM, op, method) \
    FORM(IArithmetic, , op, method) \
    FORM(IDifferentiableArithmetic, [Differentiable] [__overload_rank(1)], op, method) \
    FORM(IFloat, [Differentiable] [__overload_rank(2)], op, method)
#define INFIX(constraint, attributes, op, method) \
    attributes T operator op<T : constraint>(T left, T right) { return left.method(right); }
#define PREFIX(constraint, attributes, op, method) \
    attributes __prefix T operator op<T : constraint>(T value) { return value.method(); }

/// Calls `add`.
ARITHMETIC_OPERATOR(INFIX, +, add)
/// Calls `sub`.
ARITHMETIC_OPERATOR(INFIX, -, sub)
/// Calls `mul`.
ARITHMETIC_OPERATOR(INFIX, *, mul)
/// Calls `div`.
ARITHMETIC_OPERATOR(INFIX, /, div)
/// Calls `neg`.
ARITHMETIC_OPERATOR(PREFIX, -, neg)
/// Calls `mod`.
INFIX(IArithmetic, , %, mod)
/// Calls `mod`.
INFIX(IFloat, [Differentiable] [__overload_rank(1)], %, mod)
/// Calls `bitAnd`.
INFIX(ILogical, , &, bitAnd)
/// Calls `bitOr`.
INFIX(ILogical, , |, bitOr)
/// Calls `bitXor`.
INFIX(ILogical, , ^, bitXor)
/// Calls `and`.
INFIX(ILogical, , &&, and)
/// Calls `or`.
INFIX(ILogical, , ||, or)
/// Calls `bitNot`.
PREFIX(ILogical, , ~, bitNot)
/// Calls `not`.
PREFIX(ILogical, , !, not)

/// The value itself.
__prefix T operator +<T : IArithmetic>(T value) { return value; }
/// The value itself.
[Differentiable] [__overload_rank(1)] __prefix T operator +<T : IFloat>(T value) { return value; }
