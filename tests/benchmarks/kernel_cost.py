"""Compares the kernels that slanglens and slangc generate, through one NVRTC. Needs no GPU.

    scripts/env python tests/benchmarks/kernel_cost.py --slangc PATH [-D NAME=VALUE] [-I FOLDER] FILE...

Each pair of figures is ours, then slangc's.
"""

import argparse
import ctypes
import json
import os
import re
import resource
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ARCHITECTURE = "sm_90"
MEASURES = ("registers", "stack", "instructions")


@dataclass
class Build:
    """The measures of each kernel by its name, and the CPU time from Slang to the cubin."""

    kernels: dict
    seconds: float


def output_of(*words, **options):
    return subprocess.run(words, capture_output=True, text=True, check=True, **options).stdout


def cpu_seconds():
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def slang_name(symbol):
    if mangled := re.match(r"_Z(\d+)(.*)", symbol):
        symbol = mangled[2][: int(mangled[1])]
    return symbol.removeprefix("__kernel__")


def measure(write_cubin):
    """A Build with no kernels if the compiler fails."""
    with tempfile.TemporaryDirectory() as folder:
        cubin, start = Path(folder, "out.cubin"), cpu_seconds()
        try:
            write_cubin(cubin)
        except subprocess.CalledProcessError:
            return Build({}, 0)
        build = Build({}, cpu_seconds() - start)
        usage = output_of("cuobjdump", "--dump-resource-usage", cubin)
        listings = re.split(r"Function : (\w+)", output_of("cuobjdump", "--dump-sass", cubin))
    for name, listing in zip(listings[1::2], listings[2::2], strict=True):
        registers, stack = re.search(rf"Function {name}:\s+REG:(\d+) STACK:(\d+)", usage).groups()
        instructions = len(re.findall(r"/\*[0-9a-f]{4,}\*/\s+(?!\s|NOP)", listing))
        build.kernels[slang_name(name)] = (int(registers), int(stack), instructions)
    return build


class Compilers:
    def __init__(self, slanglens, slangc):
        self.slanglens, self.slangc = slanglens, slangc
        facts = json.loads(output_of(slanglens, "doctor", "--format", "json"))
        self.nvrtc = ctypes.CDLL(facts["nvrtc"].split(", ", 1)[1])
        self.headers = facts["headers"].split(", ")

    def ours(self, file, flags):
        def write(cubin):
            words = ["emit", file, *flags, "--target", "cubin", "--arch", ARCHITECTURE, "-o", cubin]
            output_of(self.slanglens, *words, env={**os.environ, "SLANGLENS_CACHE": cubin.parent})

        return measure(write)

    def theirs(self, file, flags):
        def write(cubin):
            source = cubin.with_suffix(".cu")
            output_of(self.slangc, file, *flags, "-target", "cuda", "-o", source)
            cubin.write_bytes(self.compile(source.read_bytes(), [Path(file).parent, *self.headers]))

        return measure(write)

    def compile(self, source, folders):
        options = [f"-arch={ARCHITECTURE}", "-std=c++17", "--no-cache", "-w", "-DSLANG_CUDA_ENABLE_HALF=1"]
        words = [word.encode() for word in options + [f"-I{folder}" for folder in folders]]
        program, size = ctypes.c_void_p(), ctypes.c_size_t()
        self.nvrtc.nvrtcCreateProgram(ctypes.byref(program), source, b"slangc.cu", 0, None, None)
        status = self.nvrtc.nvrtcCompileProgram(program, len(words), (ctypes.c_char_p * len(words))(*words))
        self.nvrtc.nvrtcGetCUBINSize(program, ctypes.byref(size))
        cubin = ctypes.create_string_buffer(size.value)
        self.nvrtc.nvrtcGetCUBIN(program, cubin)
        self.nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
        if status != 0:
            raise subprocess.CalledProcessError(status, "NVRTC")
        return cubin.raw


def report(builds):
    """`builds` has ours and theirs for each file."""
    pairs, speedups, wanted = [], [], 0
    print(f"{'':60}", *(f"{name:>15}" for name in MEASURES))
    for file, (ours, theirs) in builds.items():
        wanted += len(theirs.kernels)
        if ours.kernels and theirs.kernels:
            speedups.append(theirs.seconds / ours.seconds)
            print(f"{file}: {ours.seconds:.2f} s, {theirs.seconds:.2f} s")
        for name, other in theirs.kernels.items():
            own = ours.kernels.get(name) or ours.kernels.get(name + "_")
            if own:
                pairs.append(list(zip(own, other, strict=True)))
            print(f"  {name:58}", *(f"{a:7} {b:7}" for a, b in pairs[-1]) if own else [f"MISSING from {file}"])
    print(f"slanglens compiles {len(pairs)} of the {wanted} kernels that slangc and NVRTC compile")
    for name, column in zip(MEASURES, zip(*pairs, strict=True), strict=False):
        # One is added to each, since most stacks are empty.
        ratio = statistics.geometric_mean((own + 1) / (other + 1) for own, other in column)
        print(f"{name}: {ratio:.2f} of slangc's, in the geometric mean")
    if speedups:
        print(
            f"a whole file to a cubin: {statistics.geometric_mean(speedups):.1f} times as fast, in the geometric mean"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--slanglens", default=ROOT / "build/slanglens")
    parser.add_argument("--slangc", default="slangc")
    for flag in ("-D", "-I"):
        parser.add_argument(flag, action="append", dest="flags", default=[], type=flag.__add__)
    arguments = parser.parse_args()
    compilers, flags = Compilers(arguments.slanglens, arguments.slangc), arguments.flags
    report({file: (compilers.ours(file, flags), compilers.theirs(file, flags)) for file in arguments.files})


if __name__ == "__main__":
    main()
