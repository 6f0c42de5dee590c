"""Tensors of many blocks of elements, and launches of many gangs, against NumPy."""

import numpy as np
import pytest

COUNT = 100_003
COPY = """
    [CUDAKernel] void copy(TensorView<T> x, TensorView<T> y, uint skipped)
    {
        uint i = cudaBlockIdx().x * cudaBlockDim().x + cudaThreadIdx().x;
        if (i >= x.size(0) || i == skipped)
            return;
        T value = x[i];
        y[i] = value;
    }
    [CUDAKernel] void keep(TensorView<T> x) {}
"""


def run_copy(slanglens, values, *words, scalar="float", skipped=COUNT, expect=""):
    launch = f"copy<<<{COUNT // 250 + 1}, 250>>>(x = {values}, y = empty({COUNT}), skipped = {skipped})"
    return slanglens.run(f"// @run {launch}\n// {expect}\n{COPY}", f"-DT={scalar}", *words)


@pytest.mark.parametrize(
    ("scalar", "dtype"), [("half", "f2"), ("float", "f4"), ("double", "f8"), ("int8_t", "i1"), ("uint64_t", "u8")]
)
def test_statistics_expectations_and_line_values(slanglens, scalar, dtype):
    values = np.random.default_rng(0).integers(10, 100, COUNT).astype(dtype)
    values[[70_000, 2_047]] = 3, 120
    np.save(slanglens.folder / "x.npy", values)
    wrong = values.copy()
    wrong[[5_000, COUNT - 1]] = 0
    np.save(slanglens.folder / "wrong.npy", wrong)
    expect = '@expect y = load("wrong.npy")'
    result = run_copy(slanglens, 'load("x.npy")', "--block", 280, scalar=scalar, expect=expect)
    (error,) = result.errors
    assert error["message"].startswith(f"'y[5000]' is {int(values[5_000])}, not 0; 2 of {COUNT} elements differ")
    (run,) = result.json["runs"]
    assert run["values"][1]["statistics"] == f"min 3, max 120, mean {values.mean(dtype='f8'):.4g}"
    (place,) = (each for each in run["trace"]["places"] if each["name"] == "value")
    assert (place["text"], place["range"], place["threadsReached"]) == ("value = 3", "3 to 120", COUNT)


@pytest.mark.parametrize("skipped", [0, 54_321, COUNT - 1])
def test_one_unwritten_element_is_found(slanglens, skipped):
    (error,) = run_copy(slanglens, f"ones({COUNT})", skipped=skipped).errors
    assert f"left 1 of the {COUNT} elements of 'y' unwritten, starting with 'y[{skipped}]'" in error["message"]


def draws(name, count):
    """The generator that docs/launches.md describes."""
    state = 0xCBF29CE484222325
    for byte in name.encode():
        state = (state ^ byte) * 0x100000001B3 % 2**64
    mixed = np.uint64(state) + np.arange(1, count + 1, dtype="u8") * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        mixed = (mixed ^ mixed >> np.uint64(shift)) * np.uint64(factor)
    return mixed


def normal(count):
    x, y = (2 * (draws("x", 4 * count) >> 40) / 2**24 - 1).reshape(-1, 2).T
    square = x * x + y * y
    x, square = x[square < 1], square[square < 1]
    return (x * np.sqrt(-2 * np.log(square) / square))[:count]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("rand(5000)", (draws("x", 5000) >> 40) / 2**24),
        ("randn(5000)", normal(5000)),
        ("randint(-3, 1000, 5000)", (draws("x", 5000) % 1003).astype(int) - 3),
        ("arange(-7, 2000, 0.25)", np.arange(-7, 2000, 0.25)),
        ("arange(7000).reshape(10, 7, 100).transpose(0, 2)", np.arange(7000).reshape(10, 7, 100).T),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_generated_values(slanglens, written, expected):
    assert not slanglens.run(COPY, f"keep(x = {written})", "-DT=float", "--save", ".").errors
    np.testing.assert_allclose(np.load(slanglens.folder / "x.npy"), expected, rtol=2e-7)
