"""The loop from an edit to a run's values, and the largest launches."""

import shutil
import statistics
from pathlib import Path
from types import SimpleNamespace

import generated
import numpy as np
from measuring import ROOT, Client, Table, compared, milliseconds, peak_mebibytes, run_once

KERNELS = ROOT / "tests/benchmarks/executor_kernels"
THREADS = 1 << 24
GIBIBYTE_OF_FLOATS = 1 << 28

# slangc's C++ target takes buffers and not tensors. Each edit changes the number that is added.
EDITED = """
// @run measured<<<4>>>(inputs = arange(1000), outputs = empty(1000))
StructuredBuffer<float> inputs;
RWStructuredBuffer<float> outputs;

[numthreads(250, 1, 1)]
void measured(uint3 id : SV_DispatchThreadID)
{
    float added = 1000;
    float value = %s;
    outputs[id.x] = value + added;
}
"""
HOST = """
#include "kernel.cpp"
int main()
{
    static float inputs[1000], outputs[1000];
    for (int i = 0; i < 1000; i++)
        inputs[i] = i;
    struct { float* data; size_t count; } buffers[] = {{inputs, 1000}, {outputs, 1000}};
    uint32_t groups[] = {0, 0, 0, 4, 1, 1};
    measured(reinterpret_cast<ComputeVaryingInput*>(groups), nullptr, buffers);
    return outputs[999] < 1000;
}
"""


def start_editor(options, **more):
    capabilities = {"workspace": {"inlayHint": {"refreshSupport": True}}}
    return Client([options.slanglens, "lsp"], options.scratch).initialize(capabilities, **more)


def edit_to_values(options, source):
    """In live mode: from sending an edit until the hints of the visible lines have the new value."""
    client = start_editor(options)
    document = client.open("edited.slang", source)
    visible = {"start": {"line": 0, "character": 0}, "end": {"line": 50, "character": 0}}

    def wait_for(number):
        while True:
            since = len(client.received)
            if any(hint["label"] == f"added = {number}" for hint in document.ask("inlayHint", range=visible)):
                return
            client.wait(lambda message: message.get("method") == "workspace/inlayHint/refresh", since)

    def edit(number):
        document.replace(f"added = {number - 1}", f"added = {number}")
        wait_for(number)

    document.command("toggleLive", line=0)
    wait_for(1000)
    times = [milliseconds(edit, 1001 + turn) for turn in range(options.repeats)]
    client.close()
    return statistics.median(times)


def compile_and_run(options, source):
    (options.scratch / "kernel.slang").write_text(source)
    (options.scratch / "host.cpp").write_text(HOST)
    steps = [
        [
            options.slangc,
            "kernel.slang",
            "-entry",
            "measured",
            "-stage",
            "compute",
            "-target",
            "cpp",
            "-o",
            "kernel.cpp",
        ],
        ["g++", "-w", "host.cpp", "-o", "host"],
        [options.scratch / "host"],
    ]
    tries = [sum(run_once(*step, cwd=options.scratch).milliseconds for step in steps) for _ in range(3)]
    return statistics.median(tries)


def measure_edits(options):
    table = Table("edit to inline values, 1,000 threads, ms", ["slanglens", "`slangc`, `g++`, run", "ratio"])
    for groups in (0, 10, 100):
        helpers = "".join(generated.group(n).replace("@run", "run") for n in range(groups))
        source = EDITED % (f"shade{groups - 1}(inputs[id.x])" if groups else "sqrt(inputs[id.x])") + helpers
        name = f"a file of {len(source.splitlines()):,} lines"
        table.rows.append(compared(name, edit_to_values(options, source), compile_and_run(options, source)))
    return table


def scale(count, values):
    return f"scale<<<{count // 256}, 256>>>(input = {values}, output = empty({count}))"


def on_command_line(options, launch, *words):
    """Of three tries, since a virtual machine is slow to give memory that it has not used before."""
    command = [options.slanglens, "run", KERNELS / "tensors.slang", launch, "--device", "cpu", *words]
    tries = [run_once(*command) for _ in range(3)]
    return [statistics.median(each.milliseconds for each in tries), max(each.mebibytes for each in tries)]


def in_editor(options, launch):
    """As VS Code runs it: with the values of lines, and each tensor written out for the viewer."""
    client = start_editor(options, statusNotifications=True)
    document = client.open("large.slang", f"// @run {launch}\n" + (KERNELS / "tensors.slang").read_text())
    results = []
    elapsed = milliseconds(lambda: results.append(document.command("run", line=0)))
    assert results[0]["passed"] and not results[0]["findings"] and results[0]["tensors"], results[0]
    tasks = Path(f"/proc/{client.process.pid}/task").glob("*/children")
    (worker,) = (int(child) for task in tasks for child in task.read_text().split())
    peak = peak_mebibytes(SimpleNamespace(pid=worker))
    client.close()
    return [elapsed, peak]


def measure_large(options):
    """The default time limit holds, so a launch that outruns it fails the benchmark."""
    table = Table("large launches with all checks, whole process", ["ms", "peak MiB"])
    for count, size in ((THREADS, "16 million threads"), (GIBIBYTE_OF_FLOATS, "tensors of 1 GiB")):
        random = scale(count, f"rand({count})")
        file, saved = options.scratch / "input.npy", options.scratch / "saved"
        np.lib.format.open_memmap(file, "w+", np.float32, (count,)).flush()
        scattered = f"halve<<<{count // 1024}, 256>>>(data = rand({count // 4}, 4))"
        table.rows += [
            [f"{size}, from `rand`", *on_command_line(options, random)],
            [f"{size}, `--no-sanitize`", *on_command_line(options, random, "--no-sanitize")],
            [f"{size}, `--values`", *on_command_line(options, random, "--values")],
            [
                f"{size}, `load` and `--save`",
                *on_command_line(options, scale(count, f'load("{file}")'), "--save", saved),
            ],
            [f"{size}, `float4` updated in place", *on_command_line(options, scattered)],
        ]
        shutil.rmtree(saved)
        table.rows.append([f"{size}, in the editor", *in_editor(options, random)])
    return table


def measure(options):
    yield measure_edits(options)
    yield measure_large(options)
