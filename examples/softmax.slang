// Softmax over each row, with one warp to a row. Subtracting the maximum keeps exp() from overflowing.

// @run softmax<<<2, 32>>>(logits = [[1, 2, 3], [1000, 1000, -1000]], probabilities = empty(2, 3))
// @expect probabilities = [[0.09003057, 0.24472847, 0.66524096], [0.5, 0.5, 0]]
[AutoPyBindCUDA]
[CUDAKernel]
void softmax(TensorView<float> logits, TensorView<float> probabilities)
{
    uint row = cudaBlockIdx().x;
    uint lane = cudaThreadIdx().x;

    float largest = -1e30;
    for (uint i = lane; i < logits.size(1); i += 32)
        largest = max(largest, logits[row, i]);
    largest = WaveActiveMax(largest);

    float total = 0;
    for (uint i = lane; i < logits.size(1); i += 32)
        total += exp(logits[row, i] - largest);
    total = WaveActiveSum(total);

    for (uint i = lane; i < logits.size(1); i += 32)
        probabilities[row, i] = exp(logits[row, i] - largest) / total;
}
