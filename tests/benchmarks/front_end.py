"""Times checking and editing beside slangc and slangd, on any files. Prints medians as Markdown tables.

scripts/env python tests/benchmarks/front_end.py [--slangc PATH] [--slangd COMMAND] FILE...
"""

import argparse
import os
import re
import shlex
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests/lsp"))

from lsp_client import Client  # noqa: E402

REPEATS = 9


def milliseconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return (time.perf_counter() - start) * 1e3


def time_command(*command):
    def run():
        subprocess.run(command, check=True, capture_output=True)

    return statistics.median(milliseconds(run) for _ in range(REPEATS))


class Typist:
    """Retypes one statement, before a `return` in the middle of the file, and one function at its end."""

    def __init__(self, command, file):
        text = file.read_text()
        returns = [found.start() + 2 for found in re.finditer(r";\n\s+return\b", text)]
        middle = returns[len(returns) // 2]
        self.typed = {"body": "missing_at_open;", "end": "struct Added {};"}
        self.client = Client(command, file.parent).initialize()
        source = f"{text[:middle]}{self.typed['body']}\n{text[middle:]}\n{self.typed['end']}\n"
        self.document = self.client.open(file.name, source)

    def prepare(self, place, text):
        """The edit, ready to send, so that the client's own work is not timed."""
        document = self.document
        start = document.text.index(self.typed[place])
        end = start + len(self.typed[place])
        change = {"range": {"start": document.position(start), "end": document.position(end)}, "text": text}
        document.text = document.text[:start] + text + document.text[end:]
        self.typed[place] = text
        return change, start + len(text)

    def wait_for_error(self, name):
        self.client.wait(lambda m: m.get("method", "").endswith("Diagnostics") and name in str(m), self.seen)

    @property
    def seen(self):
        return len(self.client.received)

    def time_request(self, place, text, method, back, answer, **more):
        change, end = self.prepare(place, text)
        position = self.document.position(end - back)
        time.sleep(0.05)

        def edit_and_ask():
            self.document.change([change])
            assert answer in str(self.document.ask(method, position=position, **more))

        return milliseconds(edit_and_ask)

    def time_diagnostics(self, name):
        change, _ = self.prepare("body", f"{name};")
        time.sleep(0.05)
        return milliseconds(lambda: (self.document.change([change]), self.wait_for_error(name)))


def time_server(command, file):
    start = time.perf_counter()
    typist = Typist(command, file)
    typist.wait_for_error("missing_at_open")
    times = {"start to first diagnostics, ms": [(time.perf_counter() - start) * 1e3]}
    dot = {"triggerKind": 2, "triggerCharacter": "."}
    for n in range(REPEATS):
        local = f"float3 probe{n} = float3(1); probe{n}"
        function = f"float added{n}(float value) {{ return value; }}"
        figures = {
            "body edit to hover, ms": typist.time_request("body", local + ";", "hover", 3, "float"),
            "body edit to completion, ms": typist.time_request(
                "body", local + ".", "completion", 0, "'x'", context=dot
            ),
            "body edit to diagnostics, ms": typist.time_diagnostics(f"missing_{n}_"),
            "new function to hover, ms": typist.time_request("end", function, "hover", 5, "float"),
        }
        for name, figure in figures.items():
            times.setdefault(name, []).append(figure)
    status = Path(f"/proc/{typist.client.process.pid}/status").read_text()
    times["peak memory, MiB"] = [int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024]
    typist.client.process.kill()
    return {name: statistics.median(figures) for name, figures in times.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=lambda text: Path(text).resolve())
    parser.add_argument("--slangc", default="slangc")
    parser.add_argument("--slangd", default="slangd", type=shlex.split)
    options = parser.parse_args()
    slanglens = os.environ.get("SLANGLENS", ROOT / "build/slanglens")
    for file in options.files:
        ours, theirs = time_server([slanglens, "lsp"], file), time_server(options.slangd, file)
        ours["check, whole process, ms"] = time_command(slanglens, "check", file)
        theirs["check, whole process, ms"] = time_command(options.slangc, file)
        print(f"\n| `{file.name}`, {len(file.read_text().splitlines()):,} lines | slanglens | official | ratio |")
        print("| --- | --- | --- | --- |")
        for name, figure in ours.items():
            print(f"| {name} | {figure:.2f} | {theirs[name]:,.0f} | {theirs[name] / figure:,.0f}x |")


if __name__ == "__main__":
    main()
