"""`gradcheck`: what it accuses, whom it blames, and what it leaves alone."""

import pytest

KERNEL = """
[CUDAKernel] [Differentiable] void f(DiffTensorView x, DiffTensorView y)
{{ uint i = cudaBlockIdx().x * cudaBlockDim().x + cudaThreadIdx().x; if (i >= x.size(0)) return; {body} }}
"""


def rule(name, value, slope, mode="Backward"):
    """Two lines: a function of x, and its custom derivative."""
    if mode == "Backward":
        derivative = f"void {name}_d(inout DifferentialPair<float> p, float up) {{ let x = p.p; p = diffPair(x, up * ({slope})); }}"
    else:
        derivative = f"DifferentialPair<float> {name}_f(DifferentialPair<float> p) {{ let x = p.p; return diffPair({value}, p.d * ({slope})); }}"
    return f"[Differentiable] float {name}(float x) {{ return {value}; }}\n[{mode}DerivativeOf({name})] {derivative}\n"


def gradcheck(slanglens, body, *words, prelude=""):
    return slanglens.run(prelude + KERNEL.format(body=body), *words, "--time-limit", 200, command="gradcheck")


@pytest.mark.parametrize(
    "body",
    [
        "y[i] = 100000 + sin(40 * x[i]);",
        "y[i] = (1e8 + x[i]) - 1e8;",
        "y[i] = 1e-12 * x[i] * x[i];",
        "y[i] = sin(1e5 * x[i]);",
        "y[i] = exp(60 * x[i]);",
        "y[i] = x[i] * detach(x[i]);",
        "y[i] = x[i] + detach(x[i] * x[i] - x[i]);",
        "y[i] = x[i] * no_diff sin(x[i]);",
        "y[i] = x[i] * asfloat(asuint(x[i]) | 1);",
        "y[i] = float(half(x[i]) * half(x[i]));",
        "y.storeOnce(i, 3 * x.loadOnce(i));",
        "y[i] = y[i] * x[i] + x[i];",
        "x[i] = x[i] * x[i];",
    ],
)
def test_right_derivatives_pass(slanglens, body):
    result = gradcheck(slanglens, body)
    assert result.diagnostics == []
    assert result.values["x"].startswith("right at 8 of 8 elements; worst at x[")


@pytest.mark.parametrize(
    "value", ["abs(x[i])", "max(x[i], 0.0)", "no_diff floor(x[i]) + x[i]", "x[i] > 0 ? 1 + x[i] : 0.0"]
)
def test_kinks_and_jumps_are_not_errors(slanglens, value):
    result = gradcheck(slanglens, f"y[i] = {value};", "f(x = [-0.5, 0, 0.5])")
    assert result.diagnostics == []
    assert result.values["x"].startswith(("right at 2 of 3 elements, 1 set aside at kinks", "right at 3 of 3"))


RIGHT = rule("a", "x * x", "2 * x")


@pytest.mark.parametrize(
    ("prelude", "lines"),
    [
        (RIGHT + rule("b", "sin(x)", "cos(x)"), []),
        (RIGHT + rule("b", "sin(x)", "-cos(x)"), [4]),
        (rule("a", "x * x", "2.002 * x") + rule("b", "sin(x)", "cos(x)"), [2]),
        (rule("a", "x * x", "x") + rule("b", "sin(x)", "sin(x)"), [2, 4]),
        (RIGHT + rule("b", "sin(x)", "cos(x) * (x - x) / (x - x)"), [4]),
        (rule("a", "x * x", "2 * x", "Forward") + rule("b", "sin(x)", "1", "Forward"), [4]),
    ],
    ids=["none", "outer", "slightly", "both", "nan", "forward"],
)
def test_the_rule_at_fault_is_named(slanglens, prelude, lines):
    result = gradcheck(slanglens, "y[i] = b(a(x[i]));", prelude=prelude)
    assert sorted({line for line, code in result.marks if code == "wrong-gradient"}) == lines


def test_a_wrong_forward_rule_beside_a_right_backward_one(slanglens):
    forward = rule("a", "x * x", "x", "Forward").splitlines()[1]
    result = gradcheck(slanglens, "y[i] = a(x[i]);", prelude=f"{RIGHT}{forward}\n")
    assert result.marks == [(3, "wrong-gradient")]


def test_one_wrong_element_among_thousands_is_found(slanglens):
    prelude = rule("a", "2 * x", "x == 1234 ? 2.5 : 2")
    result = gradcheck(slanglens, "y[i] = a(x[i]);", "f(x = arange(3000))", prelude=prelude)
    assert result.values["x"].startswith("wrong at 1 of 3000 elements; worst at x[1234] = 1234")


def test_a_lost_derivative_is_blamed_on_the_kernel(slanglens):
    result = gradcheck(slanglens, "y[i] = x.loadOnce(i) * x.loadOnce(i);")
    assert {code for _, code in result.marks} == {"wrong-gradient", "once-reused"}


