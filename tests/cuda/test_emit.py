"""Generated code as users see it, and inline CUDA."""

import re

import pytest

CUBIN = ["--target", "cubin", "--arch", "sm_90", "-o", "out.cubin"]


def emitted(slanglens, source, target="cuda"):
    done = slanglens.text("emit", slanglens.write("kernel.slang", source), "--target", target)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_only_what_a_kernel_reaches_is_emitted_with_its_lines(slanglens):
    code = emitted(
        slanglens,
        """
        struct Unused { half x; }
        [CUDAKernel] void fill(TensorView<float> output) {
            output[cudaThreadIdx().x] = 1.5;
        }
        """,
    )
    assert 'extern "C" __global__ void fill(slanglens::TensorView<float> output_)' in code
    assert re.search(r'#line 2 ".*kernel.slang"', code)
    assert not re.search("#include|Unused|sl_", code)


def test_half_brings_its_header(slanglens):
    assert "#include <cuda_fp16.h>" in emitted(slanglens, "[CUDAKernel] void f(TensorView<half> t) { t[0] *= t[1]; }")


def test_ptx_has_each_derivative_and_the_lines_of_the_source(slanglens, toolkit):
    source = """
        [AutoPyBindCUDA] [CUDAKernel] [Differentiable]
        void square(DiffTensorView x, DiffTensorView y) {
            y[0] = x[0] * x[0];
        }
        """
    ptx = emitted(slanglens, source, "ptx")
    assert set(re.findall(r"\.entry (\w+)", ptx)) == {"square", "square_fwd_diff", "square_bwd_diff"}
    assert re.search(r'\.file\s+\d+ ".*kernel.slang"', ptx) and re.search(r"\.loc\s+\d+ 3 ", ptx)


def test_an_unknown_architecture_lists_the_known_ones(slanglens, toolkit):
    file = slanglens.write("kernel.slang", "[CUDAKernel] void f() {}")
    [error] = slanglens("emit", file, "--target", "cubin", "--arch", "sm_12", "-o", "out").errors
    assert "sm_90" in error["message"]


@pytest.mark.parametrize(
    ("prelude", "call", "words"),
    [
        ("", "missing($0)", 'identifier "missing" is undefined'),
        (r"#include \"absent.cuh\"", "$0", "absent.cuh"),
        ("__device__ int broken() { return nothing; }", "broken()", '"nothing" is undefined'),
    ],
)
def test_an_error_in_inline_cuda_is_on_its_line(slanglens, toolkit, prelude, call, words):
    source = f"""
        int inlined(int x) {{
            __requirePrelude("{prelude}");
            __intrinsic_asm "{call}";
        }}
        [CUDAKernel] void f(TensorView<int> t) {{ t[0] = inlined(t[1]); }}
        """
    result = slanglens("emit", slanglens.write("a (1) é/kernel.slang", source), *CUBIN)
    assert result.marks == [(3, "device-error")]
    assert words in result.errors[0]["message"]


def test_an_error_of_the_assembler_is_on_the_kernel(slanglens, toolkit):
    source = """
        groupshared float tile[100000];
        [CUDAKernel] void f(TensorView<int> t) { tile[t[0]] = 1; t[1] = int(tile[t[2]]); }
        """
    result = slanglens("emit", slanglens.write("kernel.slang", source), *CUBIN)
    assert result.marks == [(2, "device-error")]
    assert "48 KiB" in result.errors[0]["message"]


def test_a_change_in_an_included_header_is_seen(slanglens, toolkit):
    source = r"""
        int answer() {
            __requirePrelude("#include <stdint.h>\n#include \"answer.cuh\"");
            __intrinsic_asm "(ANSWER)";
        }
        [CUDAKernel] void f(TensorView<int> t) { t[0] = answer(); }
        """
    for value in ("123456", "654321"):
        slanglens.write("answer.cuh", f"#define ANSWER int32_t({value})\n")
        assert value in emitted(slanglens, source, "ptx")


