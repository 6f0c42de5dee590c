"""The benchmark for a GPU, against the stand-in, which runs our kernels and only loads those of slangc."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = """
import sys, types
from pathlib import Path
import numpy as np
import kernel_time as bench

options = types.SimpleNamespace(slanglens=sys.argv[1], slangc="slangc", flags=[], scratch=Path(sys.argv[2]), repeats=1)
print(bench.compare(options, rows=8))
if len(sys.argv) > 3:
    gpu = bench.Gpu(sys.argv[3], 8)
    cubin = (options.scratch / "ours.cubin").read_bytes()
    _, [y] = gpu.run(cubin, "linear", "", bench.OUR_TENSOR, 1)
    np.testing.assert_allclose(y, gpu.values[0][:, :8] @ gpu.values[2], rtol=1e-5)
"""


def run_script(gpu, *more, **settings):
    libraries = {"SLANGLENS_NVRTC": gpu.library, "SLANGLENS_CUDA_DRIVER": gpu.library, "SLANGLENS_CACHE": gpu.cache}
    command = [sys.executable, "-c", SCRIPT, gpu.slanglens.path, gpu.slanglens.folder, *more]
    folder = Path(__file__).parents[1] / "benchmarks"
    return subprocess.check_output(command, cwd=folder, env={**os.environ, **libraries, **settings}, text=True)


@pytest.mark.skipif(not shutil.which("slangc"), reason="slangc is not on PATH")
def test_each_kernel_is_launched_both_ways_and_the_results_are_compared(gpu):
    table = run_script(gpu, gpu.library)
    assert "Fake GPU 0" in table and "linear_bwd_diff" in table
    assert table.count("DIFFER") == 6


def test_it_says_when_there_is_no_gpu(gpu):
    assert "there is no GPU" in run_script(gpu, FAKE_CUDA_GPUS="0")
