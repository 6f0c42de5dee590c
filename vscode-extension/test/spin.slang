// @run spin<<<1, 1>>>(flag = zeros(2))
[CUDAKernel]
void spin(TensorView<float> flag)
{
    while (flag[0] == 0)
        flag[1] += 1;
}
