"""Launches that leave things out."""

import pytest

PRELUDE = """
uint3 globalId() { return cudaBlockIdx() * cudaBlockDim() + cudaThreadIdx(); }
groupshared float tile[64];
struct Pair { TensorView<float> a; int n; }
"""
GUARDED = ("TensorView<float> x, TensorView<float> y", "if (i < x.size(0)) y[i] = x[i];")
UNGUARDED = ("TensorView<float> x, TensorView<float> y", "y[i] = x[i];")


def kernel(parameters, body):
    return f"{PRELUDE}[CUDAKernel] void f({parameters}) {{ uint i = globalId().x, j = globalId().y; {body} }}"


@pytest.mark.parametrize(
    ("code", "written", "inferred"),
    [
        (GUARDED, "f", "f<<<1, 8>>>(x = rand(8), y = zeros(8))"),
        (GUARDED, "f(x = arange(1000))", "f<<<4, 256>>>(x = arange(1000), y = zeros(1000))"),
        (GUARDED, "f(x = ones(20000))", "f<<<79, 256>>>(x = ones(20000), y = zeros(20000))"),
        (GUARDED, "f<<<2, 3>>>", "f<<<2, 3>>>(x = rand(6), y = zeros(6))"),
        (GUARDED, "f<<<2>>>(x = ones(9))", "f<<<2, 5>>>(x = ones(9), y = zeros(9))"),
        (GUARDED, "f(x = zeros(0))", "f<<<1, 1>>>(x = zeros(0), y = zeros(0))"),
        (UNGUARDED, "f(y = empty(1000))", "f<<<4, 250>>>(x = rand(1000), y = empty(1000))"),
        (
            ("TensorView<float> y, uint n", "if (i >= n) return; y[i] = 1;"),
            "f(n = 300)",
            "f<<<2, 256>>>(y = zeros(300), n = 300)",
        ),
        (
            ("TensorView<float> y", "if (j < y.size(0) && i < y.size(1)) y[j, i] = 1;"),
            "f(y = empty(40, 3))",
            "f<<<(1, 3), (3, 16)>>>(y = empty(40, 3))",
        ),
        (
            ("TensorView<float3> v, TensorView<float> y", "y[i, j] = v[i].z;"),
            "f",
            "f<<<1, (8, 8)>>>(v = rand(8, 3), y = zeros(8, 8))",
        ),
        (
            ("TensorView<float> x, TensorView<float> y", "for (int c = 0; c < 3; c++) y[i] += x[i, c] + x[i, 4];"),
            "f",
            "f<<<1, 8>>>(x = rand(8, 5), y = rand(8))",
        ),
        (
            ("TensorView<float> x, TensorView<float> y", "y[i] = x[3 * i + 2] + x[i + 1];"),
            "f",
            "f<<<1, 8>>>(x = rand(24), y = zeros(8))",
        ),
        (
            ("TensorView<float> y, uint h, uint w", "if (i < h * w) y[i / w, i % w] = 1;"),
            "f(h = 2, w = 5)",
            "f<<<1, 10>>>(y = zeros(2, 5), h = 2, w = 5)",
        ),
        (
            ("TensorView<int> to, TensorView<float> y", "y[to[i]] = i;"),
            "f",
            "f<<<1, 8>>>(to = arange(8), y = zeros(8))",
        ),
        (
            ("TensorView<float> x, TensorView<float> y, int row", "y[i] = x[row, i];"),
            "f",
            "f<<<1, 8>>>(x = rand(1, 8), y = zeros(8), row = 0)",
        ),
        (
            ("TensorView<float> x, TensorView<float> y", "y[i] = x.data_ptr()[2 * i];"),
            "f",
            "f<<<1, 8>>>(x = rand(15), y = zeros(8))",
        ),
        (
            (
                "TensorView<float> y",
                "uint t = cudaThreadIdx().x; tile[t] = t; GroupMemoryBarrierWithGroupSync(); y[i] = tile[63 - t];",
            ),
            "f",
            "f<<<1, 64>>>(y = zeros(64))",
        ),
        (
            ("Pair p, float scale, bool flag", "if (i < p.n) p.a[i] = flag ? 0 : scale;"),
            "f(p = {n = 3})",
            "f<<<1, 3>>>(p = {n = 3, a = zeros(3)}, scale = 0.5, flag = false)",
        ),
        (("TensorView<float> y", "y[cudaBlockIdx().x] = 1;"), "f(y = zeros(5))", "f<<<5, 1>>>(y = zeros(5))"),
    ],
)
def test_what_is_left_out_is_inferred_and_can_be_run_again(slanglens, code, written, inferred):
    result = slanglens.run(kernel(*code), written)
    assert (result.diagnostics, result.launch, result.json["runs"][0]["inferred"]) == ([], inferred, True)
    again = slanglens.run(kernel(*code), inferred)
    assert (again.values, again.json["runs"][0]["inferred"]) == (result.values, False)


