"""As much of PyTorch as the recorder uses."""

import numpy


class Tensor:
    def __init__(self, values, dtype="float32", is_attached=True, is_on_gpu=True):
        self.array = numpy.asarray(values, dtype="float32" if dtype == "bfloat16" else dtype)
        self.dtype, self.shape = f"torch.{dtype}", self.array.shape
        self.is_attached, self.is_on_gpu = is_attached, is_on_gpu

    def detach(self):
        return Tensor(self.array, self.dtype.removeprefix("torch."), False, self.is_on_gpu)

    def cpu(self):
        return Tensor(self.array, self.dtype.removeprefix("torch."), self.is_attached, False)

    def float(self):
        return Tensor(self.array, "float32", self.is_attached, self.is_on_gpu)

    def numpy(self):
        if self.is_attached or self.is_on_gpu or self.dtype == "torch.bfloat16":
            raise TypeError("this tensor cannot become an array")
        return self.array
