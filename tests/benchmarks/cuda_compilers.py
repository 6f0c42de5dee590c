"""From Slang to a cubin, by slanglens or by slangc and the same NVRTC."""

import ctypes
import json
import re
import subprocess
from pathlib import Path


def output_of(*words):
    return subprocess.run(words, capture_output=True, check=True).stdout


def slang_name(symbol):
    """Of a kernel in a cubin of either compiler."""
    if mangled := re.match(r"_Z(\d+)(.*)", symbol):
        symbol = mangled[2][: int(mangled[1])]
    return symbol.removeprefix("__kernel__").removesuffix("_")


class Compilers:
    """Each method raises CalledProcessError if a compiler fails."""

    def __init__(self, options, architecture="sm_90"):
        self.options, self.architecture = options, architecture
        self.facts = json.loads(output_of(options.slanglens, "doctor", "--format", "json"))
        self.nvrtc = ctypes.CDLL(self.facts["nvrtc"].split(", ", 1)[1])

    def our_cubin(self, file):
        cubin = self.options.scratch / "ours.cubin"
        target = ["--target", "cubin", "--arch", self.architecture, "-o", cubin]
        output_of(self.options.slanglens, "emit", file, *self.options.flags, *target)
        return cubin.read_bytes()

    def their_source(self, file, *flags):
        return output_of(self.options.slangc, file, *self.options.flags, *flags, "-target", "cuda")

    def their_cubin(self, file):
        return self.compile(self.their_source(file), Path(file).parent)

    def compile(self, source, folder):
        options = [f"-arch={self.architecture}", "-std=c++17", "--no-cache", "-w", "-DSLANG_CUDA_ENABLE_HALF=1"]
        options += [f"-I{each}" for each in [folder, *self.facts["headers"].split(", ")]]
        words = [word.encode() for word in options]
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
