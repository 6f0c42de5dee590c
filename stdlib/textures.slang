// Textures and samplers. They check, and cannot run.

#include "shapes.slangh"
#include "resources.slangh"

/// A scalar or vector that a texture can hold.
interface ITexelElement
{
    /// The type of one channel.
    associatedtype Element : ARITHMETIC;
    /// The number of channels.
    static const int elementCount;
}

/// How a texture is filtered and addressed.
[__builtin_type("opaque")]
struct SamplerState : IOpaqueDescriptor
{
    /// Reaches the sampler through a descriptor.
    DESCRIPTOR(Sampler, Unknown)
}

/// How a depth texture is filtered, addressed and compared.
[__builtin_type("opaque")]
struct SamplerComparisonState : IOpaqueDescriptor
{
    /// Reaches the sampler through a descriptor.
    DESCRIPTOR(Sampler, Unknown)
}

interface __ITextureShape
{
    static const int flavor;
    static const int dimensions;
    static const int planeDimensions;
}

interface __ITextureShape1D2D3D : __ITextureShape {}

#define SHAPE(name, Base, itsFlavor, coordinates, offsets) \
    struct name : Base \
    { \
        static const int flavor = itsFlavor; \
        static const int dimensions = coordinates; \
        static const int planeDimensions = offsets; \
    }

SHAPE(__Shape1D, __ITextureShape1D2D3D, 1, 1, 1)
SHAPE(__Shape2D, __ITextureShape1D2D3D, 2, 2, 2)
SHAPE(__Shape3D, __ITextureShape1D2D3D, 3, 3, 3)
SHAPE(__ShapeCube, __ITextureShape, 4, 3, 2)
SHAPE(__ShapeBuffer, __ITextureShape, 5, 1, 1)

// The values of `access`.
#define READ 0
#define READ_WRITE 1
#define WRITE 2
#define ORDERED 3
#define FEEDBACK 4

#define LOCATION(element) vector<element, Shape.dimensions + isArray>
#define DIRECTION vector<float, Shape.dimensions>
#define OFFSET vector<int, Shape.planeDimensions>

/// Any texture. Programs name it through `Texture2D`, `RWTexture3D`, `Buffer` and the like.
[__builtin_type("opaque")]
struct _Texture<T : ITexelElement, Shape : __ITextureShape, let isArray : int, let isMS : int, let sampleCount : int,
                let access : int, let isShadow : int, let isCombined : int, let format : int> : IOpaqueDescriptor
{
    /// Reaches the texture through a descriptor.
    DESCRIPTOR(Texture, Read)
    /// The type of a position in the texture.
    typealias TextureCoord = DIRECTION;
}

#define TEXTURE(name, Shape, isArray, isMS, access, isCombined) \
    typealias name<T : ITexelElement = float4, let sampleCount : int = 0, let format : int = 0> = \
        _Texture<T, Shape, isArray, isMS, sampleCount, access, 0, isCombined, format>;
