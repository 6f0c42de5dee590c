// Operations among the 32 lanes of a warp. Each takes the active lanes, those of a `WaveMask`, or those of a `uint4`.

#include "shapes.slangh"

#define WAVE [__device_only]
#define VARYING [__device_only] [__varying]
#define ALL_LANES 0xffffffffu

/// A set of lanes, with one bit for each.
typealias WaveMask = uint;

/// The number of lanes in a wave: 32.
WAVE uint WaveGetLaneCount() { return 32; }
/// The thread's lane within its wave.
VARYING [__primitive("lane_index")] uint WaveGetLaneIndex();

/// The number of waves in the block.
WAVE uint WaveGetNumWaves()
{
    let size = cudaBlockDim();
    return (size.x * size.y * size.z + 31) / 32;
}

/// The index of the thread's wave within the block.
VARYING uint WaveGetWaveIndex()
{
    let at = cudaThreadIdx();
    let size = cudaBlockDim();
    return (at.x + size.x * (at.y + size.y * at.z)) / 32;
}

/// The lanes that control flow has brought here.
WAVE [__primitive("active_mask")] WaveMask WaveGetActiveMask();
/// The lanes that control flow has brought here.
WAVE WaveMask WaveGetConvergedMask() { return WaveGetActiveMask(); }

#define WIDE(mask) uint4(mask, 0, 0, 0)
#define THIS_LANE (1u << WaveGetLaneIndex())
#define EARLIER_LANES (THIS_LANE - 1)

/// The lanes that control flow has brought here, in `x`.
WAVE uint4 WaveGetActiveMulti() { return WIDE(WaveGetActiveMask()); }
/// The lanes that control flow has brought here, in `x`.
WAVE uint4 WaveGetConvergedMulti() { return WaveGetActiveMulti(); }
/// The mask of this lane alone.
VARYING uint4 WaveGetLaneEqMask() { return WIDE(THIS_LANE); }
/// The mask of the lanes before this one.
VARYING uint4 WaveGetLaneLtMask() { return WIDE(EARLIER_LANES); }
/// The mask of this lane and those before it.
VARYING uint4 WaveGetLaneLeMask() { return WIDE(EARLIER_LANES | THIS_LANE); }
/// The mask of this lane and those after it.
VARYING uint4 WaveGetLaneGeMask() { return WIDE(~EARLIER_LANES); }
/// The mask of the lanes after this one.
VARYING uint4 WaveGetLaneGtMask() { return WIDE(~(EARLIER_LANES | THIS_LANE)); }

#define SYNC(name) WAVE [__primitive("wave_sync")] void name(WaveMask mask);

/// Waits for the lanes of `mask`, and makes their writes visible to each other: CUDA's `__syncwarp(mask)`.
SYNC(AllMemoryBarrierWithWaveMaskSync)
/// Waits for the lanes of `mask`, and makes their writes to shared memory visible to each other.
SYNC(GroupMemoryBarrierWithWaveMaskSync)
/// Waits for the active lanes, and makes their writes visible to each other: CUDA's `__syncwarp()`.
WAVE void AllMemoryBarrierWithWaveSync() { AllMemoryBarrierWithWaveMaskSync(WaveGetActiveMask()); }
/// Waits for the active lanes, and makes their writes to shared memory visible to each other.
WAVE void GroupMemoryBarrierWithWaveSync() { AllMemoryBarrierWithWaveSync(); }

/// Whether this is the lowest lane of `mask`.
VARYING bool WaveMaskIsFirstLane(WaveMask mask) { return (mask & (0u - mask)) == THIS_LANE; }
/// Whether this is the lowest active lane.
VARYING bool WaveIsFirstLane() { return WaveMaskIsFirstLane(WaveGetActiveMask()); }

/// The lanes of `mask` in which the condition holds.
WAVE WaveMask WaveMaskBallot(WaveMask mask, bool condition) { return __waveBallot(mask, condition); }
/// The active lanes in which the condition holds, in `x`.
WAVE uint4 WaveActiveBallot(bool condition) { return WIDE(__waveBallot(WaveGetActiveMask(), condition)); }

