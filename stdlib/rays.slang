// Ray tracing. It checks, and cannot run.

#include "resources.slangh"

/// A ray, and the part of it that is searched.
struct RayDesc
{
    /// Where it starts.
    float3 Origin;
    /// The nearest distance that counts.
    float TMin;
    /// Where it points.
    float3 Direction;
    /// The farthest distance that counts.
    float TMax;
}

/// Where a ray met a triangle.
struct BuiltInTriangleIntersectionAttributes
{
    /// The weights of the second and third vertices.
    float2 barycentrics;
}

/// A scene that rays are traced against.
[__builtin_type("opaque")]
struct RaytracingAccelerationStructure : IOpaqueDescriptor
{
    /// Reaches the scene through a descriptor.
    DESCRIPTOR(AccelerationStructure, Read)
    /// The scene at an address.
    __init(uint64_t address);
}

#define CONSTANT(name, value) static const uint name = value;

/// The type of the `RAY_FLAG_` bits.
typealias RAY_FLAG = uint;
/// No flag.
CONSTANT(RAY_FLAG_NONE, 0x00)
/// Treats all geometry as opaque.
CONSTANT(RAY_FLAG_FORCE_OPAQUE, 0x01)
/// Treats no geometry as opaque.
CONSTANT(RAY_FLAG_FORCE_NON_OPAQUE, 0x02)
/// Stops at the first hit that is accepted.
CONSTANT(RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH, 0x04)
/// Runs no closest-hit shader.
CONSTANT(RAY_FLAG_SKIP_CLOSEST_HIT_SHADER, 0x08)
/// Ignores triangles that face away.
CONSTANT(RAY_FLAG_CULL_BACK_FACING_TRIANGLES, 0x10)
/// Ignores triangles that face the ray.
CONSTANT(RAY_FLAG_CULL_FRONT_FACING_TRIANGLES, 0x20)
/// Ignores opaque geometry.
CONSTANT(RAY_FLAG_CULL_OPAQUE, 0x40)
/// Ignores geometry that is not opaque.
CONSTANT(RAY_FLAG_CULL_NON_OPAQUE, 0x80)
/// Ignores triangles.
CONSTANT(RAY_FLAG_SKIP_TRIANGLES, 0x100)
/// Ignores procedural geometry.
CONSTANT(RAY_FLAG_SKIP_PROCEDURAL_PRIMITIVES, 0x200)
/// Reads opacity micromaps as having two states.
CONSTANT(RAY_FLAG_FORCE_OMM_2_STATE, 0x400)

/// The type of the `RAYQUERY_FLAG_` bits.
typealias RAYQUERY_FLAG = uint;
/// No flag.
CONSTANT(RAYQUERY_FLAG_NONE, 0)
/// Lets the query meet opacity micromaps.
CONSTANT(RAYQUERY_FLAG_ALLOW_OPACITY_MICROMAPS, 1)

/// The ray hit the front of a triangle.
CONSTANT(HIT_KIND_TRIANGLE_FRONT_FACE, 254)
/// The ray hit the back of a triangle.
CONSTANT(HIT_KIND_TRIANGLE_BACK_FACE, 255)

/// The type of what `CommittedStatus` gives.
typealias COMMITTED_STATUS = uint;
/// The query has no hit.
CONSTANT(COMMITTED_NOTHING, 0)
/// The query's hit is on a triangle.
CONSTANT(COMMITTED_TRIANGLE_HIT, 1)
/// The query's hit is on procedural geometry.
CONSTANT(COMMITTED_PROCEDURAL_PRIMITIVE_HIT, 2)

/// The type of what `CandidateType` gives.
typealias CANDIDATE_TYPE = uint;
/// The candidate is a triangle that is not opaque.
CONSTANT(CANDIDATE_NON_OPAQUE_TRIANGLE, 0)
/// The candidate is the box round procedural geometry.
CONSTANT(CANDIDATE_PROCEDURAL_PRIMITIVE, 1)

#define SCENE RaytracingAccelerationStructure AccelerationStructure
#define HIT_GROUP uint RayContributionToHitGroupIndex, uint MultiplierForGeometryContributionToHitGroupIndex
#define TRACE SCENE, uint RayFlags, uint InstanceInclusionMask, HIT_GROUP, uint MissShaderIndex, RayDesc Ray

/// Traces a ray, and runs the shaders of what it meets.
void TraceRay<P>(TRACE, inout P Payload);
/// Traces a ray through a moving scene.
void TraceMotionRay<P>(TRACE, float CurrentTime, inout P Payload);
/// Runs a callable shader.
void CallShader<P>(uint shaderIndex, inout P payload);
/// Reports an intersection, and says whether it was accepted.
bool ReportHit<A>(float tHit, uint hitKind, A attributes);
/// Reports an intersection with integer attributes, and says whether it was accepted.
bool ReportHitOptix<each T : __BuiltinIntegerType>(float tHit, uint hitKind, expand each T attribs);
/// Rejects the current intersection, and ends the any-hit shader.
void IgnoreHit();
/// Accepts the current intersection, and ends the search.
void AcceptHitAndEndSearch();

