"""stdlib/cuda/slanglens_cuda.h under each compiler, and the example that uses it."""

import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
INCLUDE = HERE.parents[1] / "stdlib/cuda"
EXAMPLE = HERE.parents[1] / "examples/from-cpp"
VIEWS = HERE / "header/views.cu"
EXAMPLE_OUTPUT = "10 20 30\n400 500 600\n"


def run(*words):
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"status {done.returncode}: {done.stderr}"
    return done.stdout


@pytest.fixture
def nvcc(toolkit):
    if not shutil.which("nvcc"):
        pytest.skip("there is no nvcc on PATH")
    return ["nvcc", "-ccbin", "g++", "-I", INCLUDE, "-L", toolkit]


@pytest.fixture
def example(slanglens, tmp_path):
    """The arguments that build the example."""
    assert slanglens("emit", EXAMPLE / "scale.slang", "--target", "cuda", "-o", "scale.cu").errors == []
    return ["-I", tmp_path, EXAMPLE / "main.cu", "-o", tmp_path / "scale"]


def test_under_plain_gcc_with_no_standard_header(tmp_path):
    strict = ["-std=c++11", "-nostdinc", "-Wall", "-Wextra", "-Wconversion", "-pedantic", "-Werror"]
    run("g++", *strict, "-I", INCLUDE, "-x", "c++", VIEWS, "-o", tmp_path / "views")
    run(tmp_path / "views")


def test_under_nvcc(nvcc, tmp_path):
    run(*nvcc, "-Werror", "all-warnings", VIEWS, "-o", tmp_path / "views")
    run(tmp_path / "views")


def test_under_nvrtc(slanglens, toolkit):
    file = slanglens.write(
        "views.slang",
        r"""
        int firstFailure() {
            __requirePrelude("#include \"views.cu\"");
            __intrinsic_asm "firstFailure()";
        }
        [CUDAKernel] void kernel(TensorView<int> failure) { failure[0] = firstFailure(); }
        """,
    )
    folders = ["-I", INCLUDE, "-I", VIEWS.parent]
    assert slanglens("emit", file, *folders, "--target", "cubin", "--arch", "sm_90", "-o", "views.cubin").errors == []
    assert b".text.onDevice" in (slanglens.folder / "views.cubin").read_bytes()


def test_the_example_builds_with_nvcc(nvcc, example, tmp_path):
    run(*nvcc, *example)
    assert b"scaleRows" in (tmp_path / "scale").read_bytes()


def test_the_example_gives_its_values_on_the_host(example, tmp_path):
    harness = ["-I", HERE / "fake", "-include", HERE / "header/host_runtime.h"]
    run("g++", "-std=c++20", "-c", HERE / "fake/threads.cpp", "-o", tmp_path / "threads.o")
    run("g++", "-std=c++20", "-I", INCLUDE, *harness, tmp_path / "threads.o", "-x", "c++", *example)
    assert run(tmp_path / "scale") == EXAMPLE_OUTPUT


@pytest.mark.gpu
def test_the_example_gives_its_values_on_a_gpu(nvcc, example, tmp_path):
    run(*nvcc, "-arch=native", *example)
    assert run(tmp_path / "scale") == EXAMPLE_OUTPUT
