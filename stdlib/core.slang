// Optional values, tuples, strings, pointers and conversions.

#include "shapes.slangh"

/// A value of type `T`, or `none`.
struct Optional<T> : IDefaultInitializable
{
    /// Whether there is a value.
    bool hasValue;
    /// The value, if there is one.
    T value;

    /// `none`.
    __init() { this = __zero<This>(); }

    /// Holds `val`.
    [Differentiable]
    __init(T val)
    {
        hasValue = true;
        value = val;
    }
}

extension<T : IDifferentiable> Optional<T> : IDifferentiable
{
    /// A derivative is `none` where it is zero.
    typealias Differential = Optional<T.Differential>;

    /// `none`.
    [Differentiable] static Differential dzero() { return none; }

    /// The sum of the derivatives that are there.
    [Differentiable]
    static Differential dadd(Differential a, Differential b)
    {
        if (!a.hasValue)
            return b;
        if (!b.hasValue)
            return a;
        return T.dadd(a.value, b.value);
    }
}

/// A value of type `T` that exists, and takes space, only if `hasValue` is true at compile time.
struct Conditional<T, let hasValue : bool>
{
    T __storage[int(hasValue)];

    /// Holds `val`, if it holds anything.
    __implicit_conversion(10)
    __init(T val) { set(val); }

    /// The value, or `none` if it does not exist.
    Optional<T> get()
    {
        if (hasValue)
            return __storage[0];
        else
            return none;
    }

    /// Changes the value, if it exists.
    [mutating]
    void set(T val)
    {
        if (hasValue)
            __storage[0] = val;
    }
}

extension<T> Optional<T>
{
    /// The value of a `Conditional`, or `none` if it does not exist.
    __implicit_conversion(10)
    __init<let exists : bool>(Conditional<T, exists> conditional) { this = conditional.get(); }
}

/// A tuple of the arguments.
[Differentiable] Tuple<expand each T> makeTuple<each T>(expand each T v) { return Tuple<expand each T>(expand each v); }

/// A tuple of the elements of `t`, then those of `u`.
[Differentiable]
Tuple<expand each T, expand each U> concat<each T, each U>(Tuple<expand each T> t, Tuple<expand each U> u)
{
    return Tuple<expand each T, expand each U>(expand each t, expand each u);
}

/// An array with `element` in every place.
[Differentiable]
Array<T, N> makeArrayFromElement<T, let N : int>(T element)
{
    Array<T, N> result;
    [ForceUnroll] for (int i = 0; i < N; i++)
        result[i] = element;
    return result;
}

/// Text. In a kernel it can be passed around, hashed and printed.
struct String
{
    /// The same text.
    __implicit_conversion(10)
    __init(NativeString value) { this = reinterpret<String>(value); }
    /// A number as text. Host code only.
    __init<T : ARITHMETIC>(T value);
    /// The length in bytes. Host code only.
    int64_t getLength();
    /// The length in bytes. Host code only.
    property length : int { get { return int(getLength()); } }
}

/// Another name for `String`.
typealias string = String;

/// Text as C holds it.
struct NativeString
{
    /// No text.
    __init() {}
    /// The same text.
    __implicit_conversion(10)
    __init(String value) { this = reinterpret<NativeString>(value); }
    /// The length in bytes. Host code only.
    int getLength();
    /// The address of the first byte. Host code only.
    void* getBuffer();
    /// The length in bytes. Host code only.
    property length : int { get { return getLength(); } }
}

/// The 32-bit hash of a string literal.
[__primitive("string_hash")] int getStringHash(String string);

/// Prints the arguments as C's `printf` does.
[__primitive("print")] void printf<each T>(NativeString format, expand each T args);

/// Ends the program.
void abort();
/// Ends the program with a message.
void abort<each T>(NativeString format, expand each T args);

/// Stops in an attached debugger. It does nothing here.
void debugBreak() {}

/// Fails the compilation if a compile-time condition is false. In generic code it counts only where that code is used.
[__primitive("static_assert")] void static_assert(bool condition, String errorMessage);

/// Makes the generated code fail to compile, to show how a downstream error is reported.
int __SyntaxError() { __intrinsic_asm "@"; }

