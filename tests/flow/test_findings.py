"""Each fixture here gets the findings marked in it, and no others."""

from pathlib import Path

import pytest

FIXTURES = sorted(Path(__file__).parent.glob("*.slang"))


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.stem)
def test_marked_findings(slanglens, fixture):
    slanglens.assert_marked(fixture)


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


def test_each_of_many_variables_keeps_its_own_facts(slanglens):
    count = 500
    declared = "".join(f"int v{n};" for n in range(count))
    assigned = "".join(f"if (b) v{n} = 1;" for n in range(count) if n % 97)
    read = "".join(f"\nsum += v{n};" for n in range(count))
    main = slanglens.write("main.slang", f"int f(bool b) {{ int sum = 0; {declared} {assigned} {read} return sum; }}")
    assert slanglens("check", main).marks == [(n + 2, "uninitialized-use") for n in range(0, count, 97)]


@pytest.mark.parametrize(
    ("other", "is_checked"),
    [
        ("float f(float x) { return x * x; }", False),
        ("float f(float x) { return sin(x); }", True),
        ("[Differentiable] float f(float x) { return x; }", True),
        ("struct Point : IDifferentiable { float x; };", True),
    ],
)
def test_as_in_slangc_two_checks_need_a_derivative_in_the_module(slanglens, other, is_checked):
    source = f"""
        uint count(TorchTensor<float> t) {{ return t.size(0); }}
        [Differentiable] int halve(int n) {{ while (n > 3) n /= 2; return n; }}
        {other}
    """
    marks = slanglens("check", slanglens.write("a.slang", source)).marks
    assert marks == ([(1, "host-only"), (2, "unbounded-loop")] if is_checked else [])
