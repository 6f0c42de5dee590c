"""Typing, through LSP: beside slangd on each file, then alone on files of growing size. Each answer is checked."""

import re
import statistics
import time

import generated
from measuring import Client, Table, compared, describe, milliseconds, peak_mebibytes

SIZES = (1_000, 10_000, 100_000)
# One that starts a line, after another or first in its block.
STATEMENT = re.compile(r"[;{][ \t]*\n(?:[ \t]*(?://.*)?\n)*([ \t]+)(return|if|for)\b")


class Typist:
    """Retypes one statement, in a body in the middle of the file, and one function at its end."""

    def __init__(self, command, file):
        text = file.read_text()
        places = list(STATEMENT.finditer(text))
        middle, indent = places[len(places) // 2].start(2), places[len(places) // 2][1]
        self.typed = {"body": "missing_at_open;", "end": "struct Added {};"}
        self.client = Client(command, file.parent).initialize()
        source = f"{text[:middle]}{self.typed['body']}\n{indent}{text[middle:]}\n{self.typed['end']}\n"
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


def time_server(command, file, repeats):
    start = time.perf_counter()
    typist = Typist(command, file)
    typist.wait_for_error("missing_at_open")
    times = {"start to first diagnostics, ms": [(time.perf_counter() - start) * 1e3]}
    dot = {"triggerKind": 2, "triggerCharacter": "."}

    def local(n):
        return f"float3 probe{n} = float3(1); probe{n}"

    edits = {
        "body edit to hover": lambda n: typist.time_request("body", local(n) + ";", "hover", 3, "float"),
        "body edit to completion": lambda n: typist.time_request(
            "body", local(n) + ".", "completion", 0, "'x'", context=dot
        ),
        "body edit to diagnostics": lambda n: typist.time_diagnostics(f"missing_{n}_"),
        "edit in an unclosed block to hover": lambda n: typist.time_request(
            "body", f"if (true) {{ {local(n)};", "hover", 3, "float"
        ),
        "new function to hover": lambda n: typist.time_request(
            "end", f"float added{n}(float value) {{ return value; }}", "hover", 5, "float"
        ),
    }
    for name, edit in edits.items():
        times[f"{name}, ms"] = [edit(n) for n in range(repeats)]
        typist.time_diagnostics(f"missing_after_{len(times)}_")
    times["peak memory, MiB"] = [peak_mebibytes(typist.client.process)]
    typist.client.process.kill()
    typist.client.process.wait()
    return {name: statistics.median(figures) for name, figures in times.items()}


def measure(options):
    def time_ours(file):
        return time_server([options.slanglens, "lsp"], file, options.repeats)

    for file in options.files:
        if not STATEMENT.search(file.read_text()):
            yield Table(describe(file), ["not measured"], [["it has no `return`, `if` or `for` to type before", None]])
            continue
        ours, theirs = time_ours(file), time_server(options.slangd, file, options.repeats)
        rows = [compared(name, figure, theirs[name]) for name, figure in ours.items()]
        yield Table(describe(file), ["slanglens", "`slangd`", "ratio"], rows)
    sizes = [time_ours(generated.write_file(options.scratch, lines)) for lines in SIZES]
    rows = [[name, *(size[name] for size in sizes)] for name in sizes[0]]
    yield Table("generated file", [f"{lines:,} lines" for lines in SIZES], rows)
