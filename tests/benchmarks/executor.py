"""The CPU executor beside Oclgrind (all checks) and slangc's C++ target (no checks), on one core each.

The peers get their processor time and slanglens its elapsed time, so a busy machine counts against slanglens.
Oclgrind is left out if it is not on PATH. Results are compared with NumPy's, so a fast wrong answer fails the run.
"""

import ctypes
import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from measuring import Table, compared, ratio

SOURCES = Path(__file__).resolve().parent / "executor_kernels"
TRIES = 5


@dataclass
class Kernel:
    name: str
    file: str
    block: tuple[int, int]
    grid: Callable[[int], tuple[int, int]]
    expected: Callable[[np.ndarray], np.ndarray]
    # The side of the square input, in runs with and without checks.
    checked_side: int
    plain_side: int


def heat_step(a: np.ndarray) -> np.ndarray:
    out = np.zeros_like(a)
    out[1:-1, 1:-1] = 0.2 * (a[1:-1, 1:-1] + a[1:-1, :-2] + a[1:-1, 2:] + a[:-2, 1:-1] + a[2:, 1:-1])
    return out


def tiles(side: int) -> tuple[int, int]:
    return side // 16, side // 16


def runs_of(length: int) -> Callable[[int], tuple[int, int]]:
    return lambda side: (side * side // length, 1)


KERNELS = [
    Kernel("product", "plain", (16, 16), tiles, lambda a: a @ a, 64, 496),
    Kernel("stencil", "plain", (16, 16), tiles, heat_step, 256, 2000),
    Kernel("reduction", "plain", (256, 1), runs_of(16384), lambda a: a.reshape(-1, 64, 256).sum(1), 512, 2048),
    Kernel("tiledProduct", "cooperative", (16, 16), tiles, lambda a: a @ a, 64, 496),
    Kernel("treeReduction", "cooperative", (256, 1), runs_of(256), lambda a: a.reshape(-1, 256).sum(1), 128, 2048),
]


def children_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def one_core() -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def run_slanglens(exe: Path, file: str, launch: str, options: list[str]) -> float:
    command = [exe, "run", str(SOURCES / f"{file}.slang"), launch, "--device", "cpu", "--time-limit", "600", *options]
    done = subprocess.run([*command, "--format", "json"], capture_output=True, check=False, preexec_fn=one_core)
    if done.returncode != 0:
        sys.exit(f"{launch} failed: {done.stdout.decode()[:2000]}{done.stderr.decode()}")
    return float(json.loads(done.stdout)["runs"][0]["milliseconds"])


class Problem:
    """One kernel at one size. Each method gives the best time in milliseconds."""

    def __init__(self, kernel: Kernel, side: int, folder: Path) -> None:
        self.kernel, self.side, self.folder = kernel, side, folder
        self.input = np.random.default_rng(0).random((side, side), dtype=np.float32)
        self.expected = kernel.expected(self.input).ravel()
        self.grid = kernel.grid(side)

    def verify(self, result: np.ndarray) -> None:
        np.testing.assert_allclose(result, self.expected, rtol=1e-3, atol=1e-5)

    def ours(self, exe: Path, *options: str) -> float:
        np.save(self.folder / "input.npy", self.input.ravel())
        data = f'load("{self.folder / "input.npy"}")'
        arguments = f"a = {data}, b = {data}, result = zeros({self.expected.size}), n = {self.side}"
        launch = f"{self.kernel.name}<<<{self.grid}>>>({arguments})"
        words = [*options, "--save", str(self.folder)]
        best = min(run_slanglens(exe, self.kernel.file, launch, words) for _ in range(TRIES))
        self.verify(np.load(self.folder / "result.npy"))
        return best

    def oclgrind(self) -> float:
        """Less the time of a run of one block, which is that of starting and compiling."""
        return self._oclgrind(self.grid) - self._oclgrind((1, 1))

    def _oclgrind(self, grid: tuple[int, int]) -> float:
        block = self.kernel.block
        lines = [str(SOURCES / "kernels.cl"), self.kernel.name, f"{grid[0] * block[0]} {grid[1] * block[1]} 1"]
        lines += [f"{block[0]} {block[1]} 1", *[f"<size={self.input.nbytes} float fill=1>"] * 2]
        lines += [f"<size={self.expected.nbytes} float fill=0>", f"<size=4 uint> {self.side}"]
        (self.folder / "launch.sim").write_text("\n".join(lines) + "\n")
        command = ["oclgrind-kernel", "--data-races", "--uninitialized", str(self.folder / "launch.sim")]
        start = children_time()
        done = subprocess.run(command, capture_output=True, check=True, preexec_fn=one_core)
        if done.stderr:
            sys.exit(f"Oclgrind reported: {done.stderr.decode()[:2000]}")
        return 1000 * (children_time() - start)

    def native(self, slangc: Path) -> float:
        source, library = self.folder / f"{self.kernel.name}.cpp", self.folder / f"{self.kernel.name}.so"
        slang = SOURCES / f"{self.kernel.file}.slang"
        options = ["-entry", self.kernel.name, "-stage", "compute", "-target", "cpp"]
        subprocess.run([slangc, slang, *options, "-o", source], check=True)
        subprocess.run(["g++", "-O2", "-w", "-shared", "-fPIC", source, "-o", library], check=True)
        entry = getattr(ctypes.CDLL(str(library)), self.kernel.name)
        second, result = self.input.copy(), np.full_like(self.expected, 0)
        # The first and last group, then a pointer and a count for each buffer, and n.
        groups = (ctypes.c_uint32 * 6)(0, 0, 0, *self.grid, 1)
        buffers = [word for array in (self.input, second, result) for word in (array.ctypes.data, array.size)]
        uniforms = (ctypes.c_uint64 * 7)(*buffers, self.side)
        times = []
        for _ in range(TRIES):
            start = time.thread_time()
            entry(groups, None, uniforms)
            times.append(1000 * (time.thread_time() - start))
        self.verify(result)
        return min(times)


def table_of(title: str, peer: str, rows: list[tuple[Problem, float, float | None]]) -> Table:
    table = Table(title, ["slanglens", peer, "ratio"])
    for problem, ours, theirs in rows:
        name = f"{problem.kernel.name}, {problem.side} x {problem.side}"
        table.rows.append(compared(name, ours, theirs) if theirs else [name, ours, None, None])
    if ratios := [theirs / ours for _, ours, theirs in rows if theirs]:
        table.rows.append(["geometric mean", None, None, ratio(1, statistics.geometric_mean(ratios))])
    return table


def measure(options):
    checked, plain = [], []
    for kernel in KERNELS:
        small = Problem(kernel, kernel.checked_side, options.scratch)
        theirs = small.oclgrind() if shutil.which("oclgrind-kernel") else None
        checked.append((small, small.ours(options.slanglens), theirs))
        large = Problem(kernel, kernel.plain_side, options.scratch)
        # slangc's C++ target has no barriers.
        theirs = large.native(options.slangc) if kernel.file == "plain" else None
        plain.append((large, large.ours(options.slanglens, "--no-sanitize"), theirs))
    yield table_of("executor with all checks, ms", "Oclgrind", checked)
    yield table_of("executor with no checks, ms", "`slangc`, `g++ -O2`", plain)
