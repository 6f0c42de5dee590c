// Atomic operations on shared and global memory.

/// A type that can be loaded, stored and exchanged atomically.
interface IAtomicable {}
/// A type that can be added and compared atomically.
interface IArithmeticAtomicable : IAtomicable, IArithmetic {}
/// A type whose bits can be changed atomically.
interface IBitAtomicable : IArithmeticAtomicable, IInteger {}

#define INTERLOCKED(name, constraint, operation) \
    void name<T : constraint>(__ref T dest, T value) { operation(dest, value); } \
    [__varying] void name<T : constraint>(__ref T dest, T value, out T original_value) \
    { \
        original_value = operation(dest, value); \
    } \
    void name(__ref uint dest, int value) { operation(dest, uint(value)); }

/// Adds `value` to `dest` atomically.
INTERLOCKED(InterlockedAdd, IArithmeticAtomicable, __atomicAdd)
/// Lowers `dest` to `value` atomically.
INTERLOCKED(InterlockedMin, IArithmeticAtomicable, __atomicMin)
/// Raises `dest` to `value` atomically.
INTERLOCKED(InterlockedMax, IArithmeticAtomicable, __atomicMax)
/// Does `dest &= value` atomically.
INTERLOCKED(InterlockedAnd, IBitAtomicable, __atomicAnd)
/// Does `dest |= value` atomically.
INTERLOCKED(InterlockedOr, IBitAtomicable, __atomicOr)
/// Does `dest ^= value` atomically.
INTERLOCKED(InterlockedXor, IBitAtomicable, __atomicXor)
/// Stores `value` in `dest` atomically.
INTERLOCKED(InterlockedExchange, IAtomicable, __atomicExchange)

#define COMPARE_EXCHANGE(name) \
    [__varying] void name<T : IAtomicable>(__ref T dest, T compare_value, T value, out T original_value) \
    { \
        original_value = __atomicCompareExchange(dest, compare_value, value); \
    }
#define COMPARE_STORE(name) \
    void name<T : IAtomicable>(__ref T dest, T compare_value, T value) \
    { \
        __atomicCompareExchange(dest, compare_value, value); \
    }

/// Stores `value` atomically if `dest` equals `compare_value`, and gives what it held.
COMPARE_EXCHANGE(InterlockedCompareExchange)
/// Stores `value` atomically if `dest` has the bits of `compare_value`, and gives what it held.
COMPARE_EXCHANGE(InterlockedCompareExchangeFloatBitwise)
/// Stores `value` atomically if `dest` has the bits of `compare_value`.
COMPARE_STORE(InterlockedCompareExchangeFloatBitwise)
/// Stores `value` atomically if `dest` equals `compare_value`.
COMPARE_STORE(InterlockedCompareStore)
/// Stores `value` atomically if `dest` has the bits of `compare_value`.
COMPARE_STORE(InterlockedCompareStoreFloatBitwise)

/// Adds to a `half` atomically.
[__varying]
void InterlockedAddF16Emulated(half* dest, half value, out half originalValue)
{
    originalValue = __atomicAdd(*dest, value);
}

/// Adds to each of two `half`s atomically.
[__varying]
void InterlockedAddF16x2(half2* dest, half2 value, out half2 originalValue)
{
    originalValue = __atomicAdd(*dest, value);
}

/// How an atomic operation is ordered with the thread's other accesses.
enum MemoryOrder { Relaxed, Acquire, Release, AcquireRelease, SeqCst }

void __fenceBefore(MemoryOrder order)
{
    if (int(order) >= int(MemoryOrder.Release))
        AllMemoryBarrier();
}

T __fencedAfter<T>(T result, MemoryOrder order)
{
    if (order != MemoryOrder.Relaxed && order != MemoryOrder.Release)
        AllMemoryBarrier();
    return result;
}

#define ORDER MemoryOrder order = MemoryOrder.Relaxed
#define ORDERED(...) { __fenceBefore(order); return __fencedAfter(__VA_ARGS__, order); }
#define UPDATE(name, ...) [__ref] [__varying] T name(T value, ORDER) ORDERED(__VA_ARGS__)
#define REDUCE(name, update) [__ref] void name(T value, ORDER) { update(value, order); }

/// A value in shared or global memory that is only reached atomically.
struct Atomic<T : IAtomicable>
{
    T __stored;

    /// Writes the value.
    [__ref] void operator=(T newValue) { store(newValue); }

    /// Reads the value.
    [__ref] [__varying] T load(ORDER) ORDERED(__atomicLoad(__stored))
    /// Writes the value.
    [__ref] void store(T newValue, ORDER) { exchange(newValue, order); }
    /// Writes the value, and gives the old one.
    UPDATE(exchange, __atomicExchange(__stored, value))

