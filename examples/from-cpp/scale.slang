// main.cu calls this kernel from C++.

// @run scaleRows<<<2, 3>>>(matrix = [[1, 2, 3], [4, 5, 6]], factors = [10, 100])
// @expect matrix = [[10, 20, 30], [400, 500, 600]]
[CUDAKernel]
void scaleRows(TensorView<float> matrix, StructuredBuffer<float> factors)
{
    uint row = cudaBlockIdx().x;
    uint column = cudaThreadIdx().x;
    if (row < matrix.size(0) && column < matrix.size(1))
        matrix[row, column] *= factors[row];
}