/// Puts text at the top of the generated CUDA.
[__primitive("require_prelude")] void __requirePrelude(String text);

/// The value of type `T` with the same bits as `value`, which has the same size.
[__primitive("reinterpret")] T bit_cast<T, U>(U value);

/// The value of type `T` that the bytes of `value` spell. The sizes may differ.
[__primitive("reinterpret")] T reinterpret<T, U>(U value);

/// `value`, whose type is known to be `T` although the checker cannot tell.
[Differentiable] [__primitive("reinterpret")] T __slang_noop_cast<T, U>(U value);

/// A value of the interface type `T`, from the id of a conforming type and that type's bytes.
[__primitive("create_dynamic_object")] T createDynamicObject<T, U>(uint typeId, U value);
/// A value of the interface type `T`, from the id of a conforming type that has no fields.
T createDynamicObject<T>(uint typeId) { return createDynamicObject<T, uint>(typeId, 0u); }

/// Converts between floating-point types.
[Differentiable] [__primitive("convert")] T __realCast<T : __BuiltinRealType, U : __BuiltinRealType>(U value);
/// Converts between vectors of floating-point types.
[Differentiable] [__primitive("convert")]
vector<T, N> __realCast<T : __BuiltinRealType, U : __BuiltinRealType, let N : int>(vector<U, N> value);
/// Converts between floating-point types.
[Differentiable] [__primitive("convert")] T floatCast<T : IFloatingPointCoopElement, U : IFloatingPointCoopElement>(U val);
/// Converts between integer types.
[__primitive("convert")] T __intCast<T : __BuiltinType, U : __BuiltinType>(U value);
/// Converts between arithmetic types.
[Differentiable] [__primitive("convert")] T __arithmetic_cast<T : ARITHMETIC, U : ARITHMETIC>(U value);

#define FLOAT_AS_INT(Integer, Real) [__primitive("reinterpret")] Integer __floatAsInt(Real value);

/// The signed integer with the same bits.
FLOAT_AS_INT(int16_t, half)
FLOAT_AS_INT(int, float)
FLOAT_AS_INT(int64_t, double)

/// Whether `T` is a floating-point scalar.
bool __isFloat<T>() { return T is FLOAT; }
/// Whether `T` is `half`.
bool __isHalf<T>() { return T is half; }
/// Whether `T` is `bool`.
bool __isBool<T>() { return T is bool; }
/// Whether `T` is an integer scalar.
bool __isInt<T>() { return T is INTEGER; }
/// Whether `T` is a signed integer scalar.
bool __isSignedInt<T>() { return (T is INTEGER) && (T is __BuiltinSignedArithmeticType); }
/// Whether `T` is an unsigned integer scalar.
bool __isUnsignedInt<T>() { return (T is INTEGER) && !(T is __BuiltinSignedArithmeticType); }
/// Whether `T` is a vector.
bool __isVector<T>() { return T is __IVector; }

#define SELECT(GENERICS, OF, unused) \
    [Differentiable] [__primitive("select")] \
    OF(T) select<GENERICS(__BuiltinType)>(OF(bool) condition, OF(T) ifTrue, OF(T) ifFalse);

/// `ifTrue` or `ifFalse`, as the condition says. Both are evaluated.
[Differentiable] [__primitive("select")] T select<T>(bool condition, T ifTrue, T ifFalse);
/// Each element from `ifTrue` or `ifFalse`, as that element of the condition says.
VECTORS(SELECT, )
/// Each element from `ifTrue` or `ifFalse`, as that element of the condition says.
MATRICES(SELECT, )

#define LOGIC(name, op) \
    bool name(bool x, bool y) { return x op y; } \
    vector<bool, N> name<let N : int>(vector<bool, N> x, vector<bool, N> y) { return x op y; }

/// Whether both are true, element by element. Both are evaluated.
LOGIC(and, &)
/// Whether either is true, element by element. Both are evaluated.
LOGIC(or, |)

