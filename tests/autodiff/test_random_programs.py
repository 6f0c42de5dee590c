"""Forward mode, reverse mode and finite differences agree on generated programs with loops and branches.

SLANGLENS_SEEDS sets how many seeds to try.
"""

import os

import numpy as np
import programs
import pytest

SEEDS = range(int(os.environ.get("SLANGLENS_SEEDS", "20")))
FUNCTIONS = 6
THREADS = 8
STEP = 1e-6

# The function's two outputs are weighed into one number. Each row is that, its slopes going forward, then backward.
CHECK = """
    {{
        double t = z;
        results[{k}, n, 0] = f{k}(x, y, t, n);
        results[{k}, n, 0] += 2 * t;
        for (int i = 0; i < 3; i++)
        {{
            var dz = diffPair(z, double(i == 2));
            let dual = fwd_diff(f{k})(diffPair(x, double(i == 0)), diffPair(y, double(i == 1)), dz, n);
            results[{k}, n, 1 + i] = dual.d + 2 * dz.d;
        }}
        var px = diffPair(x);
        var py = diffPair(y);
        var pz = diffPair(z, double(2));
        bwd_diff(f{k})(px, py, pz, n, 1);
        results[{k}, n, 4] = px.d;
        results[{k}, n, 5] = py.d;
        results[{k}, n, 6] = pz.d;
    }}
"""

KERNEL = """
[CUDAKernel]
void check(TensorView<double> inputs, TensorView<double> results)
{{
    int n = cudaThreadIdx().x;
    double x = inputs[n, 0], y = inputs[n, 1], z = inputs[n, 2];
{checks}
}}
"""


def expected_row(function, point, n, size):
    def weighed(at):
        result, z = function(*at.tolist(), n)
        return result + 2 * z

    slopes = [(weighed(point + step) - weighed(point - step)) / (2 * size) for step in size * np.eye(programs.INPUTS)]
    return [weighed(point), *slopes, *slopes]


def run_check(slanglens, source, shape):
    """The inputs and results of the kernel `check`."""
    file = slanglens.write("random.slang", source)
    launch = f"check<<<1, {THREADS}>>>(inputs = randn({THREADS}, 3), results = empty({shape}))"
    assert slanglens("run", file, launch, "--device", "cpu", "--save", "out", "--time-limit", 120).errors == []
    return [np.load(slanglens.folder / "out" / f"{name}.npy") for name in ("inputs", "results")]


@pytest.mark.parametrize("seed", SEEDS)
def test_both_modes_agree_with_finite_differences(slanglens, seed):
    source, functions = programs.generate(seed, FUNCTIONS)
    checks = "".join(CHECK.format(k=k) for k in range(FUNCTIONS))
    inputs, results = run_check(slanglens, source + KERNEL.format(checks=checks), f"{FUNCTIONS}, {THREADS}, 7")
    expected, coarse = (
        np.array([[expected_row(function, point, n, size) for n, point in enumerate(inputs)] for function in functions])
        for size in (STEP, 10 * STEP)
    )
    # A few programs are so chaotic at some points that differences say nothing there.
    steady = np.isclose(expected, coarse, rtol=1e-5, atol=1e-6).all(axis=-1)
    assert steady.mean() > 0.75
    np.testing.assert_allclose(results[steady], expected[steady], rtol=1e-5, atol=1e-6)
    np.testing.assert_allclose(results[..., 4:], results[..., 1:4], rtol=1e-7, atol=1e-10)


SECOND_ORDER = """
[Differentiable]
double slope(double x, double y, int n)
{
    var z = diffPair(x * y, double(0));
    return fwd_diff(f0)(diffPair(x, double(1)), diffPair(y, double(0)), z, n).d;
}

[CUDAKernel]
void check(TensorView<double> inputs, TensorView<double> results)
{
    int n = cudaThreadIdx().x;
    double x = inputs[n, 0], y = inputs[n, 1];
    var px = diffPair(x);
    var py = diffPair(y);
    bwd_diff(slope)(px, py, n, 1);
    results[n, 0] = py.d;
    results[n, 1] = fwd_diff(slope)(diffPair(x, double(0)), diffPair(y, double(1)), n).d;
    for (int i = 0; i < 2; i++)
    {
        double step = double(1 + 9 * i) / 1000000;
        results[n, 2 + i] = (slope(x, y + step, n) - slope(x, y - step, n)) / (2 * step);
    }
}
"""


@pytest.mark.parametrize("seed", SEEDS)
def test_second_derivatives_agree_with_differences_of_the_first(slanglens, seed):
    _, results = run_check(slanglens, programs.generate(seed, 1)[0] + SECOND_ORDER, f"{THREADS}, 4")
    backward, forward, fine, coarse = results.T
    steady = np.isclose(fine, coarse, rtol=1e-5, atol=1e-6)
    assert steady.any()
    np.testing.assert_allclose(forward[steady], fine[steady], rtol=1e-5, atol=1e-6)
    np.testing.assert_allclose(backward, forward, rtol=1e-7, atol=1e-10)