/// The ray's index within its launch.
uint3 DispatchRaysIndex();
/// The size of the launch.
uint3 DispatchRaysDimensions();
/// The nearest distance that counts.
float RayTMin();
/// The distance of the current hit.
float RayTCurrent();
/// The ray's time, in a moving scene.
float RayCurrentTime();
/// The flags that the ray was traced with.
uint RayFlags();
/// Where the ray starts, in world space.
float3 WorldRayOrigin();
/// Where the ray points, in world space.
float3 WorldRayDirection();
/// How the hit was reported.
uint HitKind();
/// The transform of the instance that was hit.
float3x4 ObjectToWorld();
/// The inverse transform of the instance that was hit.
float3x4 WorldToObject();
/// A vertex of the triangle that was hit, in object space.
float3 HitTriangleVertexPosition(uint index);

#define HIT_FACTS(prefix) \
    uint prefix##InstanceIndex(); \
    uint prefix##InstanceID(); \
    uint prefix##GeometryIndex(); \
    uint prefix##PrimitiveIndex(); \
    float3 prefix##ObjectRayOrigin(); \
    float3 prefix##ObjectRayDirection(); \
    float3x4 prefix##ObjectToWorld3x4(); \
    float4x3 prefix##ObjectToWorld4x3(); \
    float3x4 prefix##WorldToObject3x4(); \
    float4x3 prefix##WorldToObject4x3();
#define SHAPE_FACTS \
    int GetClusterID(); \
    bool IsSphereHit(); \
    bool IsLssHit(); \
    float4 GetSpherePositionAndRadius(); \
    float2x4 GetLssPositionsAndRadii();

/// Which geometry was hit, or how it lies in the world.
HIT_FACTS()
/// Describes a hit on a cluster, a sphere or a swept sphere.
SHAPE_FACTS

/// The kinds of transform in OptiX's scene graph.
enum TRAVERSABLE_TRANSFORM_TYPE : uint
{
    TRAVERSABLE_TRANSFORM_TYPE_NONE, TRAVERSABLE_TRANSFORM_TYPE_STATIC, TRAVERSABLE_TRANSFORM_TYPE_MATRIX_MOTION,
    TRAVERSABLE_TRANSFORM_TYPE_SRT_MOTION, TRAVERSABLE_TRANSFORM_TYPE_INSTANCE
}

/// The number of transforms above the hit.
uint GetTransformListSize();
/// One of the transforms above the hit.
uint64_t GetTransformListHandle(uint index);
/// The kind of a transform.
TRAVERSABLE_TRANSFORM_TYPE GetTraversableTransformType(uint64_t handle);
/// The user's id of an instance.
uint GetTraversableInstanceId(uint64_t handle);
/// What an instance refers to.
uint64_t GetTraversableChild(uint64_t handle);
/// The transform of an instance.
float3x4 GetTraversableObjectToWorld(uint64_t handle);
/// The inverse transform of an instance.
float3x4 GetTraversableWorldToObject(uint64_t handle);
/// One instance of a scene.
uint64_t GetInstanceTraversable(uint64_t ias, uint instIdx);

#define QUERY_FACTS(prefix) \
    HIT_FACTS(prefix) \
    int prefix##ClusterID(); \
    uint prefix##InstanceContributionToHitGroupIndex(); \
    float2 prefix##TriangleBarycentrics(); \
    bool prefix##TriangleFrontFace(); \
    Array<float3, 3> prefix##GetIntersectionTriangleVertexPositions(); \
    float prefix##LssHitParameterNV(); \
    float2x4 prefix##LssObjectPositionsAndRadiiNV(); \
    float4 prefix##SphereObjectPositionAndRadiusNV(); \
    float2 prefix##RayBarycentrics(); \
    bool prefix##RayFrontFace(); \
    int prefix##RayGeometryIndex(); \
    int prefix##RayInstanceCustomIndex(); \
    int prefix##RayInstanceId(); \
    uint prefix##RayInstanceShaderBindingTableRecordOffset(); \
    float3 prefix##RayObjectRayDirection(); \
    float3 prefix##RayObjectRayOrigin(); \
    float4x3 prefix##RayObjectToWorld(); \
    int prefix##RayPrimitiveIndex(); \
    float4x3 prefix##RayWorldToObject();

