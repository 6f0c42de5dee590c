"""Launches as written: values, binding, errors and expectations."""

import numpy as np
import pytest

FUNCTIONS = """
    struct Layer { TensorView<float> weights; float2 bias; }
    struct Particle { float3 position; int age; }
    namespace shapes { float area(float side) { return side * side; } }

    [CUDAKernel] void floats(TensorView<float> t) {}
    [CUDAKernel] void ints(TensorView<int> t) {}
    [CUDAKernel] void bytes(TensorView<uint8_t> t) {}
    [CUDAKernel] void points(TensorView<float3> t) {}
    [CUDAKernel] void layer(Layer model) {}
    [CUDAKernel] [Differentiable] void copy(DiffTensorView x, DiffTensorView y) { y[0] = x[0]; }
    uint64_t wide(uint64_t n) { return n; }
    float2x3 same(float2x3 m) { return m; }
    Particle older(Particle p, out bool isOld, inout int count) { isOld = ++p.age > 9; count++; return p; }
    [Differentiable] float product(float a, float b) { return a * b; }
    T generic<T>(T value) { return value; }

    RWStructuredBuffer<Particle> particles;
    uniform float step;
    [numthreads(2, 1, 1)] void advance(uint3 id: SV_DispatchThreadID) { particles[id.x].position += step; }
"""


@pytest.mark.parametrize(
    ("launch", "expected"),
    [
        ("floats(t = [-1.5, +2, .5, 1e2, 0x10, 1.5f,])", {"t": [-1.5, 2, 0.5, 100, 16, 1.5]}),
        ("floats(t = [inf, -inf, nan])", {"t": [np.inf, -np.inf, np.nan]}),
        ("floats(t = ones((2, 3)))", {"t": np.ones((2, 3))}),
        ("floats(t = full((1, 2), 2.5))", {"t": [[2.5, 2.5]]}),
        ("floats(t = arange(1, 2, 0.25))", {"t": [1, 1.25, 1.5, 1.75]}),
        ("floats(t = [])", {"t": np.zeros(0)}),
        ("ints(t = arange(24).reshape(2, -1, 4).transpose(0, -1))", {"t": np.arange(24).reshape(2, 3, 4).T}),
        ("ints(t = arange(6).reshape(2, 3).transpose(0, 1).reshape(6))", {"t": [0, 3, 1, 4, 2, 5]}),
        ("wide(n = 18446744073709551615)", {"return": np.uint64(2**64 - 1)}),
        ("shapes.area(side = 3)", {"return": 9}),
        ("same(m = arange(6).reshape(2, 3))", {"return": [[0, 1, 2], [3, 4, 5]]}),
        ("layer(model = {bias = [1, 2], weights = [3]})", {"model.weights": [3]}),
        (
            "older(p = {position = [1, 2, 3], age = 9}, count = 4)",
            {"return.position": [1, 2, 3], "return.age": 10, "isOld": True, "count": 5},
        ),
        ("copy(x = [2], y = [0])", {"x": [2], "y": [2]}),
        ("copy.bwd(x = [2], y = [0])", {"x": [2], "y": [2], "x.grad": [1], "y.grad": [0]}),
        ("product.fwd(a = (2, 1), b = (5, 0))", {"return": 10, "return.grad": 5}),
        ("product.bwd(a = 2, b = 5, return.grad = 3)", {"a": 2, "b": 5, "a.grad": 15, "b.grad": 6}),
        (
            "advance<<<1>>>(particles = [{position = [1, 2, 3], age = 4}, {position = zeros(3), age = 5}], step = 1)",
            {"particles.position": [[2, 3, 4], [1, 1, 1]], "particles.age": [4, 5]},
        ),
    ],
)
def test_values_are_saved_as_given(slanglens, launch, expected):
    assert slanglens.run(FUNCTIONS, launch, "--save", "out").errors == []
    saved = {file.name.removesuffix(".npy"): np.load(file) for file in (slanglens.folder / "out").iterdir()}
    assert saved.keys() == expected.keys()
    for name, value in expected.items():
        assert saved[name].shape == np.shape(value) and saved[name].flags.c_contiguous
        np.testing.assert_array_equal(saved[name], value)


