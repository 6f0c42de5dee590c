// Names that C++ or CUDA has taken, and types that C++ lays out differently.

struct Nothing {}

struct threadIdx_
{
    int8_t min;
    Nothing gap;
    float4 union_;
    half3 sl_array;
    bool3 v1;
}

// @run norm<<<1, 2>>>(threadIdx = [3, 4], sqrtf = empty(2))
// @expect sqrtf = [3, 4]
[CUDAKernel]
void norm(TensorView<float> threadIdx, TensorView<float> sqrtf)
{
    uint v1 = cudaThreadIdx().x;
    sqrtf[v1] = sqrt(threadIdx[v1] * threadIdx[v1]);
}

// @run main(größe = 2)
// @expect return = 4
int main(int größe) { return größe * größe; }

// @run layout(before = {}, s = {min = -3, gap = {}, union_ = [1, 2, 3, 4], sl_array = [5, 6, 7], v1 = [false, false, true]}, after = 8)
// @expect return = [-3, 4, 7, 1, 8]
float[5] layout(Nothing before, threadIdx_ s, int16_t after)
{
    return { float(s.min), s.union_.w, s.sl_array.z, float(s.v1.z), float(after) };
}