/// A ray's search, stepped through by the caller.
[__builtin_type("opaque")]
struct RayQuery<let rayFlagsGeneric : uint = 0, let rayQueryFlags : uint = 0>
{
    /// A query that has not started.
    __init();
    /// Starts a search.
    [mutating] void TraceRayInline(RaytracingAccelerationStructure accelerationStructure, uint rayFlags,
                                   uint instanceInclusionMask, RayDesc ray);
    /// Searches on, and says whether there is a candidate to judge.
    [mutating] bool Proceed();
    /// Ends the search.
    [mutating] void Abort();
    /// Accepts the candidate triangle.
    [mutating] void CommitNonOpaqueTriangleHit();
    /// Accepts a hit on the candidate procedural geometry.
    [mutating] void CommitProceduralPrimitiveHit(float t);

    /// The flags that the search started with.
    uint RayFlags();
    /// The nearest distance that counts.
    float RayTMin();
    /// Where the ray starts.
    float3 WorldRayOrigin();
    /// Where the ray points.
    float3 WorldRayDirection();

    /// Describes the candidate.
    uint CandidateType();
    float CandidateTriangleRayT();
    bool CandidateProceduralPrimitiveNonOpaque();
    bool CandidateIsNonOpaqueLssNV();
    bool CandidateIsNonOpaqueSphereNV();
    QUERY_FACTS(Candidate)

    /// Describes the nearest hit accepted so far.
    uint CommittedStatus();
    float CommittedRayT();
    bool CommittedIsLssNV();
    bool CommittedIsSphereNV();
    QUERY_FACTS(Committed)
}

#define HIT SCENE, uint InstanceIndex, uint GeometryIndex, uint PrimitiveIndex, uint HitKind

/// The outcome of a ray's search, before its shader runs.
[__builtin_type("opaque")]
struct HitObject
{
    /// Neither a hit nor a miss.
    __init();
    static HitObject MakeNop();
    /// Searches, and runs no closest-hit or miss shader.
    static HitObject TraceRay<P>(TRACE, inout P Payload);
    static HitObject TraceMotionRay<P>(TRACE, float CurrentTime, inout P Payload);
    /// A hit, with no search.
    static HitObject MakeHit<A>(HIT, HIT_GROUP, RayDesc Ray, A attributes);
    static HitObject MakeHit<A>(uint HitGroupRecordIndex, HIT, RayDesc Ray, A attributes);
    static HitObject MakeMotionHit<A>(HIT, HIT_GROUP, RayDesc Ray, float CurrentTime, A attributes);
    static HitObject MakeMotionHit<A>(uint HitGroupRecordIndex, HIT, RayDesc Ray, float CurrentTime, A attributes);
    /// A miss, with no search.
    static HitObject MakeMiss(uint MissShaderIndex, RayDesc Ray);
    static HitObject MakeMiss(uint RayFlags, uint MissShaderIndex, RayDesc Ray);
    static HitObject MakeMotionMiss(uint MissShaderIndex, RayDesc Ray, float CurrentTime);
    /// The hit that a query has accepted.
    static HitObject FromRayQuery<let flags : uint>(RayQuery<flags> Query);
    static HitObject FromRayQuery<let flags : uint, A>(RayQuery<flags> Query, uint CommittedCustomHitKind,
                                                       A CommittedCustomAttribs);
    /// Runs the closest-hit or miss shader.
    static void Invoke<P>(SCENE, HitObject HitOrMiss, inout P Payload);
    static void Invoke<P>(HitObject HitOrMiss, inout P Payload);
    /// Chooses the shader that `Invoke` runs.
    [mutating] void SetShaderTableIndex(uint RecordIndex);

    /// Which outcome it is.
    bool IsHit();
    bool IsMiss();
    bool IsNop();
    /// Describes the ray.
    RayDesc GetRayDesc();
    uint GetRayFlags();
    float GetRayTMin();
    float GetRayTCurrent();
    float GetCurrentTime();
    float3 GetWorldRayOrigin();
    float3 GetWorldRayDirection();
    /// Describes the hit.
    HIT_FACTS(Get)
    SHAPE_FACTS
    uint GetHitKind();
    A GetAttributes<A>();
    float4x3 GetObjectToWorld();
    float4x3 GetWorldToObject();
    /// Describes the hit's record in the shader table.
    uint GetShaderTableIndex();
    uint2 GetShaderRecordBufferHandle();
    uint LoadLocalRootTableConstant(uint RootConstantOffsetInBytes);
}

#define HINT uint CoherenceHint, uint NumCoherenceHintBitsFromLSB
#define REORDER(name) \
    void name(HINT); \
    void name(HitObject HitOrMiss); \
    void name(HitObject HitOrMiss, HINT);

/// Lets the GPU regroup threads so that those with like work run together.
REORDER(ReorderThread)
REORDER(MaybeReorderThread)
