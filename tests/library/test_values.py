"""The library computes what slangc's does."""

from pathlib import Path

import numpy as np
import pytest

HERE = Path(__file__).parent


def test_expressions(slanglens):
    lines = (HERE / "values.txt").read_text().splitlines()
    cases = [line.rsplit(" = ", 1) for line in lines if not line.startswith("#")]
    stores = "\n".join(f"values[{index}] = float({expression});" for index, (expression, _) in enumerate(cases))
    source = f"[CUDAKernel] void evaluate(float z, TensorView<float> values) {{ float f; int i;\n{stores} }}"
    launch = f"evaluate<<<1, 1>>>(z = 0, values = empty({len(cases)}))"
    result = slanglens("run", slanglens.write("values.slang", source), launch, "--device", "cpu", "--save", ".")
    assert result.diagnostics == []
    computed = dict(zip((expression for expression, _ in cases), np.load(slanglens.folder / "values.npy"), strict=True))
    assert computed == pytest.approx({expression: float(value) for expression, value in cases}, rel=1e-6)


@pytest.mark.parametrize("fixture", sorted(HERE.glob("*.slang")), ids=lambda path: path.stem)
def test_kernels(slanglens, fixture):
    assert "@expect" in fixture.read_text()
    assert slanglens("test", fixture, "--device", "cpu").diagnostics == []
