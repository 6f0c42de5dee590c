"""Each fixture here gets the findings marked in it, and no others."""

import re
from pathlib import Path

import pytest

FIXTURES = sorted(Path(__file__).parent.glob("*.slang"))


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.stem)
def test_marked_findings(slanglens, fixture):
    marked = [
        (number, severity, code)
        for number, line in enumerate(fixture.read_text().splitlines(), 1)
        for severity, code in re.findall(r"// (error|warning): ([a-z-]+)", line)
    ]
    assert marked
    assert [(d["line"], d["severity"], d["code"]) for d in slanglens("check", fixture).diagnostics] == marked


def test_host_only_names_the_chain(slanglens):
    source = """
        uint inner() { return TorchTensor<float>.alloc(1).dims(); }
        uint outer() { return inner(); }
        [CUDAKernel] void kernel(TensorView<uint> t) { t[0] = outer(); }
    """
    (found,) = slanglens("check", slanglens.write("a.slang", source)).diagnostics
    assert found["message"] == (
        "'TorchTensor.alloc' runs only on the host, but the kernel 'kernel' reaches it through 'outer' and then 'inner'"
    )


def test_deeply_nested_loops_are_analysed(slanglens):
    depth = 40
    loops = "".join(f"for (uint i{n} = 0; i{n} < count; i{n}++) {{ uint v{n} = 0; " for n in range(depth))
    closes = "".join(f"v{n} += cudaThreadIdx().x; }}" for n in reversed(range(depth)))
    source = f"[CUDAKernel] void kernel(uint count) {{ {loops} if (v0 + cudaThreadIdx().x > 1) AllMemoryBarrierWithGroupSync(); {closes} }}"
    assert slanglens("check", slanglens.write("a.slang", source)).marks == [(1, "divergent-barrier")]
