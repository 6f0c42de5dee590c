"""What the sections of the benchmark share: timing, memory and tables."""

import os
import re
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests/lsp"))

from lsp_client import Client  # noqa: E402, F401


@dataclass
class Table:
    """Each row has one cell for each column. A cell is text, a number, or None where there is no figure."""

    title: str
    columns: list
    rows: list = field(default_factory=list)

    def __str__(self):
        lines = [[self.title, *self.columns], ["---"] * (1 + len(self.columns)), *self.rows]
        return "\n".join("| " + " | ".join(map(cell, line)) + " |" for line in lines)


def cell(value):
    if value is None or isinstance(value, str):
        return value or "-"
    return f"{value:,.{0 if value >= 100 or isinstance(value, int) else 1 if value >= 10 else 2}f}"


def ratio(ours, theirs):
    return cell(theirs / ours) + "x"


def compared(name, ours, theirs):
    """A row for the columns: ours, the peer's, how many times better."""
    return [name, ours, theirs, ratio(ours, theirs)]


def describe(file):
    return f"`{file.name}`, {len(file.read_bytes().splitlines()):,} lines"


def milliseconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return (time.perf_counter() - start) * 1e3


@dataclass
class Usage:
    milliseconds: float
    mebibytes: float


def run_once(*command, statuses=(0,), **options):
    """The wall time of a whole process, and the peak memory of it or of its largest child.

    Linux counts what the process held before `exec`, so the memory is never less than this script's own.
    """
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)
    _, status, usage = os.wait4(process.pid, 0)
    elapsed = (time.perf_counter() - start) * 1e3
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in statuses:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Usage(elapsed, usage.ru_maxrss / 1024)


def time_command(repeats, *command, **options):
    """The median wall time in milliseconds."""
    return statistics.median(run_once(*command, **options).milliseconds for _ in range(repeats))


def peak_mebibytes(process):
    """Of a process that is still running."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024