#define FLAT_TEXTURES(prefix, access, isCombined) \
    TEXTURE(prefix##1D, __Shape1D, 0, 0, access, isCombined) \
    TEXTURE(prefix##1DArray, __Shape1D, 1, 0, access, isCombined) \
    TEXTURE(prefix##2D, __Shape2D, 0, 0, access, isCombined) \
    TEXTURE(prefix##2DArray, __Shape2D, 1, 0, access, isCombined) \
    TEXTURE(prefix##3D, __Shape3D, 0, 0, access, isCombined)
#define MULTISAMPLED_TEXTURES(prefix, access, isCombined) \
    TEXTURE(prefix##2DMS, __Shape2D, 0, 1, access, isCombined) \
    TEXTURE(prefix##2DMSArray, __Shape2D, 1, 1, access, isCombined)
#define SAMPLED_TEXTURES(prefix, isCombined) \
    FLAT_TEXTURES(prefix, READ, isCombined) \
    MULTISAMPLED_TEXTURES(prefix, READ, isCombined) \
    TEXTURE(prefix##Cube, __ShapeCube, 0, 0, READ, isCombined) \
    TEXTURE(prefix##CubeArray, __ShapeCube, 1, 0, READ, isCombined)

/// A texture that is loaded from or sampled.
SAMPLED_TEXTURES(Texture, 0)
/// A texture together with its sampler.
SAMPLED_TEXTURES(Sampler, 1)
/// A texture that is read and written by texel.
FLAT_TEXTURES(RWTexture, READ_WRITE, 0)
MULTISAMPLED_TEXTURES(RWTexture, READ_WRITE, 0)
/// A texture that is only written.
FLAT_TEXTURES(WTexture, WRITE, 0)
/// A writable texture whose accesses follow the order of rasterization.
FLAT_TEXTURES(RasterizerOrderedTexture, ORDERED, 0)
/// A writable texture together with its sampler.
FLAT_TEXTURES(RWSampler, READ_WRITE, 1)
MULTISAMPLED_TEXTURES(RWSampler, READ_WRITE, 1)
FLAT_TEXTURES(WSampler, WRITE, 1)
FLAT_TEXTURES(RasterizerOrderedSampler, ORDERED, 1)
/// A record of which parts of a texture were sampled.
TEXTURE(FeedbackTexture2D, __Shape2D, 0, 0, FEEDBACK, 0)
TEXTURE(FeedbackTexture2DArray, __Shape2D, 1, 0, FEEDBACK, 0)

#define DEPTH_TEXTURE(suffix, Shape, isArray, isMS) \
    typealias DepthTexture##suffix<let format : int = 0> = _Texture<float, Shape, isArray, isMS, 0, READ, 1, 0, format>; \
    typealias Sampler##suffix##Shadow<let format : int = 0> = _Texture<float, Shape, isArray, isMS, 0, READ, 1, 1, format>;

/// A texture of depths, which sampling compares with a value.
DEPTH_TEXTURE(1D, __Shape1D, 0, 0)
DEPTH_TEXTURE(1DArray, __Shape1D, 1, 0)
DEPTH_TEXTURE(2D, __Shape2D, 0, 0)
DEPTH_TEXTURE(2DArray, __Shape2D, 1, 0)
DEPTH_TEXTURE(2DMS, __Shape2D, 0, 1)
DEPTH_TEXTURE(2DMSArray, __Shape2D, 1, 1)
DEPTH_TEXTURE(3D, __Shape3D, 0, 0)
DEPTH_TEXTURE(Cube, __ShapeCube, 0, 0)
DEPTH_TEXTURE(CubeArray, __ShapeCube, 1, 0)

#define TEXEL_BUFFER(name, access) \
    typealias name<T : ITexelElement = float4, let format : int = 0> = _Texture<T, __ShapeBuffer, 0, 0, 0, access, 0, 0, format>;

/// An array of formatted texels that is read.
TEXEL_BUFFER(Buffer, READ)
/// An array of formatted texels that is read and written.
TEXEL_BUFFER(RWBuffer, READ_WRITE)
/// A writable array of formatted texels whose accesses follow the order of rasterization.
TEXEL_BUFFER(RasterizerOrderedBuffer, ORDERED)

// An extension of the textures that match: `free` lists the parameters among the other arguments.
#define TEXTURES(free, Shape, isArray, isMS, access, isCombined) \
    extension<T : ITexelElement, let sampleCount : int, let isShadow : int, let format : int, UNWRAP free> \
        _Texture<T, Shape, isArray, isMS, sampleCount, access, isShadow, isCombined, format>
#define ANY_SHAPE Shape : __ITextureShape, let isArray : int

#define WITH_STATUS(Result, name, ...) \
    Result name(__VA_ARGS__); \
    Result name(__VA_ARGS__, out uint status);
#define WITH_OFFSET(Result, name, ...) \
    Result name(__VA_ARGS__); \
    WITH_STATUS(Result, name, __VA_ARGS__, OFFSET offset)
#define WITH_CLAMP(Result, name, ...) \
    Result name(__VA_ARGS__); \
    Result name(__VA_ARGS__, OFFSET offset); \
    WITH_STATUS(Result, name, __VA_ARGS__, OFFSET offset, float clamp)
#define GATHER(name, ...) \
    WITH_STATUS(CHANNELS, name, __VA_ARGS__) \
    WITH_STATUS(CHANNELS, name, __VA_ARGS__, OFFSET offset) \
    WITH_STATUS(CHANNELS, name, __VA_ARGS__, OFFSET offset1, OFFSET offset2, OFFSET offset3, OFFSET offset4)
#define GATHERS(name, ...) \
    GATHER(name, __VA_ARGS__) GATHER(name##Red, __VA_ARGS__) GATHER(name##Green, __VA_ARGS__) \
    GATHER(name##Blue, __VA_ARGS__) GATHER(name##Alpha, __VA_ARGS__)
#define CHANNELS __Channels<T>
typealias __Channels<T : ITexelElement> = vector<T.Element, 4>;

// WHERE(Sampler) gives the leading parameters: the sampler, unless the texture has its own, then the location.
#define SAMPLING(isCombined, WHERE) \
    TEXTURES((ANY_SHAPE), Shape, isArray, 0, READ, isCombined) \
    { \
        WITH_CLAMP(T, Sample, WHERE(SamplerState, LOCATION(float))) \
        WITH_CLAMP(T, SampleBias, WHERE(SamplerState, LOCATION(float)), float bias) \
        WITH_CLAMP(T, SampleGrad, WHERE(SamplerState, LOCATION(float)), DIRECTION gradX, DIRECTION gradY) \
        WITH_OFFSET(T, SampleLevel, WHERE(SamplerState, LOCATION(float)), float level) \
        WITH_OFFSET(T, SampleLevelZero, WHERE(SamplerState, LOCATION(float))) \
        WITH_CLAMP(float, SampleCmp, WHERE(SamplerComparisonState, LOCATION(float)), float compareValue) \
        WITH_CLAMP(float, SampleCmpBias, WHERE(SamplerComparisonState, LOCATION(float)), float compareValue, float bias) \
        WITH_CLAMP(float, SampleCmpGrad, WHERE(SamplerComparisonState, LOCATION(float)), float compareValue, \
                   DIRECTION gradX, DIRECTION gradY) \
        WITH_OFFSET(float, SampleCmpLevel, WHERE(SamplerComparisonState, LOCATION(float)), float compareValue, float level) \
        WITH_OFFSET(float, SampleCmpLevelZero, WHERE(SamplerComparisonState, LOCATION(float)), float compareValue) \
        GATHERS(Gather, WHERE(SamplerState, LOCATION(float))) \
        GATHERS(GatherCmp, WHERE(SamplerComparisonState, LOCATION(float)), T.Element compareValue) \
        float CalculateLevelOfDetail(WHERE(SamplerState, DIRECTION)); \
        float CalculateLevelOfDetailUnclamped(WHERE(SamplerState, DIRECTION)); \
    }
#define SEPARATE(Sampler, ...) Sampler s, __VA_ARGS__ location
#define COMBINED(Sampler, ...) __VA_ARGS__ location

/// Filters the texels around a location with a sampler.
SAMPLING(0, SEPARATE)
/// Filters the texels around a location with the texture's own sampler.
SAMPLING(1, COMBINED)

TEXTURES((ANY_SHAPE, let isCombined : int), Shape, isArray, 0, READ, isCombined)
{
    /// The level of detail that a comparing sample would use.
    float CalculateLevelOfDetail(SamplerComparisonState s, DIRECTION location);
    float CalculateLevelOfDetailUnclamped(SamplerComparisonState s, DIRECTION location);
    /// Reads a texel. The last coordinate is the mip level.
    WITH_OFFSET(T, Load, vector<int, Shape.dimensions + isArray + 1> location)
    /// A texel of the first mip level.
    __subscript(LOCATION(uint) location) -> T { get; }
}

TEXTURES((let isCombined : int), __ShapeBuffer, 0, 0, READ, isCombined)
{
    /// Reads a texel.
    WITH_STATUS(T, Load, int location)
}

TEXTURES((let isArray : int, let access : int, let isCombined : int), __Shape2D, isArray, 1, access, isCombined)
{
    /// Reads one sample of a texel.
    T Load(vector<int, isArray + 2> location, int sampleIndex);
    T Load(vector<int, isArray + 3> locationAndSampleIndex);
    WITH_STATUS(T, Load, vector<int, isArray + 2> location, int sampleIndex, int2 offset)
    /// One sample of a texel.
    __subscript(vector<uint, isArray + 2> location) -> T { get; }
    __subscript(vector<uint, isArray + 2> location, int sampleIndex) -> T { [nonmutating] ref; }
    /// Where a sample lies within its texel.
    float2 GetSamplePosition(int s);
}

#define WRITABLE(access) \
    TEXTURES((ANY_SHAPE, let isCombined : int), Shape, isArray, 0, access, isCombined) \
    { \
        WITH_STATUS(T, Load, LOCATION(int) location) \
        WITH_STATUS(T, Load, LOCATION(int) location, LOCATION(int) offset) \
        void Store(LOCATION(uint) location, T newValue); \
        __subscript(LOCATION(uint) location) -> T { [nonmutating] ref; } \
        float InterlockedAddF32(LOCATION(uint) coord, float value); \
        void InterlockedAddF32(LOCATION(uint) coord, float value, out float originalValue); \
    }

/// Reads or writes a texel.
WRITABLE(READ_WRITE)
WRITABLE(ORDERED)

TEXTURES((ANY_SHAPE, let isCombined : int), Shape, isArray, 0, WRITE, isCombined)
{
    /// Writes a texel.
    void Store(LOCATION(uint) location, T newValue);
}

#define SIZES_1(E) out E width
#define SIZES_1_ARRAY(E) SIZES_1(E), out E elements
#define SIZES_2(E) SIZES_1(E), out E height
#define SIZES_2_ARRAY(E) SIZES_2(E), out E elements
#define SIZES_3(E) SIZES_2(E), out E depth
#define SIZES_2_SAMPLES(E) SIZES_2(E), out E numberOfSamples
#define SIZES_2_ARRAY_SAMPLES(E) SIZES_2_ARRAY(E), out E numberOfSamples
#define DIMENSIONS_AS(E, SIZES) \
    void GetDimensions(SIZES(E)); \
    void GetDimensions(uint mipLevel, SIZES(E), out E numberOfLevels);
#define DIMENSIONS(Shape, isArray, isMS, SIZES) \
    TEXTURES((let access : int, let isCombined : int), Shape, isArray, isMS, access, isCombined) \
    { \
        DIMENSIONS_AS(uint, SIZES) DIMENSIONS_AS(int, SIZES) DIMENSIONS_AS(float, SIZES) \
    }

/// The texture's size, in texels.
DIMENSIONS(__Shape1D, 0, 0, SIZES_1)
DIMENSIONS(__Shape1D, 1, 0, SIZES_1_ARRAY)
DIMENSIONS(__Shape2D, 0, 0, SIZES_2)
DIMENSIONS(__Shape2D, 1, 0, SIZES_2_ARRAY)
DIMENSIONS(__Shape2D, 0, 1, SIZES_2_SAMPLES)
DIMENSIONS(__Shape2D, 1, 1, SIZES_2_ARRAY_SAMPLES)
DIMENSIONS(__Shape3D, 0, 0, SIZES_3)
DIMENSIONS(__ShapeCube, 0, 0, SIZES_2)
DIMENSIONS(__ShapeCube, 1, 0, SIZES_2_ARRAY)
DIMENSIONS(__ShapeBuffer, 0, 0, SIZES_1)

#define FEEDBACK_KIND(name) \
    struct name : ITexelElement \
    { \
        typealias Element = uint; \
        static const int elementCount = 1; \
    }

/// Feedback that records the most detailed mip level sampled.
FEEDBACK_KIND(SAMPLER_FEEDBACK_MIN_MIP)
/// Feedback that records each region of each mip level sampled.
FEEDBACK_KIND(SAMPLER_FEEDBACK_MIP_REGION_USED)

#define FEEDBACK_OF(name, Sampled, Location, ...) \
    void name<S : ITexelElement>(Sampled<S> tex, SamplerState samp, Location location, __VA_ARGS__);
#define FEEDBACKS(isArray, Sampled, Location) \
    TEXTURES((let isCombined : int), __Shape2D, isArray, 0, FEEDBACK, isCombined) \
    { \
        FEEDBACK_OF(WriteSamplerFeedback, Sampled, Location, float clamp = 0) \
        FEEDBACK_OF(WriteSamplerFeedbackBias, Sampled, Location, float bias, float clamp = 0) \
        FEEDBACK_OF(WriteSamplerFeedbackGrad, Sampled, Location, Location ddx, Location ddy, float clamp = 0) \
        FEEDBACK_OF(WriteSamplerFeedbackLevel, Sampled, Location, float lod) \
    }

/// Records what a sample of `tex` would read.
FEEDBACKS(0, Texture2D, float2)
FEEDBACKS(1, Texture2DArray, float3)

/// Whether a sample's status says that all its texels were in memory.
bool CheckAccessFullyMapped(uint status);

/// An attachment of the render pass, read at the current pixel.
[__builtin_type("opaque")]
struct SubpassInput<T = float4>
{
    /// Reads the current pixel.
    T SubpassLoad();
}

/// A multisampled attachment of the render pass, read at the current pixel.
[__builtin_type("opaque")]
struct SubpassInputMS<T = float4>
{
    /// Reads one sample of the current pixel.
    T SubpassLoad(int sample);
}