def test_a_prelude_may_include_headers_written_for_nvcc(slanglens, toolkit):
    source = r"""
        float toTf32(float x) {
            __requirePrelude("#include <cuda.h>\n#include <mma.h>");
            __intrinsic_asm "nvcuda::wmma::__float_to_tf32($0)";
        }
        [CUDAKernel] void f(TensorView<float> t) { t[0] = toTf32(t[1]); }
        """
    assert slanglens("emit", slanglens.write("kernel.slang", source), *CUBIN).errors == []


def test_inline_cuda_gets_cudas_own_types(gpu, slanglens):
    source = """
        float lengthSquared(float3 v) {
            __requirePrelude("__device__ float squared(float3 v) { return v.x * v.x + v.y * v.y + v.z * v.z; }");
            __intrinsic_asm "squared($0)";
        }
        void widen(half h, out float f) { __intrinsic_asm "*$1 = __half2float($0)"; }
        int sizes(int16_t2 v) { __intrinsic_asm "$TR(10 * sizeof($T0) + sizeof($S0))"; }

        // @run f(v = [1, 2, 3], h = 0.5)
        // @expect return = [14, 0.5, 42]
        float3 f(float3 v, half h) {
            float wide;
            widen(h, wide);
            return float3(lengthSquared(v), wide, sizes(int16_t2(0)));
        }
        """
    assert gpu("test", slanglens.write("kernel.slang", source), "--device", "cuda").errors == []


def test_inline_cuda_goes_if_it_is_unused_and_declared_to_have_no_effect(slanglens):
    source = """
        [__readNone] int quiet(int x) { __intrinsic_asm "quiet($0)"; }
        [__readNone] int used(int x) { __intrinsic_asm "used($0)"; }
        int loud(int x) { __intrinsic_asm "loud($0)"; }
        [CUDAKernel] void f(TensorView<int> t) {
            int unused[50];
            for (int i = 0; i < 50; i++) unused[i] = quiet(t[i]) + loud(i);
            t[0] = used(1);
        }
        """
    code = emitted(slanglens, source)
    assert "used(" in code and "loud(" in code and "quiet(" not in code and "sl_array" not in code


def test_offsets_pass_4_gib(slanglens, toolkit):
    source = "[CUDAKernel] void f(TensorView<float> t, RWStructuredBuffer<float> b, uint i) { t[i, i] = b[i]; }"
    assert not re.search(r"(mul|mad)\.lo\.[su]32|shl\.b32", emitted(slanglens, source, "ptx"))


PRINTING = r"""
    // @run report<<<1, 2>>>(t = [1.5, -2])
    [CUDAKernel] void report(TensorView<half> t) {
        int i = cudaThreadIdx().x;
        printf("%s \"%d\" %.1f %lld\n", i == 0 ? "first" : "second", -i, t[i], int64_t(i) << 40);
    }
    """


def test_printf_comes_back_on_its_line(gpu, slanglens):
    [run] = gpu("run", slanglens.write("kernel.slang", PRINTING), "--device", "cuda").json["runs"]
    printed = [(each["line"], each["text"]) for each in run["printed"]]
    assert printed == [(4, 'first "0" 1.5 0\n'), (4, 'second "-1" -2.0 1099511627776\n')]


def test_emitted_code_prints_with_cudas_printf(slanglens, toolkit):
    assert "vprintf" in emitted(slanglens, PRINTING, "ptx")


def test_a_fault_is_found_as_on_the_cpu_and_the_run_goes_on(gpu, slanglens):
    source = """
        [noinline] void put(inout float cell, float value) { cell += value; }
        // @run shift<<<2, 2>>>(input = [1, 2, 3], output = ones(3))
        // @expect output = [3, 4, 1]
        [CUDAKernel] void shift(TensorView<float> input, TensorView<float> output) {
            uint i = cudaBlockIdx().x * 2 + cudaThreadIdx().x;
            float next = input[i + 1];
            put(output[i], next);
        }
        """
    file = slanglens.write("kernel.slang", source)
    result = gpu("test", file, "--device", "cuda")
    assert result.marks == [(6, "out-of-bounds"), (7, "out-of-bounds")]
    assert result.diagnostics == gpu("test", file, "--device", "cpu").diagnostics
