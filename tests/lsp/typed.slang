#define SCALE(x) (2 * (x))

interface IShape { float area(); }

struct Disc : IShape
{
    float radius;
    float area() { return 3.14 * radius * radius; }
}

float total<T : IShape>(T shape, int count = 1) { return count * shape.area(); }

// @run areas<<<1, 2>>>(radii = [1, 2], result = empty(2))
[CUDAKernel]
void areas(TensorView<float> radii, TensorView<float> result)
{
    let i = cudaThreadIdx().x;
    if (i >= radii.size(0))
        return;
    Disc disc = { SCALE(radii[i]) };
    for (int n = 0; n < 2; n++)
        result[i] = max(total(disc, 2), float2(0, n).y);
}