#define VOTE(attributes, Result, maskName, activeName, ...) \
    attributes Result maskName(WaveMask mask, bool condition) { return __VA_ARGS__; } \
    attributes Result activeName(bool condition) { return maskName(WaveGetActiveMask(), condition); }

/// Whether the condition holds in every lane.
VOTE(WAVE, bool, WaveMaskAllTrue, WaveActiveAllTrue, __waveBallot(mask, !condition) == 0)
/// Whether the condition holds in some lane.
VOTE(WAVE, bool, WaveMaskAnyTrue, WaveActiveAnyTrue, __waveBallot(mask, condition) != 0)
/// The number of lanes in which the condition holds.
VOTE(WAVE, uint, WaveMaskCountBits, WaveActiveCountBits, __countBits(__waveBallot(mask, condition)))
/// The number of lanes before this one in which the condition holds.
VOTE(VARYING, uint, WaveMaskPrefixCountBits, WavePrefixCountBits, __countBits(__waveBallot(mask, condition) & EARLIER_LANES))
/// The number of lanes of `mask` before this one in which `value` is true.
VARYING uint WaveMultiPrefixCountBits(bool value, uint4 mask) { return WaveMaskPrefixCountBits(mask.x, value); }
/// The number of lanes in a mask.
uint _WaveCountBits(uint4 value) { return dot(countbits(value), uint4(1)); }

#define READ_LANE(GENERICS, OF, name) \
    WAVE OF(T) WaveMask##name<GENERICS(__BuiltinType)>(WaveMask mask, OF(T) value, int lane) \
    { \
        return __waveShuffle(mask, value, uint(lane) & 31); \
    } \
    WAVE OF(T) Wave##name<GENERICS(__BuiltinType)>(OF(T) value, int lane) \
    { \
        return __waveShuffle(WaveGetActiveMask(), value, uint(lane) & 31); \
    }

/// The value in another lane, which is the same one for the whole wave.
ALL_SHAPES(READ_LANE, ReadLaneAt)
/// The value in another lane, which is a compile-time constant.
ALL_SHAPES(READ_LANE, BroadcastLaneAt)
/// The value in another lane, which each lane chooses: CUDA's `__shfl_sync`.
ALL_SHAPES(READ_LANE, Shuffle)

// `mask` is a parameter of the first function and a local of the second.
#define WITH_AND_WITHOUT_MASK(GENERICS, OF, attributes, constraint, RESULT, maskName, activeName, ...) \
    attributes RESULT(OF) maskName<GENERICS(constraint)>(WaveMask mask, OF(T) value) { return __VA_ARGS__; } \
    attributes RESULT(OF) activeName<GENERICS(constraint)>(OF(T) value) \
    { \
        let mask = WaveGetActiveMask(); \
        return __VA_ARGS__; \
    }
#define SAME_TYPE(OF) OF(T)
#define TRUTH(OF) bool

/// The value in the lowest lane.
ALL_SHAPES(WITH_AND_WITHOUT_MASK, WAVE, __BuiltinType, SAME_TYPE, WaveMaskReadLaneFirst, WaveReadLaneFirst,
           __waveShuffle(mask, value, firstbitlow(mask)))

#define MATCH_ELEMENTS \
    { \
        WaveMask same = mask; \
        [ForceUnroll] for (int i = 0; i < N; i++) \
            same &= WaveMaskMatch(mask, value[i]); \
        return same; \
    }
#define MASK_MATCH(GENERICS, OF, ...) \
    VARYING WaveMask WaveMaskMatch<GENERICS(__BuiltinType)>(WaveMask mask, OF(T) value) __VA_ARGS__
#define MATCH(GENERICS, OF, unused) \
    VARYING uint4 WaveMatch<GENERICS(__BuiltinType)>(OF(T) value) { return WIDE(WaveMaskMatch(WaveGetActiveMask(), value)); }

