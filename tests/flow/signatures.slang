// What kernels and host functions may take and give, and what each side may call.

struct Model { TensorView<float> weights; float3 bias; };
struct Named { float value; String name; };

[CUDAKernel] int returns() { return 1; } // error: kernel-signature
[AutoPyBindCUDA] [CUDAKernel] void text(String s) {} // error: kernel-signature
[AutoPyBindCUDA] [CUDAKernel] void nested(Named n) {} // error: kernel-signature
[AutoPyBindCUDA] [CUDAKernel] void pointer(float* p) {} // error: kernel-signature
[AutoPyBindCUDA] [CUDAKernel] void output(out float x) { x = 1; } // error: kernel-signature
[AutoPyBindCUDA] [CUDAKernel] void bindable(Model m, DiffTensorView d, float2x2 matrix, int sizes[2]) {}
[AutoPyBindCUDA] void noKernel(TensorView<float> t) {} // warning: kernel-signature
[CUDAKernel] void unbound(float* p) {}
[CUDAKernel] [Differentiable] void scalar(float x, DiffTensorView t) { t[0] = t[1]; } // error: kernel-signature
[CUDAKernel] [BackwardDerivative(ruled)] void withRule(float x) {} // error: kernel-signature
void ruled(inout DifferentialPair<float> x) {}
[TorchEntryPoint] void view(TensorView<float> t) {} // error: kernel-signature

[numthreads(1, 1, 1)] void realId(float3 id : SV_DispatchThreadID) {} // error: kernel-signature
[numthreads(1, 1, 1)] void longIndex(uint2 index : SV_GroupIndex) {} // error: kernel-signature
[numthreads(1, 1, 1)] void writtenId(inout uint3 id : SV_GroupID) {} // error: kernel-signature
[numthreads(1, 1, 1)] void ids(int2 id : SV_DispatchThreadID, uint16_t3 inGroup : SV_GroupThreadID) {}

uint scratch() { return TorchTensor<float>.alloc(1).size(0); } // error: host-only
uint lane() { return WaveGetLaneIndex(); }

[CUDAKernel] void allocates(TensorView<uint> t) { t[0] = scratch(); } // error: host-only
[CUDAKernel] void launches() { __dispatch_kernel(unbound, uint3(1, 1, 1), uint3(1, 1, 1))(nullptr); } // error: host-only
[CUDAKernel] void usesLane(TensorView<uint> t) { t[lane()] = 1; }
[TorchEntryPoint] uint asksLane() { return lane(); } // error: device-only
[TorchEntryPoint] void waits() { GroupMemoryBarrierWithGroupSync(); } // error: device-only
[TorchEntryPoint] void host(TorchTensor<uint> t) { __dispatch_kernel(usesLane, uint3(scratch(), 1, 1), uint3(1, 1, 1))(t); }

[Differentiable] float read(DiffTensorView t) { return t[0]; }

[CUDAKernel] [Differentiable] void noInput(TensorView<float> x, DiffTensorView y) { y[0] = x[0]; } // warning: no-gradient-path
[CUDAKernel] [Differentiable] void noOutput(DiffTensorView x, TensorView<float> y) { y[0] = x[0]; } // warning: no-gradient-path
[CUDAKernel] [Differentiable] void throughCall(DiffTensorView x, DiffTensorView y) { y.storeOnce(0, read(x)); }

struct Batch { TorchTensor<float> images; };

uint unmarked(TorchTensor<float> t) { return t.size(0); } // error: host-only
void inStruct(Batch batch) {} // error: host-only
[CUDAKernel] void takesHostTensor(TorchTensor<float> t) {} // error: host-only
[CudaHost] uint marked(TorchTensor<float> t) { return t.size(0); }
