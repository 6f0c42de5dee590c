// Imports, parts and a header, so that edits of one file reach another.
import shapes;
#include "scale.slangh"

// @run areas<<<1, 2>>>(radii = [1, 2], result = empty(2))
[CUDAKernel]
void areas(TensorView<float> radii, TensorView<float> result)
{
    let i = cudaThreadIdx().x;
    if (i >= radii.size(0))
        return;
    Disc disc = { SCALE(radii[i]) };
#if ROUNDS > 1
    for (int n = 0; n < ROUNDS; n++)
        store(result, i, max(total(disc, 2), float2(0, n).y));
#else
    result[i] = halve(disc.area());
#endif
}
