"""Each fixture gives its derivatives, and what cannot be differentiated gets an error on the user's line."""

from pathlib import Path

import pytest

FIXTURES = sorted(Path(__file__).parent.glob("*.slang"))

POWER = """
[Differentiable]
float power(float x, int n)
{
    float y = 1;
    [MaxIters(BOUND)] LOOP // here
    return y;
}
"""

LOOPS = {
    "for": "for (int i = 0; i < n; i++) y *= x;",
    "while": "while (n-- > 0) y *= x;",
    "condition on the result": "while (y < 1 << n) y *= x;",
}


def marked_line(file):
    lines = file.read_text(encoding="utf-8").splitlines()
    return next(number for number, text in enumerate(lines, 1) if text.endswith("// here"))


def errors_of(slanglens, file, launch):
    return [(error["line"], error["code"]) for error in slanglens("run", file, launch, "--device", "cpu").errors]


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.stem)
def test_fixture_gives_its_expected_derivatives(slanglens, fixture):
    assert "// @expect" in fixture.read_text(encoding="utf-8")
    assert slanglens("test", fixture, "--device", "cpu").errors == []


@pytest.mark.parametrize("loop", LOOPS)
def test_a_loop_may_reach_its_bound_but_not_pass_it(slanglens, loop):
    file = slanglens.write("power.slang", POWER.replace("BOUND", "4").replace("LOOP", LOOPS[loop]))
    assert errors_of(slanglens, file, "power.bwd(x = (2, 0), n = 4)") == []
    for n in (5, 30):
        assert errors_of(slanglens, file, f"power.bwd(x = (2, 0), n = {n})") == [
            (marked_line(file), "max-iters-exceeded")
        ]
    assert errors_of(slanglens, file, "power.fwd(x = (2, 1), n = 30)") == []


def test_a_bound_too_large_to_record_is_reported(slanglens):
    file = slanglens.write("power.slang", POWER.replace("BOUND", "2000000000").replace("LOOP", LOOPS["for"]))
    assert errors_of(slanglens, file, "power.bwd(x = (2, 0), n = 4)") == [(marked_line(file), "limit-exceeded")]


def test_a_backward_derivative_of_a_backward_derivative_is_reported(slanglens):
    file = slanglens.write(
        "twice.slang",
        """
        [Differentiable] float cube(float x) { return x * x * x; }
        [Differentiable]
        float slope(float x)
        {
            var pair = diffPair(x);
            bwd_diff(cube)(pair, 1.0); // here
            return pair.d;
        }
        float curvature(float x)
        {
            var pair = diffPair(x);
            bwd_diff(slope)(pair, 1.0);
            return pair.d;
        }
        """,
    )
    assert [line for line, _ in errors_of(slanglens, file, "curvature(x = 2)")] == [marked_line(file)]


def test_a_custom_derivative_that_calls_itself_is_reported(slanglens):
    file = slanglens.write(
        "endless.slang",
        """
        [ForwardDerivative(squareForward)]
        float square(float x) { return x * x; }
        DifferentialPair<float> squareForward(DifferentialPair<float> x) { return fwd_diff(square)(x); }
        float slope(float x) { return fwd_diff(square)(diffPair(x, 1.0)).d; }
        """,
    )
    [error] = slanglens("run", file, "slope(x = 2)", "--device", "cpu").errors
    assert "calls itself" in error["message"]
