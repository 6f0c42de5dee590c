"""Every fixture of the project through NVRTC, and through the CUDA path beside the executor."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
FILES = sorted(path for folder in ("examples", "tests") for path in (ROOT / folder).rglob("*.slang"))
# Files that mark findings are left out: most of those are for the executor alone.
FIXTURES = [
    pytest.param(path, id=str(path.relative_to(ROOT)))
    for path in FILES
    if b"// @expect" in (text := path.read_bytes()) and not re.search(rb"// (run|check|finds)[a-z ]*: (?!none)", text)
]


def assert_agree(on_gpu, on_cpu):
    assert on_gpu.marks == on_cpu.marks, on_gpu.diagnostics
    assert len(on_gpu.json["runs"]) == len(on_cpu.json["runs"]) > 0
    for gpu_run, cpu_run in zip(on_gpu.json["runs"], on_cpu.json["runs"], strict=True):
        assert gpu_run["device"].startswith("cuda")
        assert gpu_run["expectationsMet"] == cpu_run["expectationsMet"]
        assert sorted(each["text"] for each in gpu_run["printed"]) == sorted(
            each["text"] for each in cpu_run["printed"]
        )


@pytest.mark.parametrize("fixture", FIXTURES)
def test_emitted_code_on_the_host_agrees_with_the_executor(gpu, fixture):
    """The stand-in has the real NVRTC make a cubin of each launch, too."""
    assert_agree(
        gpu("test", fixture, "--device", "cuda", "--time-limit", "100"), gpu("test", fixture, "--device", "cpu")
    )


@pytest.mark.gpu
@pytest.mark.parametrize("fixture", FIXTURES)
def test_a_real_gpu_agrees_with_the_executor(slanglens, fixture):
    assert_agree(slanglens("test", fixture, "--device", "cuda"), slanglens("test", fixture, "--device", "cpu"))


@pytest.mark.parametrize("fixture", sorted((ROOT / "tests/cuda/kernels").glob("*.slang")), ids=lambda path: path.stem)
def test_this_folders_fixtures_meet_their_expectations(slanglens, fixture):
    assert slanglens("test", fixture, "--device", "cpu").errors == []


@pytest.mark.parametrize("example", sorted((ROOT / "examples").rglob("*.slang")), ids=lambda path: path.stem)
def test_each_example_compiles_to_a_cubin_with_its_kernels(slanglens, toolkit, example):
    assert slanglens("emit", example, "--target", "cubin", "--arch", "sm_90", "-o", "out.cubin").errors == []
    cubin = (slanglens.folder / "out.cubin").read_bytes()
    assert cubin.startswith(b"\x7fELF")
    for kernel in re.findall(rb"\[CUDAKernel\]\s*(?:\[.*\]\s*)*void (\w+)", example.read_bytes()):
        assert b".text." + kernel in cubin