@pytest.mark.parametrize(
    ("launch", "message"),
    [
        ("float(t = [1])", "there is no function 'float' to run; did you mean 'floats'?"),
        ("layer(modle = 1)", "'layer' has no argument 'modle'; did you mean 'model'?"),
        ("layer(model = {bais = 1})", "'model' has no field 'bais'; did you mean 'bias'?"),
        ("layer(model = [1])", "'model' is a 'Layer', so it takes {weights = ..., bias = ...}"),
        (
            "layer(model = {bias = [1, 2, 3]})",
            "'model.bias' is numbers of shape [2], but is given numbers of shape [3]",
        ),
        ("floats(t = 1)", "'t' is a tensor"),
        ("floats(t = [[1, 2], [3]])", "the rows of 't' differ in length"),
        ("floats(t = [1e60])", "'t' holds float, which cannot be 1e60"),
        ("floats(t = ([1], [0]))", "'t' is not differentiable"),
        ("floats(t = zeros(1, 1, 1, 1, 1, 1))", "'t' is given 6 dimensions"),
        ("floats(t = zeros(-1))", "a size of 't' must be a whole number"),
        ("floats(t = zeros(6).reshape(4))", "'t' has 6 elements, which cannot take the shape [4]"),
        ("floats(t = zeros(6).transpose(0, 1))", "'t' has the shape [6], so it has no dimension 1"),
        ("floats(t = zeros(99999999999, 99999999999))", "'t' would take more than"),
        ("floats(t = zero(1))", "'zero' is not one of zeros"),
        ("floats(t = [1], t = [2])", "'t' is given twice"),
        ("floats([1])", "expected 'name = value'"),
        ("floats(t = [1", "expected ',' or ']' at the end of the line"),
        ("floats(t = " + "[" * 1000, "values nest at most 64 deep"),
        ("ints(t = [0.5])", "'t' holds int, which cannot be 0.5"),
        ("ints(t = rand(2))", "'t' holds int, so use 'randint(low, high, shape)'"),
        ("bytes(t = [256])", "'t' holds uint8_t, which cannot be 256"),
        ("bytes(t = [-1])", "'t' holds uint8_t, which cannot be -1"),
        ("bytes(t = arange(300))", "'t' holds uint8_t, which cannot take all of arange(300)"),
        ("points(t = zeros(5, 4))", "its last dimension must be 3, but dimension 1 of [5, 4] is 4"),
        ("points(t = zeros(3, 3).transpose(0, 1))", "the last dimension of 't' holds its vectors"),
        ("copy.bwd(x = ([1, 2], [0]), y = [0])", "'x' has the shape [2], but its gradient has [1]"),
        ("floats.bwd", "'floats' has no such derivative"),
        ("generic(value = 1)", "'generic' is generic"),
        ("floats<<<0, 1>>>", "a whole number from 1"),
        ("floats<<<1, (64, 32)>>>", "has 2048 threads, but CUDA allows 1024"),
        ("floats<<<(1, 70000), 1>>>", "65535 along y and z"),
        ("advance<<<1, 4>>>", "[numthreads] makes the block of 'advance' 2"),
        ("wide<<<1, 1>>>", "'wide' is not a kernel"),
    ],
    ids=lambda text: text[:40],
)
def test_a_wrong_launch_says_what_is_wrong(slanglens, launch, message):
    (error,) = slanglens.run(FUNCTIONS, launch).errors
    assert message in error["message"]
    assert error["code"] == ("limit-exceeded" if "would take" in message else "invalid-launch")


def test_an_error_points_into_the_comment(slanglens):
    (error,) = slanglens.run("// @run f(n = 1.5)\nint f(int n) { return n; }\n").errors
    assert (error["file"], error["line"], error["column"], error["endColumn"]) == ("main.slang", 1, 15, 18)


def test_without_a_launch_the_file_must_have_one_kernel(slanglens):
    assert "several kernels; name one of floats, ints" in slanglens.run(FUNCTIONS).errors[0]["message"]
    assert "no kernel" in slanglens.run("int f() { return 1; }").errors[0]["message"]


