"""From an edit to one kernel's cubin, in a warm server, beside `slangc -target cuda` and a warm NVRTC.

Ours is `slanglens.run` through LSP, bounds checks and all. The stand-in driver ends each run as it loads the cubin.
"""

import os
import re
import statistics
import subprocess
from unittest import mock

from cuda_compilers import Compilers
from measuring import Client, Table, cell, compared, describe, milliseconds

SMALL = """[CUDAKernel]
void square(TensorView<float> input, TensorView<float> output)
{
    uint i = cudaBlockIdx().x * cudaBlockDim().x + cudaThreadIdx().x;
    if (i < input.size(0))
        output[i] = input[i] * input[i];
}
"""
KERNEL = re.compile(r"(?:\[[\w(), ]*\]\s*)*\[CUDAKernel\][^{;]*?void\s+(\w+)[^{;]*\{", re.IGNORECASE)
EXPORTS = re.compile(r"\[(CUDAKernel|AutoPyBindCUDA|TorchEntryPoint)\]", re.IGNORECASE)
MOST_REPEATS = 3


def edit(number):
    """A statement that changes the generated code, so that no cache has its cubin."""
    return f"if (cudaBlockIdx().x == {1_000_000 + number}) return;"


def time_ours(options, file, kernel, launch):
    driver = {"SLANGLENS_CUDA_DRIVER": str(options.slanglens.with_name("libfake_cuda.so"))}
    with mock.patch.dict(os.environ, driver, FAKE_CUDA_FAIL="cuModuleLoadData=999"):
        client = Client([options.slanglens, "lsp"], options.scratch)
    settings = {"predefinedMacros": options.macros, "additionalSearchPaths": list(map(str, options.folders))}
    document = client.initialize(slang=settings).open(file, "")
    document.splice(0, 0, kernel.string)  # as it is, which `open` would not leave it
    cache = options.scratch / ".cache"

    def edit_and_run(number):
        nonlocal launch
        document.splice(kernel.end(), kernel.end() + (len(edit(number)) if number else 0), edit(number))
        run = document.command("run", launch=launch, device="cuda")
        if "load the kernel" not in run["text"]:
            raise RuntimeError(run["text"])
        # The first run infers the arguments, which the others are then given.
        launch = run["launch"]

    try:
        times = []
        for number in range(1 + min(options.repeats, MOST_REPEATS)):
            before = set(cache.glob("nvrtc/*/*"))
            times.append(milliseconds(edit_and_run, number))
            assert set(cache.glob("nvrtc/*/*")) - before, "the cache answered"
        return statistics.median(times[1:])
    finally:
        client.close()


def time_theirs(options, compilers, file, kernel, is_backward):
    """slangc has no option for one kernel, so the others lose their attributes."""
    before, after = (EXPORTS.sub("", text) for text in (kernel.string[: kernel.start()], kernel.string[kernel.end() :]))
    head = kernel[0] if is_backward else re.sub(r"(?i)\[AutoPyBindCUDA\]", "", kernel[0])
    copy = options.scratch / file.name
    copy.write_text(before + head + edit(0) + after)
    wanted = kernel[1].encode() + (b"_bwd_diff" if is_backward else b"")

    def build():
        source = compilers.their_source(copy, f"-I{file.parent}")
        # NVRTC drops the kernels that come with it, once nothing calls them.
        others = rb"__global__ (void (?!(?:__kernel__)?%s\())" % wanted
        compilers.compile(re.sub(others, rb"static __device__ \1", source), file.parent)

    return statistics.median(milliseconds(build) for _ in range(min(options.repeats, MOST_REPEATS)))


def launches_in(file):
    """Its first kernel, and the first backward kernel that slangc gives."""
    kernels = list(KERNEL.finditer(file.read_text()))
    derived = [each for each in kernels if "AutoPyBind" in each[0] and "[Differentiable]" in each[0]]
    return [(each, False) for each in kernels[:1]] + [(each, True) for each in derived[:1]]


def measure(options):
    compilers = Compilers(options)
    small = options.scratch / "source/small.slang"
    small.parent.mkdir()
    small.write_text(SMALL)
    compilers.their_cubin(small)  # loads NVRTC
    table = Table("edit to cubin", ["ours, ms", "slangc and NVRTC, ms", "faster"])
    speedups = []
    for file in [small, *options.files]:
        for kernel, is_backward in launches_in(file):
            launch = kernel[1] + (".bwd" if is_backward else "")
            name = f"{describe(file)}: {launch}"
            try:
                theirs = time_theirs(options, compilers, file, kernel, is_backward)
            except subprocess.CalledProcessError:
                table.rows.append([name, None, "fails", None])
                continue
            ours = time_ours(options, file, kernel, launch)
            table.rows.append(compared(name, ours, theirs))
            speedups.append(theirs / ours)
    table.rows.append(["geometric mean", None, None, cell(statistics.geometric_mean(speedups)) + "x"])
    yield table
