"""Makes one small change at a time to kernel files, and compares the verdict of slanglens with slangc's.

    python tests/sema/mutants.py --count 2000 --seed 1 --verdicts verdicts.jsonl kernels/*.slang

It is not part of the tests. The exit status is 1 if any verdict differs.
"""

import argparse
import hashlib
import json
import os
import random
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

NOT_CODE = re.compile(r'//.*|/\*[\s\S]*?\*/|"(?:\\.|[^"\\\n])*"|^[ \t]*(?:#|import\b|module\b)(?:.*\\\n)*.*', re.M)
KEYWORDS = "if else for while do return break continue switch case default struct const static inout out in no_diff"
NAME = rf"\b(?!(?:{KEYWORDS.replace(' ', '|')})\b)[A-Za-z_]\w*"
TYPE = r"\b(?:(?:float|int|uint|bool|half|double)(?:\d(?:x\d)?)?\b|u?int\d+_t\b|TensorView<\w+>|DiffTensorView\b)"
ARGUMENT = r"[\w.]+(?:\[[\w., ]*\]|\([\w., ]*\))?"
ATTRIBUTE = r"(?<![\w\])])\[[A-Za-z]{4,}(?:\([\w, ]*\))?\](?=\s*[\[\w])"
STATEMENT = r"(?m)^[ \t]+\w[^\n{}]*;[ \t]*$"

TYPES = """float int uint bool half double uint8_t int64_t float2 float3 float4 int2 int3 uint3 bool3 float2x2 float3x3
    float4x4 TensorView<float> TensorView<int> TensorView<float3> DiffTensorView TorchTensor<float> void var let"""
MEMBERS = "x y z w xy xyz rgb xx p d size load store loadOnce dims stride primal"
FUNCTIONS = """abs min max clamp lerp dot cross length normalize mul transpose sqrt rsqrt exp log pow sin atan2 floor
    round frac fmod sign step smoothstep saturate isnan any all select asuint asfloat countbits detach diffPair"""
LITERALS = "0 1 -1 7 1u 0.5 2.0f 1.0h true float2(1) float3(1) {} {1,2}"
ATTRIBUTES = """Differentiable ForwardDifferentiable BackwardDifferentiable TreatAsDifferentiable CUDAKernel
    AutoPyBindCUDA TorchEntryPoint CudaDeviceExport ForceInline PreferRecompute NoDiffThis mutating ForceUnroll unroll
    MaxIters(4) numthreads(8,1,1)"""
MODIFIERS = "const static no_diff in out inout uniform groupshared"
OPERATORS = "+ - * / % < == & ^ << && = += *= |="


def one_of(words, form="{word}"):
    return lambda match, rng: form.format(word=rng.choice(words.split()), old=match[0])


def neighbour(match, rng):
    """Another match of the same pattern, from nearby."""
    start = match.string.rfind("\n", 0, max(match.start() - 600, 0)) + 1
    return rng.choice(match.re.findall(match.string, start, match.end() + 600))


# Each kind of change: where it applies, and what it puts there.
MUTATIONS = {
    "name: another": (NAME, neighbour),
    "name: of a variable": (rf"(?<![.\w]){NAME}(?=\s*[-+*/,;)\[.])", neighbour),
    "name: of a member": (r"(?<=[A-Za-z_\])]\.)[A-Za-z_]\w*", one_of(MEMBERS)),
    "name: of a function": (r"(?<=[-+*/=(,] )[a-z]\w*(?=\()", one_of(FUNCTIONS)),
    "type: of a declaration": (TYPE + r"(?=\s+\w)", one_of(TYPES)),
    "type: anywhere": (TYPE, one_of(TYPES)),
    "type: of a literal": (r"(?<![\w.])\d+(?:\.\d*)?[fu]?(?![\w.])", one_of(LITERALS)),
    "argument: dropped": (rf",\s*{ARGUMENT}(?=\s*[,)\]}}])", lambda match, rng: ""),
    "argument: doubled": (rf"{ARGUMENT}(?=\s*[,)\]}}])", lambda match, rng: f"{match[0]}, {match[0]}"),
    "argument: swapped": (rf"(?<=[(,])\s*({ARGUMENT}),\s*({ARGUMENT})(?=\s*[,)])", lambda m, rng: f"{m[2]}, {m[1]}"),
    "attribute: dropped": (ATTRIBUTE, lambda match, rng: ""),
    "attribute: another": (ATTRIBUTE, one_of(ATTRIBUTES, "[{word}]")),
    "attribute: added": (r"(?m)^[ \t]*(?:for\s*\(|\w[\w<>]* \w+\()", one_of(ATTRIBUTES, "[{word}] {old}")),
    "modifier: dropped": (rf"\b(?:{MODIFIERS.replace(' ', '|')})\b", lambda match, rng: ""),
    "modifier: added": (TYPE + r"(?=\s+\w)", one_of(MODIFIERS, "{word} {old}")),
    "operator: another": (r"(?<= )(?:[-+*/<>&|=]=?|&&|\|\|)(?= )", one_of(OPERATORS)),
    "statement: dropped or doubled": (STATEMENT, lambda match, rng: rng.choice(["", match[0] * 2])),
}


@dataclass
class Source:
    """A file's text, and the options that it needs."""

    path: Path
    options: list
    text: str


def read_source(path, options):
    path = Path(path).resolve()
    return Source(path, ["-I", str(path.parent), *options], path.read_text(encoding="utf-8-sig", errors="replace"))


