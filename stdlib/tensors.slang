// PyTorch's tensors, as a kernel and as a host function see them.

#include "shapes.slangh"

#define ELEMENT(...) { [nonmutating] ref { return __address(__VA_ARGS__); } }

// An atomic comes for one index and for a vector of them. Its form of 2023 returns the old value.
#define INTERLOCKED(name, operation) \
    [__varying] void name(uint index, T val, out T oldVal) { oldVal = operation(*__address(index), val); } \
    [__varying] void name<let N : int>(vector<uint, N> index, T val, out T oldVal) \
    { \
        oldVal = operation(*__address(index), val); \
    } \
    RETURNING(T, name, [__legacy("pass a variable for the old value as a third argument")], (T val), operation, val)

#define RETURNING(Result, name, attributes, parameters, operation, ...) \
    attributes [__varying] Result name(uint index, UNWRAP parameters) { return operation(*__address(index), __VA_ARGS__); } \
    attributes [__varying] Result name<let N : int>(vector<uint, N> index, UNWRAP parameters) \
    { \
        return operation(*__address(index), __VA_ARGS__); \
    }

/// A strided view of a PyTorch tensor of up to five dimensions, for kernels. A vector element takes the last one.
[__builtin_type("tensor")]
struct TensorView<T>
{
    /// A view of a host function's tensor.
    [__host_only] __implicit_conversion(200)
    __init(TorchTensor<T> t) { this = t.getView(); }

    /// The number of dimensions.
    [__primitive("tensor_rank")] uint dims();
    /// The length of dimension `i`.
    [__primitive("tensor_size")] uint size(uint i);
    /// The distance in bytes between neighbours along dimension `i`.
    [__primitive("tensor_stride")] uint stride(uint i);

    [__primitive("tensor_address")] T* __address(uint i0);
    [__primitive("tensor_address")] T* __address(uint i0, uint i1);
    [__primitive("tensor_address")] T* __address(uint i0, uint i1, uint i2);
    [__primitive("tensor_address")] T* __address(uint i0, uint i1, uint i2, uint i3);
    [__primitive("tensor_address")] T* __address(uint i0, uint i1, uint i2, uint i3, uint i4);

    // The modulus keeps the cases for longer vectors inside a shorter one.
    T* __address<let N : int>(vector<uint, N> i)
    {
        if (N == 1)
            return __address(i[0]);
        else if (N == 2)
            return __address(i[0], i[1 % N]);
        else if (N == 3)
            return __address(i[0], i[1 % N], i[2 % N]);
        else
            return __address(i[0], i[1 % N], i[2 % N], i[3 % N]);
    }

    /// The address of the first element.
    [__primitive("tensor_data")] T* data_ptr();
    /// The address of an element.
    T* data_ptr_at(uint index) { return __address(index); }
    /// The address of an element.
    T* data_ptr_at<let N : int>(vector<uint, N> index) { return __address(index); }

    /// Reads an element.
    T load(uint x) { return *__address(x); }
    /// Reads an element.
    T load(uint x, uint y) { return *__address(x, y); }
    /// Reads an element.
    T load(uint x, uint y, uint z) { return *__address(x, y, z); }
    /// Reads an element.
    T load(uint x, uint y, uint z, uint w) { return *__address(x, y, z, w); }
    /// Reads an element.
    T load(uint i0, uint i1, uint i2, uint i3, uint i4) { return *__address(i0, i1, i2, i3, i4); }
    /// Reads an element.
    T load<let N : int>(vector<uint, N> index) { return *__address(index); }

    /// Writes an element.
    void store(uint x, T val) { *__address(x) = val; }
    /// Writes an element.
    void store(uint x, uint y, T val) { *__address(x, y) = val; }
    /// Writes an element.
    void store(uint x, uint y, uint z, T val) { *__address(x, y, z) = val; }
    /// Writes an element.
    void store(uint x, uint y, uint z, uint w, T val) { *__address(x, y, z, w) = val; }
    /// Writes an element.
    void store(uint i0, uint i1, uint i2, uint i3, uint i4, T val) { *__address(i0, i1, i2, i3, i4) = val; }
    /// Writes an element.
    void store<let N : int>(vector<uint, N> index, T val) { *__address(index) = val; }

    /// An element.
    __subscript(uint index) -> T ELEMENT(index)
    /// An element.
    __subscript(uint i1, uint i2) -> T ELEMENT(i1, i2)
    /// An element.
    __subscript(uint i1, uint i2, uint i3) -> T ELEMENT(i1, i2, i3)
    /// An element.
    __subscript(uint i1, uint i2, uint i3, uint i4) -> T ELEMENT(i1, i2, i3, i4)
    /// An element.
    __subscript(uint i1, uint i2, uint i3, uint i4, uint i5) -> T ELEMENT(i1, i2, i3, i4, i5)
    /// An element.
    __subscript(uint2 i) -> T ELEMENT(i.x, i.y)
    /// An element.
    __subscript(uint3 i) -> T ELEMENT(i.x, i.y, i.z)
    /// An element.
    __subscript(uint4 i) -> T ELEMENT(i.x, i.y, i.z, i.w)

    /// Adds to an element atomically, and gives its old value.
    INTERLOCKED(InterlockedAdd, __atomicAdd)
}

extension<T : IArithmeticAtomicable> TensorView<T>
{
    /// Writes an element atomically, and gives its old value.
    INTERLOCKED(InterlockedExchange, __atomicExchange)
    /// Writes `val` atomically if the element has the bits of `compare`.
    RETURNING(T, InterlockedCompareExchange,
              [__legacy_result("call 'InterlockedCompareExchange(tensor[index], compare, value, old)' for the old value")],
              (T compare, T val), __atomicCompareExchange, compare, val)
}

