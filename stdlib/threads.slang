// A thread's place in its launch, and barriers.

#define AXES(place) uint3(place(0), place(1), place(2))

/// The thread's index within its block: CUDA's `threadIdx`.
[__device_only] [__varying] uint3 cudaThreadIdx() { return AXES(__threadIndex); }
/// The block's index within the grid: CUDA's `blockIdx`.
[__device_only] uint3 cudaBlockIdx() { return AXES(__blockIndex); }
/// The size of a block, in threads: CUDA's `blockDim`.
[__device_only] uint3 cudaBlockDim() { return AXES(__blockSize); }
/// The size of a block, in threads, as `[numthreads]` gives it.
[__device_only] int3 WorkgroupSize() { return int3(AXES(__blockSize)); }
/// The size of the grid, in blocks: CUDA's `gridDim`.
[__device_only] uint3 WorkgroupCount() { return AXES(__gridSize); }

#define FENCE(name) [__device_only] [__primitive("fence")] void name();
#define BARRIER(name) [__device_only] [__barrier] [__primitive("barrier")] void name();

/// Makes the thread's writes to shared memory visible before its later ones. It waits for no other thread.
FENCE(GroupMemoryBarrier)
/// Makes the thread's writes to global memory visible before its later ones. It waits for no other thread.
FENCE(DeviceMemoryBarrier)
/// Makes all the thread's writes visible before its later ones. It waits for no other thread.
FENCE(AllMemoryBarrier)
/// Waits for every thread of the block, and makes their writes to shared memory visible: CUDA's `__syncthreads()`.
BARRIER(GroupMemoryBarrierWithGroupSync)
/// Waits for every thread of the block, and makes their writes to global memory visible to it.
BARRIER(DeviceMemoryBarrierWithGroupSync)
/// Waits for every thread of the block, and makes all their writes visible to it.
BARRIER(AllMemoryBarrierWithGroupSync)

/// Reads shared memory between two barriers, so that the whole block gets the same value.
[__device_only] [__barrier]
T workgroupUniformLoad<T>(__ref T v)
{
    GroupMemoryBarrierWithGroupSync();
    let value = v;
    GroupMemoryBarrierWithGroupSync();
    return value;
}

#define CLOCK(text) { __intrinsic_asm text; }

/// The low 32 bits of the GPU's cycle counter.
[__device_only] uint getRealtimeClockLow() CLOCK("((unsigned)clock())")
/// The GPU's cycle counter.
[__device_only] uint64_t clockARB() CLOCK("((unsigned long long)clock64())")
/// The GPU's cycle counter, low half first.
[__device_only] uint2 getRealtimeClock() { return reinterpret<uint2>(clockARB()); }
/// The GPU's cycle counter, low half first.
[__device_only] uint2 clock2x32ARB() { return getRealtimeClock(); }
