"""Too little memory and a full disk: a clear message, a next run that works, and no half-written file."""

import os
import re
import resource
import stat
import subprocess

import numpy as np
import pytest

MIB = 1 << 20
KERNELS = """
    [CUDAKernel] void three(TensorView<float> a, TensorView<float> b, TensorView<float> c) { c[0] = a[0] + b[0]; }
    [CUDAKernel] void scatter(TensorView<uint8_t> t)
    {
        uint i = cudaBlockIdx().x * cudaBlockDim().x + cudaThreadIdx().x;
        t[(i ^ 1) * 397] += 1;
    }
    [TorchEntryPoint] TorchTensor<float> allocate(uint n) { return TorchTensor<float>.alloc(n); }
    int seven() { return 7; }
"""


def capped(limit, size):
    return {"preexec_fn": lambda: resource.setrlimit(limit, (size, size))}


def error_under_cap(slanglens, launch, limit=resource.RLIMIT_AS):
    slanglens.write("a.slang", f"// @run {launch}\n// @run seven()\n// @expect return = 7\n{KERNELS}")
    result = slanglens("test", "a.slang", "--device", "cpu", "--time-limit", 200, **capped(limit, 1200 * MIB))
    assert result.json["runs"][-1]["expectationsMet"] == 1, "the next run works"
    (error,) = result.errors
    assert (error["code"], error["line"]) == ("limit-exceeded", 1)
    return error["message"]


@pytest.mark.parametrize("limit", [resource.RLIMIT_AS, resource.RLIMIT_DATA])
def test_a_tensor_past_the_limit_of_the_process(slanglens, limit):
    message = error_under_cap(slanglens, "three(a = zeros(1), b = rand(500000000), c = zeros(1))", limit)
    assert int(re.fullmatch(r"'b' would take more than (\d+) MiB, .* of the free memory", message)[1]) < 900


def test_tensors_that_fit_one_by_one_but_not_together(slanglens):
    each = f"zeros({80 * MIB})"
    assert "and the tensors before it" in error_under_cap(slanglens, f"three(a = {each}, b = {each}, c = {each})")


def test_a_file_is_refused_by_its_header(slanglens):
    np.lib.format.open_memmap(slanglens.folder / "large.npy", "w+", np.float32, (110 * MIB,)).flush()
    launch = 'three(a = load("large.npy"), b = load("large.npy"), c = load("large.npy"))'
    assert "would take more than" in error_under_cap(slanglens, launch)


@pytest.mark.parametrize("launch", [f"scatter<<<1024, 256>>>(t = zeros({100 * MIB}))", "allocate(n = 1000000000)"])
def test_memory_that_the_run_itself_needs(slanglens, launch):
    assert "not enough memory" in error_under_cap(slanglens, launch)


@pytest.mark.parametrize("mebibytes", [200, 280, 400])
def test_a_small_launch_runs_under_a_tight_limit(slanglens, mebibytes):
    slanglens.write("a.slang", KERNELS)
    result = slanglens("run", "a.slang", "seven", "--device", "cpu", **capped(resource.RLIMIT_AS, mebibytes * MIB))
    assert result.values == {"return": "7"}


@pytest.mark.parametrize("words", [("fmt",), ("emit", "-o", "a.slang"), ("run", "--device", "cpu", "--save", ".")])
def test_a_write_that_is_cut_short_leaves_the_old_file_and_no_other(slanglens, words):
    slanglens.write("a.slang", f"// @run three(c = zeros(1000))\n{KERNELS}".replace("seven()", "seven(  )"))
    slanglens.write("c.npy", "old")
    before = {path.name: path.read_bytes() for path in slanglens.folder.iterdir()}
    (error,) = slanglens(words[0], "a.slang", *words[1:], **capped(resource.RLIMIT_FSIZE, 200)).errors
    assert error["code"] == "unwritable-file" and "File too large" in error["message"]
    after = {path.name: path.read_bytes() for path in slanglens.folder.iterdir() if path.name not in ("a.npy", "b.npy")}
    assert after == before


def test_a_full_disk(slanglens):
    (slanglens.folder / "return.npy").symlink_to("/dev/full")
    result = slanglens.run(KERNELS, "seven", "--save", ".")
    assert "cannot write './return.npy': No space left on device" in result.errors[0]["message"]
    assert result.values == {"return": "7"}
    with open("/dev/full", "w") as full:
        done = slanglens.text("check", "main.slang", capture_output=False, stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1 and "No space left on device" in done.stderr


@pytest.mark.parametrize("exists", [True, False])
def test_saving_keeps_a_link_and_the_mode_behind_it(slanglens, exists):
    target = slanglens.folder / "elsewhere" / "kept.npy"
    target.parent.mkdir()
    if exists:
        target.touch(0o600)
    (slanglens.folder / "return.npy").symlink_to("elsewhere/kept.npy")
    assert not slanglens.run(KERNELS, "seven", "--save", ".").errors
    assert (slanglens.folder / "return.npy").is_symlink() and np.load(target) == 7
    assert os.listdir(target.parent) == ["kept.npy"]
    assert not exists or stat.S_IMODE(target.stat().st_mode) == 0o600