    /// Writes `newValue` if the value is `compareValue`, and gives the old one.
    [__ref] [__varying]
    T compareExchange(T compareValue, T newValue, ORDER, MemoryOrder failOrder = MemoryOrder.Relaxed)
        ORDERED(__atomicCompareExchange(__stored, compareValue, newValue))
}

extension<T : IArithmeticAtomicable> Atomic<T>
{
    /// Adds, and gives the old value.
    UPDATE(add, __atomicAdd(__stored, value))
    /// Subtracts, and gives the old value.
    UPDATE(sub, __atomicAdd(__stored, __negate(value)))
    /// Keeps the smaller, and gives the old value.
    UPDATE(min, __atomicMin(__stored, value))
    /// Keeps the larger, and gives the old value.
    UPDATE(max, __atomicMax(__stored, value))
    /// Adds.
    REDUCE(reduceAdd, add)
    /// Subtracts.
    REDUCE(reduceSub, sub)
    /// Keeps the smaller.
    REDUCE(reduceMin, min)
    /// Keeps the larger.
    REDUCE(reduceMax, max)
}

extension<T : IBitAtomicable> Atomic<T>
{
    /// Does `&=`, and gives the old value.
    UPDATE(and, __atomicAnd(__stored, value))
    /// Does `|=`, and gives the old value.
    UPDATE(or, __atomicOr(__stored, value))
    /// Does `^=`, and gives the old value.
    UPDATE(xor, __atomicXor(__stored, value))
    /// Adds one, and gives the old value.
    [__ref] [__varying] T increment(ORDER) { return add(T(1), order); }
    /// Subtracts one, and gives the old value.
    [__ref] [__varying] T decrement(ORDER) { return sub(T(1), order); }
    /// Does `&=`.
    REDUCE(reduceAnd, and)
    /// Does `|=`.
    REDUCE(reduceOr, or)
    /// Does `^=`.
    REDUCE(reduceXor, xor)
    /// Adds one.
    [__ref] void reduceInc(ORDER) { increment(order); }
    /// Subtracts one.
    [__ref] void reduceDec(ORDER) { decrement(order); }
}

#define ASSIGNMENT(op, constraint, update, combine) \
    [__varying] T operator op<T : constraint>(__ref Atomic<T> target, T value) { return target.update(value) combine value; }

/// Adds atomically, and gives the new value.
ASSIGNMENT(+=, IArithmeticAtomicable, add, +)
/// Subtracts atomically, and gives the new value.
ASSIGNMENT(-=, IArithmeticAtomicable, sub, -)
/// Does `&=` atomically, and gives the new value.
ASSIGNMENT(&=, IBitAtomicable, and, &)
/// Does `|=` atomically, and gives the new value.
ASSIGNMENT(|=, IBitAtomicable, or, |)
/// Does `^=` atomically, and gives the new value.
ASSIGNMENT(^=, IBitAtomicable, xor, ^)

#define STEP(op, update, change) \
    [__varying] __prefix T operator op<T : IBitAtomicable>(__ref Atomic<T> target) { return target.update() change T(1); } \
    [__varying] __postfix T operator op<T : IBitAtomicable>(__ref Atomic<T> target) { return target.update(); }

/// Adds one atomically.
STEP(++, increment, +)
/// Subtracts one atomically.
STEP(--, decrement, -)

#define RAW(name, constraint, operation, ...) \
    [__varying] T __atomic_##name<T constraint>(__ref T dest, T value, ORDER) ORDERED(operation(dest, __VA_ARGS__)) \
    void __atomic_reduce_##name<T constraint>(__ref T dest, T value, ORDER) { __atomic_##name(dest, value, order); }

/// Adds atomically, to a scalar or to each element of a vector.
RAW(add, , __atomicAdd, value)
/// Subtracts atomically, from a scalar or from each element of a vector.
RAW(sub, , __atomicAdd, __negate(value))
/// Keeps the smaller atomically.
RAW(min, , __atomicMin, value)
/// Keeps the larger atomically.
RAW(max, , __atomicMax, value)
/// Does `&=` atomically.
RAW(and, : IBitAtomicable, __atomicAnd, value)
/// Does `|=` atomically.
RAW(or, : IBitAtomicable, __atomicOr, value)
/// Does `^=` atomically.
RAW(xor, : IBitAtomicable, __atomicXor, value)
/// Adds one atomically.
void __atomic_reduce_inc<T : IBitAtomicable>(__ref T dest, ORDER) { __atomic_add(dest, T(1), order); }
/// Subtracts one atomically.
void __atomic_reduce_dec<T : IBitAtomicable>(__ref T dest, ORDER) { __atomic_sub(dest, T(1), order); }
