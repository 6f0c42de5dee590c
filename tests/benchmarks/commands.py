"""Every command, as a whole process: on a small file, on a large one, and in a large workspace."""

import os
import shutil
import statistics

import generated
from measuring import Table, run_once

CPU = ("--device", "cpu")
# Once a command has taken this long in all, it is not tried again.
ENOUGH_MS = 3000


def commands(file, whole, number):
    """`whole` is for the commands that take a folder too. `number` is that of a kernel in the file."""
    kernel = f"kernel{number}"
    return {
        "`check`": ["check", whole],
        "`fmt --check`": ["fmt", "--check", whole],
        "`fmt`, changing every file": ["fmt", whole, "--indent"],
        "`run`": ["run", file, f"{kernel}<<<4, 256>>>(input = rand(1000), output = empty(1000))", *CPU],
        "`run --values`, launch inferred": ["run", file, kernel, "--values", *CPU],
        "`test`, every launch": ["test", whole, *CPU],
        "`gradcheck`": ["gradcheck", file, f"shade{number}", *CPU],
        "`emit`, every kernel": ["emit", file],
        "`emit --target cubin`, one kernel": ["emit", file, "--entry", kernel, "--target", "cubin", "-o", os.devnull],
        "`cost`, one kernel": ["cost", file, "--entry", kernel],
    }


def usage_of(options, words):
    """The median time, and the peak memory."""
    tries = []
    while len(tries) < options.repeats and sum(each.milliseconds for each in tries) < ENOUGH_MS:
        shutil.rmtree(os.environ["SLANGLENS_CACHE"], ignore_errors=True)
        indent = [str(2 + len(tries) % 2)] if words[-1] == "--indent" else []
        tries.append(run_once(options.slanglens, *words, *indent, statuses=(0, 1) if "--check" in words else (0,)))
    return [statistics.median(each.milliseconds for each in tries), max(each.mebibytes for each in tries)]


def measure(options):
    small, large = generated.write_file(options.scratch, 1), generated.write_file(options.scratch)
    workspace = generated.write_workspace(options.scratch)
    inputs = {
        f"{generated.GROUP_LINES} lines": commands(small, small, 0),
        "100,000 lines": commands(large, large, 1999),
        "2,000 files": commands(workspace / "part1999.slang", workspace, 1999),
    }
    table = Table("whole process, empty cache", [f"{name}, {unit}" for name in inputs for unit in ("ms", "MiB")])
    for name in commands(small, small, 0):
        table.rows.append([name, *(cell for each in inputs.values() for cell in usage_of(options, each[name]))])
    # `bench` needs a GPU, and `lsp` has sections of its own.
    for word in ("doctor", "--version"):
        table.rows.append([f"`{word}`", *usage_of(options, [word]), *[None] * 4])
    yield table
