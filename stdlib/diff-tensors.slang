// Tensors with gradients.

#include "shapes.slangh"

// Everything here comes for one index and for a vector of them. A form's INDEX(element) is the index's type, and
// GENERICS(constraint) its generic parameters.
#define REQUIRE_READ(GENERICS, INDEX, name) T name<GENERICS(FLOAT)>(INDEX(uint) i);
#define REQUIRE_WRITE(GENERICS, INDEX, name) void name<GENERICS(FLOAT)>(INDEX(uint) i, T derivative);

/// Where a `DiffTensorView` keeps its derivatives, and how its loads and stores move them.
interface IDiffTensorWrapper
{
    /// The derivative of a loaded element.
    UP_TO_VECTORS(REQUIRE_READ, load_forward)
    /// Takes the gradient of a loaded element.
    UP_TO_VECTORS(REQUIRE_WRITE, load_backward)
    /// Takes the derivative of a stored element.
    UP_TO_VECTORS(REQUIRE_WRITE, store_forward)
    /// The gradient of a stored element.
    UP_TO_VECTORS(REQUIRE_READ, store_backward)
    /// The derivative of an element that is loaded once.
    UP_TO_VECTORS(REQUIRE_READ, loadOnce_forward)
    /// Takes the gradient of an element that is loaded once.
    UP_TO_VECTORS(REQUIRE_WRITE, loadOnce_backward)
    /// Takes the derivative of an element that is stored once.
    UP_TO_VECTORS(REQUIRE_WRITE, storeOnce_forward)
    /// The gradient of an element that is stored once.
    UP_TO_VECTORS(REQUIRE_READ, storeOnce_backward)
}

#define READ(GENERICS, INDEX, name, ...) \
    T name<GENERICS(FLOAT)>(INDEX(uint) i) \
    { \
        let element = diff.__address(i); \
        __VA_ARGS__ \
    }
#define WRITE(GENERICS, INDEX, name, ...) \
    void name<GENERICS(FLOAT)>(INDEX(uint) i, T derivative) \
    { \
        let element = diff.__address(i); \
        __VA_ARGS__ \
    }

/// Keeps derivatives in a tensor of floats, and sums gradients into it atomically.
struct AtomicAdd : IDiffTensorWrapper
{
    /// The derivatives.
    TensorView<float> diff;

    /// Reads the derivative.
    UP_TO_VECTORS(READ, load_forward, return T(*element);)
    /// Adds to the gradient atomically.
    UP_TO_VECTORS(WRITE, load_backward, __atomicAdd(*element, float(derivative));)
    /// Writes the derivative.
    UP_TO_VECTORS(WRITE, store_forward, *element = float(derivative);)
    /// Takes the gradient out atomically, leaving zero.
    UP_TO_VECTORS(READ, store_backward, return T(__atomicExchange(*element, 0.0));)
    /// Reads the derivative.
    UP_TO_VECTORS(READ, loadOnce_forward, return T(*element);)
    /// Overwrites the gradient, with no atomic.
    UP_TO_VECTORS(WRITE, loadOnce_backward, __useOnce(element); *element = float(derivative);)
    /// Writes the derivative.
    UP_TO_VECTORS(WRITE, storeOnce_forward, *element = float(derivative);)
    /// Reads the gradient, and leaves it there.
    UP_TO_VECTORS(READ, storeOnce_backward, __useOnce(element); return T(*element);)
}

#define ONE_INDEX
#define MANY_INDICES <let N : int>
#define EACH_INDEX(FORM, name) FORM(name, name##One, ONE_INDEX, SCALAR_OF) FORM(name, name##Many, MANY_INDICES, VECTOR_OF)

#define LOAD(name, tag, generics, INDEX) \
    [ForwardDerivative(__##tag##Forward)] [BackwardDerivative(__##tag##Backward)] \
    T name generics(INDEX(uint) i) { return primal.load(i); } \
    DifferentialPair<T> __##tag##Forward generics(INDEX(uint) i) \
    { \
        return diffPair(primal.load(i), __slang_noop_cast<T.Differential>(diff.name##_forward<T>(i))); \
    } \
    void __##tag##Backward generics(INDEX(uint) i, T.Differential dOut) \
    { \
        diff.name##_backward<T>(i, __slang_noop_cast<T>(dOut)); \
    }

#define STORE(name, tag, generics, INDEX) \
    [ForwardDerivative(__##tag##Forward)] [BackwardDerivative(__##tag##Backward)] \
    void name generics(INDEX(uint) x, T val) { primal.store(x, val); } \
    void __##tag##Forward generics(INDEX(uint) x, DifferentialPair<T> val) \
    { \
        primal.store(x, val.p); \
        diff.name##_forward<T>(x, __slang_noop_cast<T>(val.d)); \
    } \
    void __##tag##Backward generics(INDEX(uint) x, inout DifferentialPair<T> val) \
    { \
        val = diffPair(val.p, __slang_noop_cast<T.Differential>(diff.name##_backward<T>(x))); \
    }

#define ELEMENT(index) \
    { \
        [Differentiable] get { return load(index); } \
        [Differentiable] [nonmutating] set { store(index, newValue); } \
    }

/// A tensor and its gradient. Derivatives flow through its loads and stores.
struct DiffTensorView<T : FLOAT = float, A : IDiffTensorWrapper = AtomicAdd>
{
    /// The values.
    TensorView<T> primal;
    /// The derivatives.
    A diff;

    /// Joins values and derivatives.
    __init(TensorView<T> primal, A diff)
    {
        this.primal = primal;
        this.diff = diff;
    }

    /// Values with no place for derivatives.
    __init(TensorView<T> primal) { this.primal = primal; }

    /// The number of dimensions.
    uint dims() { return primal.dims(); }
    /// The length of dimension `i`.
    uint size(uint i) { return primal.size(i); }
    /// The distance in bytes between neighbours along dimension `i`.
    uint stride(uint i) { return primal.stride(i); }

    /// Reads an element. Going backward, its gradient is added atomically.
    EACH_INDEX(LOAD, load)
    /// Reads an element that no other load of the launch reads. Going backward, its gradient is written with no atomic.
    EACH_INDEX(LOAD, loadOnce)
    /// Writes an element. Going backward, its gradient is taken out, leaving zero.
    EACH_INDEX(STORE, store)
    /// Writes an element that no other store of the launch writes. Going backward, its gradient is read with no atomic.
    EACH_INDEX(STORE, storeOnce)

    /// An element, through `load` and `store`.
    __subscript(uint index) -> T ELEMENT(index)
    /// An element, through `load` and `store`.
    __subscript(uint2 index) -> T ELEMENT(index)
    /// An element, through `load` and `store`.
    __subscript(uint3 index) -> T ELEMENT(index)
    /// An element, through `load` and `store`.
    __subscript(uint4 index) -> T ELEMENT(index)
    /// An element, through `load` and `store`.
    __subscript(uint x, uint y) -> T ELEMENT(uint2(x, y))
    /// An element, through `load` and `store`.
    __subscript(uint x, uint y, uint z) -> T ELEMENT(uint3(x, y, z))
    /// An element, through `load` and `store`.
    __subscript(uint x, uint y, uint z, uint w) -> T ELEMENT(uint4(x, y, z, w))
}
