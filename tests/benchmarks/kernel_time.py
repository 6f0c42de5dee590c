"""Times the cubins of slanglens and of slangc on a GPU, through the driver, with the same arguments."""

import ctypes
import re
import statistics
import struct
from ctypes import byref, c_float, c_size_t, c_uint64, c_void_p
from pathlib import Path

import numpy as np
from cuda_compilers import Compilers, slang_name
from measuring import Table, ratio

KERNELS = Path(__file__).with_name("gpu") / "kernels.slang"
COLUMNS, BLOCK = 64, (32, 8, 1)
WARM_UPS = 2
# Each kernel takes x, w and y, and each of those is its values and then its gradients.
RESULTS = {"": [4], "_bwd_diff": [1, 3]}
# A tensor's address, five strides in bytes, five sizes and its rank.
OUR_TENSOR, THEIR_TENSOR = struct.Struct("Q5q5II"), struct.Struct("Q5I5II4x")


class Gpu:
    """GPU 0, with room for the arguments. What it takes is given back when the process ends."""

    def __init__(self, library, rows):
        self.driver, self.rows = ctypes.CDLL(library), rows
        device, context = ctypes.c_int(), c_void_p()
        self.call("cuInit", 0)
        self.call("cuDeviceGet", byref(device), 0)
        self.call("cuDevicePrimaryCtxRetain", byref(context), device)
        self.call("cuCtxSetCurrent", context)
        self.values = np.random.default_rng(0).random((6, rows, COLUMNS), np.float32)
        self.size = c_size_t(self.values[0].nbytes)
        self.tensors = [self.make(c_uint64, "cuMemAlloc_v2", self.size) for _ in self.values]
        self.start, self.stop = (self.make(c_void_p, "cuEventCreate", 0) for _ in range(2))

    def call(self, function, *arguments):
        if status := getattr(self.driver, function)(*arguments):
            raise RuntimeError(f"{function} gave error {status}")

    def make(self, kind, function, *arguments):
        result = kind()
        self.call(function, byref(result), *arguments)
        return result

    def kernel(self, cubin, name):
        [symbol] = {each for each in re.findall(rb"\.text\.(\w+)", cubin) if slang_name(each.decode()) == name}
        return self.make(c_void_p, "cuModuleGetFunction", self.make(c_void_p, "cuModuleLoadData", cubin), symbol)

    def launch(self, kernel, layout):
        """Gives its milliseconds. A backward kernel uses up its gradients, so each launch gets them anew."""
        for tensor, values in zip(self.tensors, self.values, strict=True):
            self.call("cuMemcpyHtoD_v2", tensor, c_void_p(values.ctypes.data), self.size)
        views = [layout.pack(at.value, 4 * COLUMNS, 4, 0, 0, 0, self.rows, COLUMNS, 0, 0, 0, 2) for at in self.tensors]
        arguments = (ctypes.c_char_p * 3)(*(a + b for a, b in zip(views[::2], views[1::2], strict=True)))
        grid = (COLUMNS // BLOCK[0], self.rows // BLOCK[1], 1)
        self.call("cuEventRecord", self.start, None)
        self.call("cuLaunchKernel", kernel, *grid, *BLOCK, 0, None, arguments, None)
        self.call("cuEventRecord", self.stop, None)
        self.call("cuEventSynchronize", self.stop)
        return self.make(c_float, "cuEventElapsedTime", self.start, self.stop).value

    def read(self, index):
        values = np.empty_like(self.values[index])
        self.call("cuMemcpyDtoH_v2", c_void_p(values.ctypes.data), self.tensors[index], self.size)
        return values

    def run(self, cubin, name, direction, layout, repeats):
        """The median milliseconds, and the results."""
        kernel = self.kernel(cubin, name + direction)
        times = [self.launch(kernel, layout) for _ in range(WARM_UPS + repeats)]
        return statistics.median(times[WARM_UPS:]), np.array([self.read(index) for index in RESULTS[direction]])


def compare(options, rows=16_384):
    compilers = Compilers(options)
    if "cuda:0" not in compilers.facts:
        return Table("kernels on a GPU", ["not measured"], [["there is no GPU", compilers.facts["driver"]]])
    name, compilers.architecture, _ = compilers.facts["cuda:0"].rsplit(", ", 2)
    gpu = Gpu(compilers.facts["driver"].split(", ", 1)[1], rows)
    sides = [(compilers.our_cubin(KERNELS), OUR_TENSOR), (compilers.their_cubin(KERNELS), THEIR_TENSOR)]
    table = Table(f"{rows * COLUMNS:,} threads on {name}", ["ours, ms", "slangc, ms", "faster", "results"])
    for kernel in re.findall(r"void (\w+)", KERNELS.read_text()):
        for direction in RESULTS:
            runs = [gpu.run(cubin, kernel, direction, layout, options.repeats) for cubin, layout in sides]
            (ours, our_results), (theirs, their_results) = runs
            # A million floats that are added one by one lose digits.
            verdict = "agree" if np.allclose(our_results, their_results, rtol=2e-2, atol=1e-4) else "DIFFER"
            table.rows.append([kernel + direction, ours, theirs, ratio(ours, theirs), verdict])
    return table