/// The lanes of `mask` whose value has the same bits as this lane's.
SCALARS(MASK_MATCH, { return __waveMatchScalar(mask, value); })
VECTORS(MASK_MATCH, MATCH_ELEMENTS)
MATRICES(MASK_MATCH, MATCH_ELEMENTS)
/// The active lanes whose value has the same bits as this lane's, in `x`.
ALL_SHAPES(MATCH, )
/// Whether the value has the same bits in every lane.
ALL_SHAPES(WITH_AND_WITHOUT_MASK, WAVE, __BuiltinType, TRUTH, WaveMaskAllEqual, WaveActiveAllEqual,
           WaveMaskMatch(mask, value) == mask)

#define FROM_LANE(GENERICS, OF, name, parameters, ...) \
    WAVE OF(T) name<GENERICS(__BuiltinType)>(OF(T) value UNWRAP parameters) \
    { \
        let lane = WaveGetLaneIndex(); \
        return __waveShuffle(WaveGetActiveMask(), value, __VA_ARGS__); \
    }

/// The value in the lane `delta` places on, round the wave.
UP_TO_VECTORS(FROM_LANE, WaveRotate, (, uint delta), (lane + delta) & 31)
/// The value in the lane `delta` places on, round this lane's group of `clusterSize`.
UP_TO_VECTORS(FROM_LANE, WaveClusteredRotate, (, uint delta, uint clusterSize),
              (lane & ~(clusterSize - 1)) | ((lane + delta) & (clusterSize - 1)))
/// The value in the lane beside this one, in its group of four.
ALL_SHAPES(FROM_LANE, QuadReadAcrossX, (), lane ^ 1)
/// The value in the lane above or below this one, in its group of four.
ALL_SHAPES(FROM_LANE, QuadReadAcrossY, (), lane ^ 2)
/// The value in the lane opposite this one, in its group of four.
ALL_SHAPES(FROM_LANE, QuadReadAcrossDiagonal, (), lane ^ 3)
/// The value in one lane of this lane's group of four.
ALL_SHAPES(FROM_LANE, QuadReadLaneAt, (, uint quadLaneID), (lane & 28) | (quadLaneID & 3))

/// Whether the condition holds in some lane of this lane's group of four.
VARYING bool QuadAny(bool expr) { return ((WaveActiveBallot(expr).x >> (WaveGetLaneIndex() & 28)) & 15) != 0; }
/// Whether the condition holds in every lane of this lane's group of four.
VARYING bool QuadAll(bool expr) { return !QuadAny(!expr); }

// A full wave takes five shuffles. Any other set of lanes takes one for each lane.
#define ALGORITHMS(Name, combine) \
    X __waveReduce##Name<X>(uint mask, X value) \
    { \
        X result = value; \
        if (mask == ALL_LANES) \
        { \
            [ForceUnroll] for (uint round = 0; round < 5; round++) \
                result = combine(result, __waveShuffle(ALL_LANES, result, WaveGetLaneIndex() ^ (16u >> round))); \
        } \
        else \
        { \
            result = __waveShuffle(mask, value, firstbitlow(mask)); \
            for (uint rest = mask & (mask - 1); rest != 0; rest &= rest - 1) \
                result = combine(result, __waveShuffle(mask, value, firstbitlow(rest))); \
        } \
        return result; \
    } \
    X __waveScan##Name<X>(uint mask, X value, X identity) \
    { \
        let lane = WaveGetLaneIndex(); \
        X result = identity; \
        if (mask == ALL_LANES) \
        { \
            result = select(lane > 0, __waveShuffle(ALL_LANES, value, (lane - 1) & 31), identity); \
            [ForceUnroll] for (uint round = 0; round < 5; round++) \
            { \
                let earlier = __waveShuffle(ALL_LANES, result, (lane - (1u << round)) & 31); \
                result = select(lane >= (1u << round), combine(earlier, result), result); \
            } \
        } \
        else \
        { \
            for (uint rest = mask; rest != 0; rest &= rest - 1) \
            { \
                let other = firstbitlow(rest); \
                result = select(other < lane, combine(result, __waveShuffle(mask, value, other)), result); \
            } \
        } \
        return result; \
    }

ALGORITHMS(Sum, __add)
ALGORITHMS(Product, __multiply)
ALGORITHMS(Min, __min)
ALGORITHMS(Max, __max)
ALGORITHMS(BitAnd, __and)
ALGORITHMS(BitOr, __or)
ALGORITHMS(BitXor, __xor)