#define QUANTIFIER(name, op) \
    bool name<T : __BuiltinType>(T x) { return __intCast<bool>(x); } \
    bool name<T : __BuiltinType, let N : int>(vector<T, N> x) \
    { \
        bool result = name(x[0]); \
        [ForceUnroll] for (int i = 1; i < N; i++) \
            result = result op name(x[i]); \
        return result; \
    } \
    bool name<T : __BuiltinType, let N : int, let M : int>(matrix<T, N, M> x) \
    { \
        bool result = name(x[0]); \
        [ForceUnroll] for (int i = 1; i < N; i++) \
            result = result op name(x[i]); \
        return result; \
    }

/// Whether no element is zero or false.
QUANTIFIER(all, &)
/// Whether some element is not zero or false.
QUANTIFIER(any, |)

/// `value`, with a promise that it is the same in every thread.
[__uniform] T asDynamicUniform<T>(T value) { return value; }

/// Marks a variable as used, without doing anything.
void unused<T>(inout T variable) {}
/// Marks an `out` parameter as left unassigned on purpose.
void unmodified<T>(out T variable) {}

/// What a pointer may do with its target.
enum Access : uint64_t { ReadWrite, Read, Immutable }

/// Where a pointer's target lives.
enum AddressSpace : uint64_t { Device, GroupShared, Generic, VaryingInput }

/// The threads that see a memory access.
enum MemoryScope : int { CrossDevice, Device, Workgroup, Subgroup, Invocation, QueueFamily, ShaderCall }

/// A rule for laying data out in a buffer. On CUDA they all mean CUDA's own layout.
interface IBufferDataLayout {}
/// The target's usual layout.
struct DefaultDataLayout : IBufferDataLayout {}
/// The target's usual layout for push constants.
struct DefaultPushConstantDataLayout : IBufferDataLayout {}
/// GLSL's std140 layout.
struct Std140DataLayout : IBufferDataLayout {}
/// GLSL's std430 layout.
struct Std430DataLayout : IBufferDataLayout {}
/// Every member aligned as its scalars are.
struct ScalarDataLayout : IBufferDataLayout {}
/// C's layout.
struct CDataLayout : IBufferDataLayout {}

/// A pointer to data with a given layout.
typealias LayoutPtr<T, L : IBufferDataLayout = DefaultDataLayout> = Ptr<T, Access.ReadWrite, AddressSpace.Device, L>;
/// A pointer to data that nothing changes while the kernel runs.
typealias ImmutablePtr<T, let addrSpace : AddressSpace = AddressSpace.Device, L : IBufferDataLayout = DefaultDataLayout> =
    Ptr<T, Access.Immutable, addrSpace, L>;

struct __AfterOneByte<T>
{
    uint8_t first;
    T value;
}

/// The size of `T` in CUDA's layout, which pads more than `sizeof` counts.
int __sizeOf<T>() { return int(uint64_t(__zero<T*>() + 1)); }
/// The alignment of `T` in CUDA's layout.
int __alignOf<T>() { return __sizeOf<__AfterOneByte<T>>() - __sizeOf<T>(); }
/// Where a field lies within a variable, in bytes.
int __offsetOf<T, F>(__ref T whole, __ref F field) { return int(uint64_t(&field) - uint64_t(&whole)); }

/// Reads through a pointer that is a multiple of `alignment`.
T loadAligned<let alignment : int, T>(Ptr<T, Access.ReadWrite, AddressSpace.Generic> ptr) { return *ptr; }
/// Writes through a pointer that is a multiple of `alignment`.
void storeAligned<let alignment : int, T>(Ptr<T, Access.ReadWrite, AddressSpace.Generic> ptr, T value) { *ptr = value; }

/// Reads through a pointer, and sees what the threads of `scope` have stored coherently.
T loadCoherent<let alignment : int, let scope : MemoryScope, T>(Ptr<T, Access.ReadWrite, AddressSpace.Generic> ptr)
{
    DeviceMemoryBarrier();
    return *ptr;
}

/// Writes through a pointer, so that the threads of `scope` can load it coherently.
void storeCoherent<let alignment : int, let scope : MemoryScope, T>(Ptr<T, Access.ReadWrite, AddressSpace.Generic> ptr, T value)
{
    *ptr = value;
    DeviceMemoryBarrier();
}

/// What a user-defined attribute may be written on.
enum _AttributeTargets { Struct = 1, Var = 2, Function = 4, Param = 8 }
