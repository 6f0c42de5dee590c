// Structured, byte-addressed and constant buffers.

#include "shapes.slangh"
#include "resources.slangh"

#define LAYOUT L : IBufferDataLayout = DefaultDataLayout

#define STRUCTURED_MEMBERS(access, ACCESSORS) \
    DESCRIPTOR(StorageBuffer, access) \
    [__primitive("buffer_address")] T* __address<TIndex>(TIndex index); \
    [__primitive("buffer_count")] uint __count(); \
    int getCount() { return int(__count()); } \
    void GetDimensions(out uint numStructs, out uint stride) \
    { \
        numStructs = __count(); \
        stride = uint(sizeof(T)); \
    } \
    __subscript(uint index) -> T { ACCESSORS } \
    __subscript<TIndex : INTEGER>(TIndex index) -> T { ACCESSORS } \
    T Load(uint location) { return *__address(location); } \
    T Load<TIndex : INTEGER>(TIndex location) { return *__address(location); } \
    T Load(uint location, out uint status);
#define READABLE get { return *__address(index); }
#define WRITABLE [nonmutating] ref { return __address(index); }

/// An array in global memory that the kernel reads.
[__builtin_type("buffer")]
struct StructuredBuffer<T, LAYOUT> : IArray<T>, IOpaqueDescriptor
{
    /// Reads the buffer's elements or its size.
    STRUCTURED_MEMBERS(Read, READABLE)
}

#define WRITABLE_STRUCTURED_BUFFER(name, access) \
    [__builtin_type("buffer")] \
    struct name<T, LAYOUT> : IRWArray<T>, IOpaqueDescriptor \
    { \
        STRUCTURED_MEMBERS(access, WRITABLE) \
        uint IncrementCounter(); \
        uint DecrementCounter(); \
    }

/// An array in global memory that the kernel reads and writes.
WRITABLE_STRUCTURED_BUFFER(RWStructuredBuffer, ReadWrite)
/// A writable array whose accesses follow the order of rasterization.
WRITABLE_STRUCTURED_BUFFER(RasterizerOrderedStructuredBuffer, RasterizerOrdered)

/// A buffer that threads add elements to.
[__builtin_type("opaque")]
struct AppendStructuredBuffer<T, LAYOUT> : IOpaqueDescriptor
{
    /// Reaches the buffer through a descriptor.
    DESCRIPTOR(StorageBuffer, ReadWrite)
    /// Adds an element at the end.
    void Append(T value);
    /// The number of elements, and the size of one in bytes.
    void GetDimensions(out uint numStructs, out uint stride);
}

/// A buffer that threads take elements from.
[__builtin_type("opaque")]
struct ConsumeStructuredBuffer<T, LAYOUT> : IOpaqueDescriptor
{
    /// Reaches the buffer through a descriptor.
    DESCRIPTOR(StorageBuffer, ReadWrite)
    /// Takes the last element.
    T Consume();
    /// The number of elements, and the size of one in bytes.
    void GetDimensions(out uint numStructs, out uint stride);
}

#define UNIFORM_BLOCK \
    T __contents; \
    property __value : T { get { return __contents; } }

/// Uniform data that the launch binds. It is used as a `T`.
[__transparent]
struct ConstantBuffer<T, LAYOUT> : IOpaqueDescriptor
{
    UNIFORM_BLOCK
    /// Reaches the buffer through a descriptor.
    DESCRIPTOR(ConstantBuffer, Read)
}

/// Uniform data and resources that the launch binds together. It is used as a `T`.
[__transparent]
struct ParameterBlock<T> { UNIFORM_BLOCK }

/// Uniform data that is read through the texture units. It is used as a `T`.
[__transparent]
struct TextureBuffer<T> { UNIFORM_BLOCK }

/// Memory that can be read at any byte offset.
interface IPhysicalBuffer
{
    /// Reads a `T` at a byte offset.
    T LoadByteOffset<T>(int offset);
}

/// Memory that can be read and written at any byte offset.
interface IRWPhysicalBuffer : IPhysicalBuffer
{
    /// Writes a `T` at a byte offset.
    void StoreByteOffset<T>(int offset, T element);
}