#define PARTITIONED(GENERICS, OF, constraint, name, ...) \
    VARYING OF(T) name<GENERICS(constraint)>(OF(T) value, uint4 mask) { return __VA_ARGS__; }

#define REDUCTION(Name, constraint) \
    ALL_SHAPES(WITH_AND_WITHOUT_MASK, WAVE, constraint, SAME_TYPE, WaveMask##Name, WaveActive##Name, \
               __waveReduce##Name(mask, value)) \
    ALL_SHAPES(PARTITIONED, constraint, WaveMulti##Name, __waveReduce##Name(mask.x, value))

/// The sum of the values of the lanes.
REDUCTION(Sum, ARITHMETIC)
/// The product of the values of the lanes.
REDUCTION(Product, ARITHMETIC)
/// The smallest of the values of the lanes.
REDUCTION(Min, ARITHMETIC)
/// The largest of the values of the lanes.
REDUCTION(Max, ARITHMETIC)
/// The bits that are set in every lane's value.
REDUCTION(BitAnd, LOGICAL)
/// The bits that are set in some lane's value.
REDUCTION(BitOr, LOGICAL)
/// The bits that are set in an odd number of the lanes' values.
REDUCTION(BitXor, LOGICAL)

#define SCAN_SHAPE(GENERICS, OF, Name, constraint, identity) \
    WITH_AND_WITHOUT_MASK(GENERICS, OF, VARYING, constraint, SAME_TYPE, WaveMaskPrefix##Name, WavePrefix##Name, \
                          __waveScan##Name(mask, value, OF(T)(identity))) \
    PARTITIONED(GENERICS, OF, constraint, WaveMultiPrefix##Name, WaveMaskPrefix##Name(mask.x, value)) \
    PARTITIONED(GENERICS, OF, constraint, WaveMultiPrefixExclusive##Name, WaveMaskPrefix##Name(mask.x, value))
#define SCAN(Name, constraint, identity) ALL_SHAPES(SCAN_SHAPE, Name, constraint, identity)

/// The sum of the values of the lanes before this one.
SCAN(Sum, ARITHMETIC, T(0))
/// The product of the values of the lanes before this one.
SCAN(Product, ARITHMETIC, T(1))
/// The smallest of the values of the lanes before this one.
SCAN(Min, ARITHMETIC, T.__highest())
/// The largest of the values of the lanes before this one.
SCAN(Max, ARITHMETIC, T.__lowest())
/// The bits that are set in the value of every lane before this one.
SCAN(BitAnd, LOGICAL, T(-1))
/// The bits that are set in the value of some lane before this one.
SCAN(BitOr, LOGICAL, T(0))
/// The bits that are set in an odd number of the values of the lanes before this one.
SCAN(BitXor, LOGICAL, T(0))

#define INCLUSIVE_SCAN(Name, constraint, combine) \
    ALL_SHAPES(PARTITIONED, constraint, WaveMultiPrefixInclusive##Name, combine(WaveMaskPrefix##Name(mask.x, value), value))

/// The sum of the values of the lanes of `mask` up to and with this one.
INCLUSIVE_SCAN(Sum, ARITHMETIC, __add)
/// The product of the values of the lanes of `mask` up to and with this one.
INCLUSIVE_SCAN(Product, ARITHMETIC, __multiply)
/// The smallest of the values of the lanes of `mask` up to and with this one.
INCLUSIVE_SCAN(Min, ARITHMETIC, __min)
/// The largest of the values of the lanes of `mask` up to and with this one.
INCLUSIVE_SCAN(Max, ARITHMETIC, __max)
/// The bits that are set in the value of every lane of `mask` up to and with this one.
INCLUSIVE_SCAN(BitAnd, LOGICAL, __and)
/// The bits that are set in the value of some lane of `mask` up to and with this one.
INCLUSIVE_SCAN(BitOr, LOGICAL, __or)
/// The bits that are set in an odd number of the values of the lanes of `mask` up to and with this one.
INCLUSIVE_SCAN(BitXor, LOGICAL, __xor)