def test_plain_functions_with_structs_and_out_parameters(slanglens):
    source = """
        struct Spring : IDifferentiable { float stiffness; float2 end; int id; }
        [Differentiable] Spring f(Spring s, no_diff float gain, out float2 force, inout float energy)
        {
            force = gain * s.stiffness * s.end;
            energy += dot(force, s.end);
            s.stiffness *= energy;
            return s;
        }
    """
    for launch in ["f", "f.fwd"]:
        result = slanglens.run(source, launch, command="gradcheck")
        assert result.diagnostics == []
        assert list(result.values) == ["s.stiffness", "s.end", "energy"]


def test_a_function_with_its_own_rule(slanglens):
    assert slanglens.run(rule("a", "x * x", "x"), "a(x = 3)", command="gradcheck").marks == [(2, "wrong-gradient")]
    assert slanglens.run(RIGHT, "a", command="gradcheck").diagnostics == []


def test_every_launch_of_a_differentiable_function_is_checked(slanglens):
    prelude = "// @run one()\n// @run f(x = [1])\n// @run f.bwd(x = ([2], [7]))\nint one() { return 1; }\n"
    runs = gradcheck(slanglens, "y[i] = x[i];", prelude=prelude).json["runs"]
    assert [run["launch"] for run in runs] == [f"f<<<1, 1>>>(x = [{x}], y = zeros(1))" for x in (1, 2)]


@pytest.mark.parametrize("body", ["y[i] = 0 * x[i] + 1;", "if (x[i] > 5) y[i] = x[i];"])
def test_a_check_that_shows_nothing_says_so(slanglens, body):
    assert [code for _, code in gradcheck(slanglens, body).marks] == ["gradient-unchecked"]


def test_a_function_with_no_derivative(slanglens):
    (error,) = slanglens.run("float f(float x) { return x; }", "f", command="gradcheck").errors
    assert "'f' is not differentiable" in error["message"]


PAIR = """
    [CUDAKernel] void forward(TensorView<float> x, TensorView<float> w, TensorView<float> y, float k)
    {{ uint i = cudaThreadIdx().x; y[i] = exp(k * x[i]) * w[i]; }}
    [CUDAKernel] void backward(TensorView<float> x, TensorView<float> y, float k,
                               TensorView<float> {upstream}, TensorView<float> {dx}, TensorView<float> {dw})
    {{ uint i = cudaThreadIdx().x; {dx}[i] = {upstream}[i] * y[i] * {factor}; {dw}[i] = {upstream}[i] * exp(k * x[i]); }}
"""


@pytest.mark.parametrize(
    ("names", "launch"),
    [
        (["grad_y", "x_grad", "dw"], "backward"),
        (["gradOutput", "d_x", "dL_dw"], "backward"),
        (["p", "q", "r"], "backward(p = y.grad, q = x.grad, r = w.grad)"),
    ],
)
def test_a_hand_written_backward_kernel(slanglens, names, launch):
    def check(factor):
        source = PAIR.format(factor=factor, **dict(zip(["upstream", "dx", "dw"], names, strict=True)))
        return slanglens.run(source, "forward(k = 3)", "--backward", launch, command="gradcheck")

    right = check("k")
    assert right.diagnostics == [] and list(right.values) == ["x", "w"]
    wrong = check("2")
    assert wrong.marks == [(3, "wrong-gradient")]
    assert wrong.values["x"].startswith("wrong at 8 of 8") and wrong.values["w"].startswith("right at 8 of 8")


def test_hand_written_host_functions(slanglens):
    source = """
        [CUDAKernel] void multiply(TensorView<float> a, TensorView<float> b, float k, TensorView<float> c)
        { uint i = cudaThreadIdx().x; c[i] = k * a[i] * b[i]; }
        [CudaHost] TorchTensor<float> product(TorchTensor<float> a, TorchTensor<float> b, float k)
        {
            var c = TorchTensor<float>.emptyLike(a);
            __dispatch_kernel(multiply, uint3(1u), uint3(a.size(0), 1, 1))(a, b, k, c);
            return c;
        }
        [TorchEntryPoint] TorchTensor<float> square(TorchTensor<float> x) { return product(x, x, 1); }
        [TorchEntryPoint] TorchTensor<float> back(TorchTensor<float> x, TorchTensor<float> grad_out, float k)
        { return product(x, grad_out, k); }
    """
    for k, marks in [(2, []), (3, [(10, "wrong-gradient")])]:
        words = ["square(x = randn(4))", "--backward", f"back(return = x.grad, k = {k})"]
        assert slanglens.run(source, *words, command="gradcheck").marks == marks


def test_held_values_do_not_change_the_inferred_launch(slanglens):
    source = "[CUDAKernel] [Differentiable] void f(DiffTensorView x, DiffTensorView y) { y[0] = x[0] * detach(x[1]); }"
    assert slanglens.run(source, command="gradcheck").launch == "f<<<1, 1>>>(x = rand(2), y = zeros(1))"