extension<T : IBitAtomicable> TensorView<T>
{
    /// Lowers an element to `val` atomically, and gives its old value.
    INTERLOCKED(InterlockedMin, __atomicMin)
    /// Raises an element to `val` atomically, and gives its old value.
    INTERLOCKED(InterlockedMax, __atomicMax)
    /// Does `&=` on an element atomically, and gives its old value.
    INTERLOCKED(InterlockedAnd, __atomicAnd)
    /// Does `|=` on an element atomically, and gives its old value.
    INTERLOCKED(InterlockedOr, __atomicOr)
    /// Does `^=` on an element atomically, and gives its old value.
    INTERLOCKED(InterlockedXor, __atomicXor)
}

extension TensorView<uint>
{
    /// Adds one to an element atomically, or sets it to 0 if it has reached `limit`, and gives its old value.
    RETURNING(uint, InterlockedIncrement, [__legacy("use 'InterlockedAdd', which does not wrap at a limit")], (uint limit),
              __atomicIncrement, limit)
}

// The dimensions that index an element: a vector element takes the last one.
uint __indexedRank<T>(TensorView<T> t) { return t.dims() - uint(__isVector<T>()); }

uint __elementCount<T>(TensorView<T> t)
{
    uint count = 1;
    for (uint dimension = 0; dimension < __indexedRank(t); dimension++)
        count *= t.size(dimension);
    return count;
}

[CUDAKernel]
void __fillTensor<T>(TensorView<T> t, T value)
{
    uint rest = cudaBlockIdx().x * cudaBlockDim().x + cudaThreadIdx().x;
    if (rest >= __elementCount(t))
        return;
    uint at[5] = {};
    for (int dimension = int(__indexedRank(t)) - 1; dimension >= 0; dimension--)
    {
        at[dimension] = rest % t.size(dimension);
        rest /= t.size(dimension);
    }
    switch (__indexedRank(t))
    {
    case 0: *t.data_ptr() = value; break;
    case 1: t[at[0]] = value; break;
    case 2: t[at[0], at[1]] = value; break;
    case 3: t[at[0], at[1], at[2]] = value; break;
    case 4: t[at[0], at[1], at[2], at[3]] = value; break;
    default: t[at[0], at[1], at[2], at[3], at[4]] = value; break;
    }
}

// The dimensions that an element takes, and the length of the one that a vector does.
#define ELEMENT_RANK uint(T is __IVector)
#define COMPONENTS (ELEMENT_RANK * uint(sizeof(T) / alignof(T)))

/// A PyTorch tensor, for a `[TorchEntryPoint]` function. It becomes a `TensorView` when passed to a kernel.
[__builtin_type("tensor")] [__host_only]
struct TorchTensor<T>
{
    [__primitive("allocate_tensor")] static This __allocate(uint rank, uint s0, uint s1, uint s2, uint s3, uint s4);

    /// A view for kernels.
    [__primitive("reinterpret")] TensorView<T> getView();
    /// The number of dimensions.
    [__primitive("tensor_rank")] uint dims();
    /// The length of dimension `i`.
    [__primitive("tensor_size")] uint size(uint i);
    /// The distance in bytes between neighbours along dimension `i`.
    [__primitive("tensor_stride")] uint stride(uint i);
    /// The address of the first element.
    [__primitive("tensor_data")] T* data_ptr();

    /// A new tensor of one dimension, with nothing written in it.
    static This alloc(uint x) { return __allocate(1 + ELEMENT_RANK, x, COMPONENTS, 0, 0, 0); }
    /// A new tensor of two dimensions, with nothing written in it.
    static This alloc(uint x, uint y) { return __allocate(2 + ELEMENT_RANK, x, y, COMPONENTS, 0, 0); }
    /// A new tensor of three dimensions, with nothing written in it.
    static This alloc(uint x, uint y, uint z) { return __allocate(3 + ELEMENT_RANK, x, y, z, COMPONENTS, 0); }
    /// A new tensor of four dimensions, with nothing written in it.
    static This alloc(uint x, uint y, uint z, uint w) { return __allocate(4 + ELEMENT_RANK, x, y, z, w, COMPONENTS); }

    /// A new tensor of five dimensions, with nothing written in it.
    static This alloc(uint i0, uint i1, uint i2, uint i3, uint i4)
    {
        static_assert(ELEMENT_RANK == 0, "a tensor has at most 5 dimensions, and a vector element takes one");
        return __allocate(5, i0, i1, i2, i3, i4);
    }

    /// A new tensor with the shape of `other`, with nothing written in it.
    static This emptyLike(This other)
    {
        return __allocate(other.dims(), other.size(0), other.size(1), other.size(2), other.size(3), other.size(4));
    }

    /// A new tensor of zeros, with the shape of `other`.
    static This zerosLike(This other)
    {
        let result = emptyLike(other);
        result.fillZero();
        return result;
    }

    /// Sets every element to zero.
    void fillZero() { fillValue(__zero<T>()); }

    /// Sets every element to `val`.
    void fillValue(T val)
    {
        let blocks = (__elementCount(getView()) + 255) / 256;
        if (blocks > 0)
            __dispatch_kernel(__fillTensor<T>, uint3(blocks, 1, 1), uint3(256, 1, 1))(getView(), val);
    }
}

/// Waits for the kernels that the host function has launched. Here each launch has ended when it returns.
[__host_only] void syncTorchCudaStream() {}
