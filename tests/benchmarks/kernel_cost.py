"""The kernels that slanglens and slangc generate: their size, which needs no GPU, and their time if there is one."""

import re
import statistics
import subprocess

import kernel_time
from cuda_compilers import Compilers, output_of, slang_name
from measuring import Table

MEASURES = ("registers", "stack bytes", "SASS instructions")


def costs_of(make_cubin, file, scratch):
    """The measures of each kernel by its name; none if the compiler fails."""
    cubin = scratch / "measured.cubin"
    try:
        cubin.write_bytes(make_cubin(file))
    except subprocess.CalledProcessError:
        return {}
    report = output_of("cuobjdump", "--dump-resource-usage", "--dump-sass", cubin).decode()
    listings = re.split(r"Function : (\w+)", report)
    costs = {}
    for name, listing in zip(listings[1::2], listings[2::2], strict=True):
        registers, stack = re.search(rf"Function {name}:\s+REG:(\d+) STACK:(\d+)", report).groups()
        instructions = len(re.findall(r"/\*[0-9a-f]{4,}\*/\s+(?!\s|NOP)", listing))
        costs[slang_name(name)] = (int(registers), int(stack), instructions)
    return costs


def measure(options):
    compilers = Compilers(options)
    kernels = Table("kernel, for sm_90", [f"{name}, {side}" for name in MEASURES for side in ("ours", "slangc")])
    ratios = []
    for file in options.files:
        theirs = costs_of(compilers.their_cubin, file, options.scratch)
        ours = costs_of(compilers.our_cubin, file, options.scratch) if theirs else {}
        for name, other in theirs.items():
            pairs = list(zip(ours.get(name, [None] * len(MEASURES)), other, strict=True))
            kernels.rows.append([f"`{file.name}`, {name}", *(figure for pair in pairs for figure in pair)])
            if name in ours:
                # One is added to each, since most stacks are empty.
                ratios.append([(own + 1) / (figure + 1) for own, figure in pairs])
    yield kernels
    means = zip(MEASURES, map(statistics.geometric_mean, zip(*ratios, strict=True)), strict=False)
    title = f"geometric mean over {len(ratios)} of the {len(kernels.rows)} kernels that slangc and NVRTC compile"
    yield Table(title, ["ours over slangc's"], [list(mean) for mean in means])
    yield kernel_time.compare(options)
