// One explicit step of the heat equation on a plate with insulated edges.

float temperatureAt(TensorView<float> plate, int row, int column)
{
    return plate[clamp(row, 0, int(plate.size(0)) - 1), clamp(column, 0, int(plate.size(1)) - 1)];
}

// @run diffuse<<<(1, 1), (16, 16)>>>(
//     plate = [[0, 0, 0], [0, 8, 0], [0, 0, 0]],
//     next = empty(3, 3),
//     rate = 0.125)
// @expect next = [[0, 1, 0],
//                 [1, 4, 1],
//                 [0, 1, 0]]
[AutoPyBindCUDA]
[CUDAKernel]
void diffuse(TensorView<float> plate, TensorView<float> next, float rate)
{
    uint2 at = (cudaBlockIdx() * cudaBlockDim() + cudaThreadIdx()).xy;
    if (at.y >= plate.size(0) || at.x >= plate.size(1))
        return;
    int row = at.y;
    int column = at.x;
    float around = temperatureAt(plate, row - 1, column) + temperatureAt(plate, row + 1, column) +
        temperatureAt(plate, row, column - 1) + temperatureAt(plate, row, column + 1);
    next[row, column] = plate[row, column] + rate * (around - 4 * plate[row, column]);
}