def test_only_the_globals_that_are_used_are_inferred(slanglens):
    source = """
        RWStructuredBuffer<int> used;
        RWStructuredBuffer<int> unused;
        cbuffer Settings { int offset; }
        [numthreads(4, 1, 1)] void f(uint3 id: SV_DispatchThreadID) { used[id.x] = offset; }
    """
    assert slanglens.run(source).launch == "f<<<1>>>(used = zeros(4), offset = 8)"
    assert slanglens.run(source, "f(used = zeros(12), offset = 1)").launch == "f<<<3>>>(used = zeros(12), offset = 1)"


def test_gradients_enter_at_the_right_end(slanglens):
    source = "[CUDAKernel] [Differentiable] void f(DiffTensorView x, DiffTensorView y) { y[0] = x[1]; }"
    assert slanglens.run(source, "f.bwd").launch == "f.bwd<<<1, 1>>>(x = (rand(2), zeros(2)), y = (zeros(1), ones(1)))"
    assert slanglens.run(source, "f.fwd").launch == "f.fwd<<<1, 1>>>(x = (rand(2), ones(2)), y = (zeros(1), zeros(1)))"


@pytest.mark.parametrize(
    ("body", "code"),
    [("y[0] += x[i];", "data-race"), ("y[i] = x[x.size(0)];", "out-of-bounds"), ("y[i] = x[i - 1];", "out-of-bounds")],
)
def test_a_kernels_own_fault_is_still_an_error(slanglens, body, code):
    assert [error["code"] for error in slanglens.run(kernel(UNGUARDED[0], body)).errors] == [code]


@pytest.mark.parametrize(
    ("parameters", "body", "code"),
    [
        ("TensorView<float> x, TensorView<float> y", "y[i] = sqrt(x[i] - 2);", "nan-produced"),
        ("TensorView<int> x, TensorView<float> y", "y[x[i] - 1] = i;", "out-of-bounds"),
    ],
)
def test_a_fault_that_made_up_values_may_cause_says_what_to_supply(slanglens, parameters, body, code):
    (found,) = slanglens.run(kernel(parameters, body)).diagnostics
    assert (found["code"], found["severity"]) == (code, "warning")
    assert "the values of 'x' were made up" in found["message"]


def test_a_host_function_shapes_its_arguments_by_the_kernels_it_dispatches(slanglens):
    source = """
        [CUDAKernel] void fill(TensorView<float3> y) { y[cudaThreadIdx().x, cudaThreadIdx().y] = 1; }
        [TorchEntryPoint] TorchTensor<float3> f(TorchTensor<float3> like)
        {
            var y = TorchTensor<float3>.zerosLike(like);
            __dispatch_kernel(fill, uint3(1u), uint3(like.size(0), like.size(1), 1))(y);
            return y;
        }
    """
    result = slanglens.run(source, "f")
    assert (result.diagnostics, result.launch) == ([], "f(like = zeros(8, 8, 3))")


def test_a_linked_list_is_made_to_end(slanglens):
    code = kernel("TensorView<int> next, TensorView<int> y", "for (int at = i; at >= 0; at = next[at]) y[i] += 1;")
    result = slanglens.run(code, "--time-limit", 4)
    assert result.diagnostics == [] and "next = full((4), -1)" in result.launch


def test_defaults_and_hidden_globals(slanglens):
    source = "uniform int n;\nint other() { return n; }\nfloat f(float n = -1.5, int k = 5) { return n * k + other(); }"
    assert slanglens.run(source, "f(global.n = 10)").values == {"return": "2.5"}


def test_a_block_has_whole_warps_along_x_where_the_code_counts_them_so(slanglens):
    source = """
        groupshared float rows[256];
        [CUDAKernel] void blend(TensorView<float> grid, TensorView<float> image)
        {
            uint3 thread = cudaThreadIdx();
            uint3 pixel = thread + cudaBlockIdx() * cudaBlockDim();
            if (pixel.x >= image.size(0) || pixel.y >= image.size(1))
                return;
            uint cell = pixel.x / (image.size(0) / (grid.size(0) - 1));
            uint slot = 32 * (thread.x / 32 + thread.y * (cudaBlockDim().x / 32)) + thread.x % 32;
            rows[slot] = grid[cell] + grid[cell + 1];
            image[pixel.x, pixel.y] = rows[slot];
        }
    """
    result = slanglens.run(source)
    assert result.errors == [] and "<<<1, (32, 8)>>>(grid = rand(9)" in result.launch


def test_a_fault_of_the_kernel_does_not_hide_that_a_shape_must_grow(slanglens):
    source = """
        [CUDAKernel] void pairs(TensorView<float> wide, TensorView<float> total)
        {
            total[0] = wide[2 * cudaThreadIdx().x + 100];
        }
    """
    assert [error["code"] for error in slanglens.run(source, "pairs<<<1, 4>>>").errors] == ["data-race"]
