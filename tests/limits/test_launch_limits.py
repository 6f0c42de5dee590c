"""Launches at the limits of docs/limits.md and docs/executor.md, and past them."""

import numpy as np
import outsized
import pytest

IDLE = "[CUDAKernel] void idle() {}"
KEEP = "[CUDAKernel] void keep(TensorView<float> t) {}"


def assert_refused(result, code, words):
    [error] = result.errors
    assert error["code"] == code
    assert words in error["message"]


@pytest.mark.parametrize(
    ("within", "past", "words"),
    [
        ("1, 1024", "1, 1025", "1024"),
        ("1, (32, 32)", "1, (32, 32, 2)", "1024"),
        ("1, (4, 4, 64)", "1, (65536, 65536, 1)", "1024"),
        ("(1, 65535), 1", "(1, 65536), 1", "65535"),
        ("(1, 1, 65535), 1", "(1, 1, 65536), 1", "65535"),
    ],
)
def test_the_size_of_a_grid_and_a_block(slanglens, within, past, words):
    assert slanglens.run(IDLE, f"idle<<<{within}>>>()", "--time-limit", 600).errors == []
    assert_refused(slanglens.run(IDLE, f"idle<<<{past}>>>()"), "invalid-launch", words)


@pytest.mark.parametrize("shape", ["1, 1", "2147483647, 1024"])
def test_an_endless_launch_ends_at_its_time_limit(slanglens, shape):
    source = "[CUDAKernel] void spin(TensorView<float> t) { while (t[0] == 0) {} }"
    result = slanglens.run(source, f"spin<<<{shape}>>>(t = zeros(1))", "--time-limit", 0.2)
    assert_refused(result, "time-limit", "time limit")


def test_the_dimensions_of_a_tensor(slanglens):
    assert slanglens.run(KEEP, "keep(t = zeros(1, 2, 3, 4, 5))").errors == []
    assert_refused(slanglens.run(KEEP, "keep(t = zeros(1, 2, 3, 4, 5, 6))"), "invalid-launch", "5")


@pytest.mark.parametrize("opening", ["[", "(", "{a = ", "zeros("])
def test_values_inside_values(slanglens, opening):
    source = f"// @run keep(t = {opening * 100_000})\n{KEEP}"
    assert_refused(slanglens.run(source), "invalid-launch", "64 deep")
    assert [mark for _, mark in slanglens("check", "main.slang").marks] == ["invalid-launch"]


def test_values_just_inside_the_limit(slanglens):
    source = f"int first(int a{'[1]' * 60}) {{ return a{'[0]' * 60}; }}"
    assert slanglens.run(source, f"first(a = {outsized.nested(60, '[', '7', ']')})").values["return"] == "7"


def test_a_long_chain_of_methods(slanglens):
    source = f"// @run keep(t = zeros(2, 2){'.transpose(0, 1)' * 100_000})\n{KEEP}"
    assert_refused(slanglens.run(source), "invalid-launch", "64 deep")


@pytest.mark.parametrize(
    "value",
    [
        "ones(1024, 1024, 1024)",
        "rand(2147483647, 2147483647, 2147483647)",
        "empty(65536, 65536, 65536, 65536)",
        "arange(0, 1e9, 1e-3)",
    ],
)
def test_a_tensor_larger_than_the_free_memory(slanglens, value):
    assert_refused(slanglens.run(KEEP, f"keep(t = {value})"), "limit-exceeded", "of the free memory")


@pytest.mark.parametrize("gibibytes", [3, 5])
def test_a_tensor_file_larger_than_the_free_memory(slanglens, gibibytes):
    # The file is sparse, and takes no room.
    np.lib.format.open_memmap(slanglens.folder / "t.npy", "w+", np.float32, (gibibytes, 1 << 28))
    [error] = slanglens.run(KEEP, 'keep(t = load("t.npy"))').errors
    assert error["code"] in ("limit-exceeded", "unreadable-file")
    assert "memory" in error["message"]


def test_a_value_that_is_copied_whole(slanglens):
    source = """
        struct Large { int a[N]; }
        [noinline] Large make(int i) { Large large; large.a[i] = i; return large; }
        int f(int i) { return make(i).a[i]; }
        """
    assert slanglens.run(source, "f(i = 1)", "-DN=100000", "--time-limit", 600).values == {"return": "1"}
    assert_refused(slanglens.run(source, "f(i = 1)", f"-DN={(1 << 20) + 1}"), "limit-exceeded", "1048576")


@pytest.mark.parametrize(
    ("source", "within", "past", "words"),
    [
        (
            'groupshared int a[N];\n[CUDAKernel] void f(int i) { a[i] = i; printf("%d", a[i]); }',
            4 << 20,
            (4 << 20) + 1,
            "16 MiB",
        ),
        ('[CUDAKernel] void f(int i) { int a[N]; a[i] = i; printf("%d", a[i]); }', 1 << 20, 1 << 27, "2 GiB"),
        (
            "[TorchEntryPoint] void f(int i) { let t = TorchTensor<float>.alloc(N, 1024); }",
            1024,
            (4 << 20) + 1,
            "16 GiB",
        ),
    ],
    ids=["shared", "variables", "allocated"],
)
def test_a_limit_of_the_executor(slanglens, source, within, past, words):
    assert slanglens.run(source, "f(i = 1)", f"-DN={within}", "--time-limit", 600).errors == []
    assert_refused(slanglens.run(source, "f(i = 1)", f"-DN={past}"), "limit-exceeded", words)