/// Bytes in global memory that the kernel reads.
[__builtin_type("buffer")]
struct ByteAddressBuffer : IPhysicalBuffer, IOpaqueDescriptor
{
    /// Reaches the buffer through a descriptor.
    DESCRIPTOR(StorageBuffer, Read)
}

/// Bytes in global memory that the kernel reads and writes.
[__builtin_type("buffer")]
struct RWByteAddressBuffer : IRWPhysicalBuffer, IOpaqueDescriptor
{
    /// Reaches the buffer through a descriptor.
    DESCRIPTOR(StorageBuffer, ReadWrite)
}

/// Writable bytes whose accesses follow the order of rasterization.
typealias RasterizerOrderedByteAddressBuffer = RWByteAddressBuffer;

// A value in a byte buffer is aligned only as its scalars are, which is less than CUDA asks of a vector. So it moves as
// an array of the widest words that its alignment allows.
#define WORDS(Word) Array<Word, (sizeof(T) + sizeof(Word) - 1) / sizeof(Word)>
#define BY_ALIGNMENT(MOVE) \
    if (alignof(T) >= 4) \
        MOVE(uint); \
    else if (alignof(T) == 2) \
        MOVE(uint16_t); \
    else \
        MOVE(uint8_t);
#define LOAD_WORDS(Word) return reinterpret<T>(*__address<WORDS(Word)>(location))
#define STORE_WORDS(Word) *__address<WORDS(Word)>(address) = reinterpret<WORDS(Word)>(value)

#define LOAD_UINTS(count) \
    uint##count Load##count(uint location) { return Load<uint##count>(location); } \
    uint##count Load##count(uint location, out uint status); \
    uint##count Load##count##Aligned(uint location, uint alignment = 0) { return Load##count(location); }

#define BYTE_READS(Buffer) \
    extension Buffer \
    { \
        [__primitive("buffer_address")] T* __address<T>(uint offset); \
        [__primitive("buffer_count")] uint __count(); \
        void GetDimensions(out uint dim) { dim = __count(); } \
        uint Load(int location) { return *__address<uint>(uint(location)); } \
        uint Load(int location, out uint status); \
        T Load<T>(uint location) { BY_ALIGNMENT(LOAD_WORDS) } \
        T LoadAligned<T>(uint location, uint alignment = 0) { return Load<T>(location); } \
        T LoadByteOffset<T>(int offset) { return Load<T>(uint(offset)); } \
        LOAD_UINTS(2) LOAD_UINTS(3) LOAD_UINTS(4) \
    }

/// Reads at a byte offset, or gives the size in bytes.
BYTE_READS(ByteAddressBuffer)
/// Reads at a byte offset, or gives the size in bytes.
BYTE_READS(RWByteAddressBuffer)

#define STORE_UINTS(count) \
    void Store##count(uint address, uint##count value, uint alignment = 0) { Store<uint##count>(address, value); } \
    void Store##count##Aligned(uint address, uint##count value) { Store##count(address, value); }

#define UPDATE(name, Type, operation) \
    void name(uint byteAddress, Type value) { operation(*__address<Type>(byteAddress), value); } \
    [__varying] void name(uint byteAddress, Type value, out Type originalValue) \
    { \
        originalValue = operation(*__address<Type>(byteAddress), value); \
    }
