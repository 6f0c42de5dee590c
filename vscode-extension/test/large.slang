// @run noise<<<1, 1>>>(field = rand(4096, 4096))
[CUDAKernel]
void noise(TensorView<float> field)
{
    field[0, 0] = -1;
    printf("\f;color:red} <b>[x](command:y)");
}
