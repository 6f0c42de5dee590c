// What the graphics stages add. It checks, and cannot run.

#include "shapes.slangh"

#define SCREEN_DERIVATIVES(name) \
    ALL_SHAPES(UNARY, FLOAT, PLAIN, name, p, ;) \
    ALL_SHAPES(UNARY, FLOAT, PLAIN, name##_coarse, p, ;) \
    ALL_SHAPES(UNARY, FLOAT, PLAIN, name##_fine, p, ;)

/// The change in `p` from one pixel to the next along x.
SCREEN_DERIVATIVES(ddx)
/// The change in `p` from one pixel to the next along y.
SCREEN_DERIVATIVES(ddy)
/// `abs(ddx(p)) + abs(ddy(p))`.
SCREEN_DERIVATIVES(fwidth)

#define CLIP(GENERICS, OF, unused) void clip<GENERICS(FLOAT)>(OF(T) x);
#define ATTRIBUTE(GENERICS, OF, name, parameters) OF(T) name<GENERICS(__BuiltinType)>(OF(T) x UNWRAP parameters);

/// Discards the pixel if any element is negative.
ALL_SHAPES(CLIP, )
/// An input, interpolated at the centroid of the covered samples.
ALL_SHAPES(ATTRIBUTE, EvaluateAttributeAtCentroid, ())
/// An input, interpolated at one sample.
ALL_SHAPES(ATTRIBUTE, EvaluateAttributeAtSample, (, uint sampleindex))
/// An input, interpolated at an offset from the pixel's centre, in sixteenths of a pixel.
ALL_SHAPES(ATTRIBUTE, EvaluateAttributeSnapped, (, int2 offset))
/// An input's value at one vertex of the primitive.
ALL_SHAPES(ATTRIBUTE, GetAttributeAtVertex, (, uint vertexIndex))

/// Whether this lane runs only so that its neighbours have screen derivatives.
bool IsHelperLane();
/// The number of samples in a pixel of the render target.
uint GetRenderTargetSampleCount();
/// Where a sample lies within a pixel of the render target.
float2 GetRenderTargetSamplePosition(int Index);
/// Starts the part of a pixel shader that runs in the order of rasterization.
void beginInvocationInterlock();
/// Ends the part of a pixel shader that runs in the order of rasterization.
void endInvocationInterlock();

#define STREAM(name) \
    [__builtin_type("opaque")] \
    struct name<T> \
    { \
        void Append(T value); \
        void RestartStrip(); \
    }

/// The points that a geometry shader emits.
STREAM(PointStream)
/// The line strips that a geometry shader emits.
STREAM(LineStream)
/// The triangle strips that a geometry shader emits.
STREAM(TriangleStream)

#define STAGE_ARRAY(name, accessor) \
    [__builtin_type("opaque")] \
    struct name<T, let N : int> \
    { \
        __subscript(uint index) -> T { accessor; } \
    }

/// The control points that a hull shader reads.
STAGE_ARRAY(InputPatch, get)
/// The control points that a hull shader made.
STAGE_ARRAY(OutputPatch, get)
/// The vertices that a mesh shader writes.
STAGE_ARRAY(OutputVertices, [nonmutating] ref)
/// The vertex indices of the primitives that a mesh shader writes.
STAGE_ARRAY(OutputIndices, [nonmutating] ref)
/// The attributes of the primitives that a mesh shader writes.
STAGE_ARRAY(OutputPrimitives, [nonmutating] ref)

/// Says how many vertices and primitives a mesh shader writes.
void SetMeshOutputCounts(uint vertexCount, uint primitiveCount);
/// Launches mesh shaders from an amplification shader.
void DispatchMesh<P>(uint threadGroupCountX, uint threadGroupCountY, uint threadGroupCountZ, P meshPayload);

#define TESSELLATION(name, Edges, Scale, Inside) \
    void name(Edges RawEdgeFactors, Scale InsideScale, out Edges RoundedEdgeTessFactors, \
              out Inside RoundedInsideTessFactors, out Inside UnroundedInsideTessFactors);
#define TESSELLATIONS(name, ...) \
    TESSELLATION(name##Avg, __VA_ARGS__) TESSELLATION(name##Min, __VA_ARGS__) TESSELLATION(name##Max, __VA_ARGS__)

/// Rounds a quad patch's tessellation factors, with an inside scale for each axis.
TESSELLATIONS(Process2DQuadTessFactors, float4, float2, float2)
/// Rounds a quad patch's tessellation factors.
TESSELLATIONS(ProcessQuadTessFactors, float4, float, float2)
/// Rounds a triangle patch's tessellation factors.
TESSELLATIONS(ProcessTriTessFactors, float3, float, float)
/// Rounds an isoline's tessellation factors.
void ProcessIsolineTessFactors(float RawDetailFactor, float RawDensityFactor, out float RoundedDetailFactor,
                               out float RoundedDensityFactor);
