// Resources reached through descriptors. They check, and cannot run.

/// What a descriptor refers to.
enum DescriptorKind
{
    Unknown, Texture, CombinedTextureSampler, ConstantBuffer, StorageBuffer, Sampler, AccelerationStructure,
    UniformTexelBuffer, StorageTexelBuffer, Buffer = 4
}

/// What may be done through a descriptor.
enum DescriptorAccess { Unknown = -1, Read, ReadWrite, Write, RasterizerOrdered, Feedback }

/// A resource that a descriptor can refer to.
interface IOpaqueDescriptor
{
    /// What it is.
    static const DescriptorKind kind;
    /// What may be done with it.
    static const DescriptorAccess descriptorAccess;
}

/// Plain data that stands for a resource, and is used as one.
[__transparent]
struct DescriptorHandle<T : IOpaqueDescriptor> : IComparable
{
    uint64_t __bits;
    property __value : T { get { return getDescriptorFromHandle(this); } }

    /// The handle with these bits.
    __init(uint2 handleValue) { __bits = reinterpret<uint64_t>(handleValue); }
    /// The handle with these bits.
    __init(uint64_t handleValue) { __bits = handleValue; }
    /// The handle of a heap's entry.
    __implicit_conversion(10) __init(__DynamicResource resource);
    /// Whether the two have the same bits.
    bool equals(This other) { return __bits == other.__bits; }
    /// Orders handles by their bits.
    bool lessThan(This other) { return __bits < other.__bits; }
    /// Orders handles by their bits.
    bool lessThanOrEquals(This other) { return __bits <= other.__bits; }
}

/// Which of Vulkan's descriptor sets handles refer to.
enum BindlessDescriptorOptions { None, VkMutable }

/// The resource that a handle stands for.
T getDescriptorFromHandle<T : IOpaqueDescriptor>(DescriptorHandle<T> handleValue);
/// The resource that a handle stands for, by the target's own rule.
T defaultGetDescriptorFromHandle<T : IOpaqueDescriptor>(
    DescriptorHandle<T> handleValue, BindlessDescriptorOptions bindlessOptions = BindlessDescriptorOptions.VkMutable);
/// The resource that a handle stands for.
__prefix T operator *<T : IOpaqueDescriptor>(DescriptorHandle<T> value) { return getDescriptorFromHandle(value); }
/// Marks a handle as differing between the lanes of a wave.
DescriptorHandle<T> nonuniform<T : IOpaqueDescriptor>(DescriptorHandle<T> ptr) { return ptr; }
/// Marks an index into an array of resources as differing between the lanes of a wave.
[Differentiable] T NonUniformResourceIndex<T>(T index) { return index; }

/// A resource whose type is chosen where it is used.
[__builtin_type("opaque")]
struct __DynamicResource
{
    /// The resource as a `T`.
    T as<T : IOpaqueDescriptor>();
    /// The resource as a `T`.
    T asOpaqueDescriptor<T : IOpaqueDescriptor>();
}

/// An entry of the resource heap.
typealias UntypedResourceHandle = __DynamicResource;
/// An entry of the sampler heap.
typealias UntypedSamplerHandle = __DynamicResource;

struct __DescriptorHeap
{
    __subscript(uint index) -> __DynamicResource { get; }
}

/// Every resource that the application has made reachable by index.
static const __DescriptorHeap ResourceDescriptorHeap = {};
/// Every sampler that the application has made reachable by index.
static const __DescriptorHeap SamplerDescriptorHeap = {};
