"""Random kernels get `data-race` exactly when a model that compares every pair of accesses finds one."""

import random
from collections import defaultdict
from dataclasses import dataclass

BLOCKS, THREADS, WARP = 2, 64, 32
STATEMENTS = {
    "read": "sum += t[{index}];",
    "write": "t[{index}] = ({step} * 256 + g + 1) * 4096;",
    "atomic": "t.InterlockedAdd({index}, 1, old);",
    "wave": "GroupMemoryBarrierWithWaveSync();",
    "barrier": "GroupMemoryBarrierWithGroupSync();",
}
# These mean the same in Slang and, with // for /, in Python. g is the global index, and i that in the block.
INDICES = ["g", "g", "g ^ 1", "g ^ 16", "g ^ 32", "g + 16", "3 * g", "3 * g + 1", "g / 4", "g / 32", "i", "0"]
CONDITIONS = ["g >= 0", "g >= 0", "g < 64", "g < 32", "g < 16", "g == 0", "g == 31", "g == 70", "i % 31 == 0", "i < 3"]


@dataclass
class Step:
    kind: str
    condition: str
    index: str

    def threads(self):
        return [g for g in range(BLOCKS * THREADS) if evaluate(self.condition, g)]


def evaluate(expression, g):
    return eval(expression.replace("/", "//"), {"g": g, "i": g % THREADS})


def random_steps(generator):
    indices = generator.sample(INDICES, 2)
    kinds = generator.choices(list(STATEMENTS), [4, 2, 1, 3, 1], k=generator.randint(3, 6))
    conditions = {"barrier": ["g >= 0"]}
    return [Step(kind, generator.choice(conditions.get(kind, CONDITIONS)), generator.choice(indices)) for kind in kinds]


def has_race(steps):
    # For each thread, the step before which it is ordered after each other thread.
    known = defaultdict(dict)
    accesses = defaultdict(list)
    for number, step in enumerate(steps, 1):
        if size := {"wave": WARP, "barrier": THREADS}.get(step.kind):
            threads = step.threads()
            for first in range(0, BLOCKS * THREADS, size):
                group = [g for g in threads if first <= g < first + size]
                joined = dict.fromkeys(group, number)
                for other, clock in (pair for g in group for pair in known[g].items()):
                    joined[other] = max(joined.get(other, 0), clock)
                known.update(dict.fromkeys(group, joined))
            continue
        for g in step.threads():
            earlier = accesses[evaluate(step.index, g)]
            for other, when, kind in earlier:
                conflicts = kind != step.kind or kind == "write"
                if conflicts and other != g and known[g].get(other, 0) < when:
                    return True
            earlier.append((g, number, step.kind))
    return False


def kernel(name, steps):
    body = "".join(
        f"if ({step.condition}) {STATEMENTS[step.kind].format(index=step.index, step=number)}\n"
        for number, step in enumerate(steps)
    )
    return f"""// @run {name}<<<{BLOCKS}, {THREADS}>>>(t = zeros(512), sums = zeros(128))
        [CUDAKernel] void {name}(TensorView<int> t, TensorView<int> sums) {{
        int i = cudaThreadIdx().x, g = cudaBlockIdx().x * {THREADS} + i, sum = 0, old;
        {body.replace("if (g >= 0) ", "")} sums[g] = sum; }}
    """


def test_races_are_those_of_the_model(slanglens):
    generator = random.Random(1)
    programs = [random_steps(generator) for _ in range(600)]
    result = slanglens.run("\n".join(kernel(f"k{n}", steps) for n, steps in enumerate(programs)), command="test")
    assert {error["code"] for error in result.errors} == {"data-race"}
    found = [not run["passed"] for run in result.json["runs"]]
    assert 150 < sum(found) < 450
    assert [steps for steps, races in zip(programs, found, strict=True) if races != has_race(steps)] == []