def mutate(source, kind, rng):
    """The changed source and a description of the change, or None if this kind has nothing to change."""
    pattern, make = MUTATIONS[kind]
    code = NOT_CODE.sub(lambda match: re.sub(r".", " ", match[0]), source.text)
    matches = list(re.finditer(pattern, code))
    if not matches:
        return None
    match = rng.choice(matches)
    new = make(match, rng)
    if new == match[0]:
        return None
    line = code.count("\n", 0, match.start()) + 1
    text = source.text[: match.start()] + new + source.text[match.end() :]
    return Source(source.path, source.options, text), f"{source.path}:{line}: {match[0].strip()!r} -> {new.strip()!r}"


def mutants(sources, seed):
    """Yields the kind, the source and the description of different mutants, until no new one turns up."""
    rng = random.Random(seed)
    seen = set()
    failures = 0
    while failures < 1000:
        kind = rng.choice(list(MUTATIONS))
        made = mutate(rng.choice(sources), kind, rng)
        failures += 1
        if made and hash(made[0].text) not in seen:
            seen.add(hash(made[0].text))
            failures = 0
            yield kind, *made


class Judges:
    """Asks each checker for its first error in a source, which is "" if it accepts."""

    def __init__(self, executable, folder, store):
        self.executable = executable
        self.folder = folder
        self.store = store
        self.known = dict(map(json.loads, store.read_text().splitlines())) if store.exists() else {}

    def run(self, program, source, *words):
        file = self.folder / source.path.name
        file.write_text(source.text, encoding="utf-8")
        done = subprocess.run([*program, file, *source.options, *words], capture_output=True, errors="replace")
        file.unlink()
        return done

    def ours(self, source):
        done = self.run([self.executable, "check"], source, "--format", "json")
        if done.returncode not in (0, 1):
            sys.exit(f"slanglens ended with status {done.returncode} on a form of {source.path}:\n{source.text}")
        errors = (found for found in json.loads(done.stdout)["diagnostics"] if found["severity"] == "error")
        return next((f"{found['line']}: {found['message']}" for found in errors), "")

    def is_rejected_in_binding(self, original, mutant):
        """Whether the change breaks the Python binding, which slangc checks only when it generates one."""
        target = ["-target", "torch-binding", "-o", os.devnull]
        before, after = (self.theirs(replace(one, options=one.options + target)) for one in (original, mutant))
        return bool(after) and not before

    def theirs(self, source):
        key = hashlib.sha256(repr(source).encode()).hexdigest()
        if key not in self.known:
            # It never ends on some mutants, which then count as rejected.
            done = self.run(["timeout", "60", "slangc"], source, "-enable-machine-readable-diagnostics")
            rows = (row.split("\t") for row in done.stderr.splitlines() if "error\t" in row)
            fallback = f"status {done.returncode}" if done.returncode else ""
            self.known[key] = next((f"{row[3]}: {row[0]} {row[-1]}" for row in rows), fallback)
            with self.store.open("a") as store:
                print(json.dumps([key, self.known[key]]), file=store)
        return self.known[key]


def compare(judges, sources, count, seed):
    """Prints each disagreement and then the totals, and gives whether all verdicts agree."""
    for source in sources:
        if error := judges.theirs(source):
            sys.exit(f"slangc rejects the unchanged {source.path}:{error}")
    originals = {source.path: source for source in sources}
    totals, rejected, agreed, late = Counter(), Counter(), Counter(), Counter()
    for _, (kind, mutant, change) in zip(range(count), mutants(sources, seed), strict=False):
        ours, theirs = judges.ours(mutant), judges.theirs(mutant)
        agrees = bool(ours) == bool(theirs)
        is_late = bool(ours) and not theirs and judges.is_rejected_in_binding(originals[mutant.path], mutant)
        for row in (kind, "total"):
            late[row] += is_late
            totals[row] += 1
            rejected[row] += bool(theirs)
            agreed[row] += agrees
        if not agrees and not is_late:
            print(f"{change}\n    only {'slangc' if theirs else 'slanglens'} rejects line {theirs or ours}", flush=True)
    print(f"{'change':30} {'mutants':>8} {'slangc rejects':>15} {'same verdict':>13} {'same with binding':>18}")
    for row in [*MUTATIONS, "total"]:
        print(f"{row:30} {totals[row]:8} {rejected[row]:15} {agreed[row]:13} {agreed[row] + late[row]:18}")
    return agreed + late == totals


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", help="files that slangc accepts")
    parser.add_argument(
        "--list", type=Path, help="a file with more of them: on each line a path, then -D and -I options"
    )
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--verdicts", type=Path, help="a file that keeps slangc's verdicts between runs")
    parser.add_argument("--exe", default=os.environ.get("SLANGLENS", "build/slanglens"))
    options = parser.parse_args()
    listed = [shlex.split(line) for line in options.list.read_text().splitlines()] if options.list else []
    sources = [read_source(path, rest) for path, *rest in [*([file] for file in options.files), *filter(None, listed)]]
    if not sources:
        parser.error("give at least one file")
    with tempfile.TemporaryDirectory() as folder:
        judges = Judges(options.exe, Path(folder), options.verdicts or Path(folder, "verdicts.jsonl"))
        return 0 if compare(judges, sources, options.count, options.seed) else 1


if __name__ == "__main__":
    sys.exit(main())
