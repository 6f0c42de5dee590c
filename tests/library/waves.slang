// Wave operations on a full wave, on some lanes of one, and on partitions.

// @run reductions<<<1, 32>>>(facts = empty(6))
// @expect facts = [528, 1, 32, 63, 0, 32]
// @run reductions<<<1, 5>>>(facts = empty(6))
// @expect facts = [15, 1, 5, 7, 0, 1]
[CUDAKernel]
void reductions(TensorView<int> facts)
{
    int value = WaveGetLaneIndex() + 1;
    facts[0] = WaveActiveSum(value);
    facts[1] = WaveActiveMin(value);
    facts[2] = int(WaveActiveMax(float2(0, value)).y);
    facts[3] = WaveActiveBitOr(value);
    facts[4] = WaveActiveBitAnd(value);
    facts[5] = WaveActiveBitXor(value);
}

// @run scans<<<1, 32>>>(sums = empty(4), products = empty(4))
// @expect sums = [0, 1, 3, 496]
// @expect products = [1, 2, 4, 2147483648]
[CUDAKernel]
void scans(TensorView<int> sums, TensorView<double> products)
{
    uint lane = WaveGetLaneIndex();
    int sum = WavePrefixSum(int(lane) + 1);
    double product = WavePrefixProduct(2.0l);
    if (lane < 3 || lane == 31)
    {
        sums[min(lane, 3u)] = sum;
        products[min(lane, 3u)] = product;
    }
}

// @run oddLanes<<<1, 8>>>(facts = zeros(4, 5))
// @expect facts = [[16, 0, 1, 0, 1], [16, 1, 1, 1, 0], [16, 4, 1, 2, 0], [16, 9, 1, 3, 0]]
[CUDAKernel]
void oddLanes(TensorView<int> facts)
{
    int lane = WaveGetLaneIndex();
    if (lane % 2 == 0)
        return;
    facts[lane / 2, 0] = WaveActiveSum(lane);
    facts[lane / 2, 1] = WavePrefixSum(lane);
    facts[lane / 2, 2] = WaveReadLaneFirst(lane);
    facts[lane / 2, 3] = WavePrefixCountBits(true);
    facts[lane / 2, 4] = int(WaveIsFirstLane());
}

// @run partitions<<<1, 6>>>(keys = [7, 9, 7, 7, 9, 4], facts = empty(3, 6))
// @expect facts = [[5, 5, 5, 5, 5, 5], [0, 0, 0, 2, 1, 0], [0, 1, 2, 3, 4, 5]]
[CUDAKernel]
void partitions(TensorView<int> keys, TensorView<int> facts)
{
    int lane = WaveGetLaneIndex();
    uint4 same = WaveMatch(keys[lane]);
    facts[0, lane] = WaveMultiSum(lane, same);
    facts[1, lane] = WaveMultiPrefixSum(lane, same);
    facts[2, lane] = WaveMultiPrefixInclusiveMax(lane, same);
}

// @run neighbours<<<1, 8>>>(facts = empty(4, 8))
// @expect facts = [[3, 2, 1, 0, 7, 6, 5, 4], [1, 2, 3, 0, 5, 6, 7, 4], [0, 0, 0, 0, 1, 1, 1, 1], [2, 2, 2, 2, 2, 2, 2, 2]]
[CUDAKernel]
void neighbours(TensorView<int> facts)
{
    int lane = WaveGetLaneIndex();
    facts[0, lane] = QuadReadAcrossDiagonal(lane);
    facts[1, lane] = WaveClusteredRotate(lane, 1, 4);
    facts[2, lane] = int(QuadAny(lane == 6));
    facts[3, lane] = int(WaveActiveAllEqual(int2(1, lane))) + 2 * int(WaveActiveAllEqual(float2x2(1)));
}