def test_comments_that_are_launches_and_those_that_are_not(slanglens):
    source = """
        /* // @run f(n = 1) */
        // Use @run lines. @runs f(n = 2)
        void g() { printf("// @run f(n = 3)"); }
        ///@run f(   // a remark
        //     n = 4)
        // @expect return = 4 // and another
        int f(int n) { return n; }
        // @run f(n = 2.5)
        // @expect return = 5
        float f(float n) { return 2 * n; }
    """
    result = slanglens.run(source, command="test")
    assert result.diagnostics == []
    assert [(run["launch"], run["expectationsMet"]) for run in result.json["runs"]] == [
        ("f(n = 4)", 1),
        ("f(n = 2.5)", 1),
    ]


@pytest.mark.parametrize(
    ("launch", "expectation", "code"),
    [
        ("floats(t = [1000])", "t = [1000.0012]", None),
        ("floats(t = [1000])", "t = [1000.0015]", "expectation-failed"),
        ("floats(t = [0])", "t = [0.000009]", None),
        ("floats(t = [0])", "t = [0.000011]", "expectation-failed"),
        ("floats(t = [inf, nan])", "t = [inf, nan]", None),
        ("floats(t = [nan])", "t = [0]", "expectation-failed"),
        ("floats(t = [1, 2])", "t = [[1, 2]]", "expectation-failed"),
        ("floats(t = randn(5))", "t = randn(5)", None),
        ("floats(t = [1])", "u = [1]", "invalid-launch"),
        ("ints(t = [16777217])", "t = [16777216]", "expectation-failed"),
        ("ints(t = [1])", "t = [1.5]", "expectation-failed"),
        ("older(p = {age = 1})", "return = {age = 2}", None),
        ("copy.bwd(x = [2], y = [0])", "x = ([2], [1])", None),
        ("copy.bwd(x = [2], y = [0])", "x = ([2], [3])", "expectation-failed"),
    ],
)
def test_expectations(slanglens, launch, expectation, code):
    result = slanglens.run(f"// @run {launch}\n// @expect {expectation}\n{FUNCTIONS}", command="test")
    assert [(error["line"], error["code"]) for error in result.errors] == ([(2, code)] if code else [])


def test_an_expectation_needs_a_launch(slanglens):
    assert slanglens.run("// @expect t = [1]\n", command="test").errors[0]["code"] == "invalid-launch"


def test_unwritten_output_names_the_first_gap(slanglens):
    source = (
        "// @run f<<<1, 2>>>(t = empty(2, 2))\n[CUDAKernel] void f(TensorView<int> t) { t[cudaThreadIdx().x, 0] = 1; }"
    )
    result = slanglens.run(source)
    assert result.marks == [(1, "unwritten-output")]
    assert "2 of the 4 elements of 't' unwritten, starting with 't[0, 1]'" in result.errors[0]["message"]
    assert slanglens.run(source, "--no-sanitize").diagnostics == []


def reference_bits(name):
    """SplitMix64, seeded with FNV-1a, as the docs define the generator."""
    mask = 2**64 - 1
    state = 0xCBF29CE484222325
    for byte in name.encode():
        state = (state ^ byte) * 0x100000001B3 & mask
    while True:
        mixed = state = state + 0x9E3779B97F4A7C15 & mask
        mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9 & mask
        mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB & mask
        yield mixed ^ mixed >> 31


def reference_normals(name):
    bits = reference_bits(name)
    while True:
        x, y = ((next(bits) >> 40) / 2**23 - 1 for _ in range(2))
        if 0 < (square := x * x + y * y) < 1:
            yield np.float32(x * np.sqrt(-2 * np.log(square) / square))


@pytest.mark.parametrize(
    ("launch", "reference"),
    [
        ("floats(t = rand(1000))", lambda: ((bits >> 40) / 2**24 for bits in reference_bits("t"))),
        ("ints(t = randint(-3, 4, 1000))", lambda: (bits % 7 - 3 for bits in reference_bits("t"))),
        ("floats(t = randn(1000))", lambda: reference_normals("t")),
    ],
)
def test_random_values_never_change(slanglens, launch, reference):
    slanglens.run(FUNCTIONS, launch, "--save", ".")
    np.testing.assert_array_equal(np.load(slanglens.folder / "t.npy"), np.fromiter(reference(), float, 1000))