#define UPDATES(name, operation) \
    UPDATE(name, uint, operation) \
    UPDATE(name##64, int64_t, operation) \
    [__varying] void name##64(uint byteAddress, uint64_t value, out uint64_t originalValue) \
    { \
        originalValue = name##U64(byteAddress, value); \
    } \
    [__varying] uint64_t name##U64(uint byteAddress, uint64_t value) \
    { \
        return operation(*__address<uint64_t>(byteAddress), value); \
    }

#define COMPARE_EXCHANGE(name, Type) \
    [__varying] void name(uint byteAddress, Type compareValue, Type value, out Type originalValue) \
    { \
        originalValue = __atomicCompareExchange(*__address<Type>(byteAddress), compareValue, value); \
    }
#define COMPARE_STORE(name, Type) \
    void name(uint byteAddress, Type compareValue, Type value) \
    { \
        __atomicCompareExchange(*__address<Type>(byteAddress), compareValue, value); \
    }

extension RWByteAddressBuffer
{
    /// Writes a `uint` at a byte offset.
    void Store(uint address, uint value) { *__address<uint>(address) = value; }
    /// Writes a `T` at a byte offset.
    void Store<T>(uint address, T value) { BY_ALIGNMENT(STORE_WORDS) }
    /// Writes a `T` at a byte offset that is a multiple of `alignment`.
    void Store<T>(uint address, T value, uint alignment) { Store<T>(address, value); }
    /// Writes a `T` at a byte offset that is a multiple of its size.
    void StoreAligned<T>(uint address, T value) { Store<T>(address, value); }
    /// Writes a `T` at a byte offset.
    void StoreByteOffset<T>(int offset, T element) { Store<T>(uint(offset), element); }
    /// Writes two `uint`s at a byte offset.
    STORE_UINTS(2)
    /// Writes three `uint`s at a byte offset.
    STORE_UINTS(3)
    /// Writes four `uint`s at a byte offset.
    STORE_UINTS(4)

    /// Adds to the integer at a byte offset atomically.
    UPDATES(InterlockedAdd, __atomicAdd)
    /// Lowers the integer at a byte offset to `value` atomically.
    UPDATES(InterlockedMin, __atomicMin)
    /// Raises the integer at a byte offset to `value` atomically.
    UPDATES(InterlockedMax, __atomicMax)
    /// Does `&=` on the integer at a byte offset atomically.
    UPDATES(InterlockedAnd, __atomicAnd)
    /// Does `|=` on the integer at a byte offset atomically.
    UPDATES(InterlockedOr, __atomicOr)
    /// Does `^=` on the integer at a byte offset atomically.
    UPDATES(InterlockedXor, __atomicXor)
    /// Writes the integer at a byte offset atomically.
    UPDATES(InterlockedExchange, __atomicExchange)
    /// Writes the `float` at a byte offset atomically.
    UPDATE(InterlockedExchangeFloat, float, __atomicExchange)
    /// Adds to the `int64_t` at a byte offset atomically.
    UPDATE(InterlockedAddI64, int64_t, __atomicAdd)
    /// Adds to the `half` at a byte offset atomically.
    UPDATE(InterlockedAddF16, half, __atomicAdd)
    /// Adds to the `half` at a byte offset atomically.
    UPDATE(InterlockedAddF16Emulated, half, __atomicAdd)
    /// Adds to the `float` at a byte offset atomically.
    UPDATE(InterlockedAddF32, float, __atomicAdd)
    /// Adds to the `double` at a byte offset atomically.
    UPDATE(InterlockedAddF64, double, __atomicAdd)

    /// Adds to each of the two `half`s at a byte offset atomically, and gives their old bits.
    [__varying]
    uint _NvInterlockedAddFp16x2(uint byteAddress, uint fp16x2Value)
    {
        return reinterpret<uint>(__atomicAdd(*__address<half2>(byteAddress), reinterpret<half2>(fp16x2Value)));
    }

    /// Writes `value` atomically if the `uint` at a byte offset is `compareValue`, and gives what it was.
    COMPARE_EXCHANGE(InterlockedCompareExchange, uint)
    /// Writes `value` atomically if the `int64_t` at a byte offset is `compareValue`, and gives what it was.
    COMPARE_EXCHANGE(InterlockedCompareExchange64, int64_t)
    /// Writes `value` atomically if the `uint64_t` at a byte offset is `compareValue`, and gives what it was.
    COMPARE_EXCHANGE(InterlockedCompareExchange64, uint64_t)
    /// Writes `value` atomically if the `uint64_t` at a byte offset is `compareValue`, and gives what it was.
    COMPARE_EXCHANGE(InterlockedCompareExchangeU64, uint64_t)
    /// Writes `value` atomically if the `float` at a byte offset has the bits of `compareValue`, and gives what it was.
    COMPARE_EXCHANGE(InterlockedCompareExchangeFloatBitwise, float)
    /// Writes `value` atomically if the `uint` at a byte offset is `compareValue`.
    COMPARE_STORE(InterlockedCompareStore, uint)
    /// Writes `value` atomically if the 64-bit integer at a byte offset is `compareValue`.
    COMPARE_STORE(InterlockedCompareStore64, uint64_t)
    /// Writes `value` atomically if the `float` at a byte offset has the bits of `compareValue`.
    COMPARE_STORE(InterlockedCompareStoreFloatBitwise, float)
}
