#!/usr/bin/env python3
"""Time the CPU executor beside Oclgrind (all checks) and slangc's C++ target (no checks), on one core each.

    compare.py [--exe build/slanglens] [--large] [KERNEL...]

The peers get their processor time and slanglens its elapsed time, so a busy machine counts against slanglens.
A peer that is not on PATH is left out. Every result is compared with NumPy's, so a fast wrong answer fails the run.
"""

import argparse
import ctypes
import json
import math
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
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


def run_slanglens(exe: str, file: str, launch: str, options: list[str], all_cores: bool = False) -> float:
    command = [exe, "run", str(HERE / f"{file}.slang"), launch, "--device", "cpu", "--time-limit", "600", *options]
    done = subprocess.run(
        [*command, "--format", "json"], capture_output=True, check=False, preexec_fn=None if all_cores else one_core
    )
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

    def ours(self, exe: str, *options: str) -> float:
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
        lines = [str(HERE / "kernels.cl"), self.kernel.name, f"{grid[0] * block[0]} {grid[1] * block[1]} 1"]
        lines += [f"{block[0]} {block[1]} 1", *[f"<size={self.input.nbytes} float fill=1>"] * 2]
        lines += [f"<size={self.expected.nbytes} float fill=0>", f"<size=4 uint> {self.side}"]
        (self.folder / "launch.sim").write_text("\n".join(lines) + "\n")
        command = ["oclgrind-kernel", "--data-races", "--uninitialized", str(self.folder / "launch.sim")]
        start = children_time()
        done = subprocess.run(command, capture_output=True, check=True, preexec_fn=one_core)
        if done.stderr:
            sys.exit(f"Oclgrind reported: {done.stderr.decode()[:2000]}")
        return 1000 * (children_time() - start)

    def native(self) -> float:
        source, library = self.folder / f"{self.kernel.name}.cpp", self.folder / f"{self.kernel.name}.so"
        slang = HERE / f"{self.kernel.file}.slang"
        options = ["-entry", self.kernel.name, "-stage", "compute", "-target", "cpp"]
        subprocess.run(["slangc", slang, *options, "-o", source], check=True)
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


def print_table(peer: str, rows: list[tuple[Problem, float, float | None]]) -> None:
    print(f"| kernel | input | slanglens | {peer} | our speed |\n| --- | --- | --- | --- | --- |")
    for problem, ours, theirs in rows:
        beside = f"{theirs:,.1f} ms | {theirs / ours:.2f}x" if theirs else " | "
        print(f"| {problem.kernel.name} | {problem.side} x {problem.side} | {ours:,.1f} ms | {beside} |")
    if logs := [math.log(theirs / ours) for _, ours, theirs in rows if theirs]:
        print(f"| geometric mean | | | | {math.exp(sum(logs) / len(logs)):.2f}x |")
    print()


def print_large_launches(exe: str) -> None:
    print("| threads | each tensor | all checks, one core | no checks, all cores |\n| --- | --- | --- | --- |")
    for count in (1 << 24, 1 << 28):
        launch = f"scale<<<{count // 256}, 256>>>(input = ones({count}), output = empty({count}))"
        checked, plain = (run_slanglens(exe, "tensors", launch, words, True) for words in ([], ["--no-sanitize"]))
        print(f"| {count:,} | {count >> 18:,} MiB | {checked:,.0f} ms | {plain:,.0f} ms |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--exe", default="build/slanglens")
    parser.add_argument("--large", action="store_true", help="also run 16 million threads, and tensors of 1 GiB")
    parser.add_argument("kernels", nargs="*", metavar="KERNEL", help=", ".join(kernel.name for kernel in KERNELS))
    options = parser.parse_args()
    checked, plain = [], []
    with tempfile.TemporaryDirectory() as scratch:
        for kernel in KERNELS:
            if options.kernels and kernel.name not in options.kernels:
                continue
            small = Problem(kernel, kernel.checked_side, Path(scratch))
            theirs = small.oclgrind() if shutil.which("oclgrind-kernel") else None
            checked.append((small, small.ours(options.exe), theirs))
            large = Problem(kernel, kernel.plain_side, Path(scratch))
            theirs = large.native() if shutil.which("slangc") and kernel.file == "plain" else None
            plain.append((large, large.ours(options.exe, "--no-sanitize"), theirs))
    print_table("Oclgrind", checked)
    print_table("slangc and g++ -O2", plain)
    if options.large:
        print_large_launches(options.exe)


if __name__ == "__main__":
    main()
