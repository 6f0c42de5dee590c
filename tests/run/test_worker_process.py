"""Time limits, crashes, and what is left running afterwards."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

PARENT, USER_TICKS = 1, 11
ENDLESS = """
    // @run spin<<<1, 1>>>(flag = [0, 0])
    // @run seven()
    // @expect return = 7
    [CUDAKernel] void spin(TensorView<int> flag) { while (flag[0] == 0) flag[1] += 1; }
    int seven() { return 7; }
"""


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


def state_of(process_id):
    """The fields of /proc/ID/stat that follow the name, or None once the process is gone."""
    try:
        return Path(f"/proc/{process_id}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return None


@pytest.fixture
def spinning(slanglens):
    """Starts `test` on the endless kernel, and gives the process and its worker, once that is in the kernel."""
    started = []

    def start(seconds):
        words = ["test", slanglens.write("a.slang", ENDLESS), "--time-limit", str(seconds), "--device", "cpu"]
        parent = subprocess.Popen([slanglens.path, *words, "--format", "json"], stdout=subprocess.PIPE)
        started.append(parent)

        def busy_child():
            states = {int(path.name): state_of(path.name) for path in Path("/proc").glob("[0-9]*")}
            children = {child: state for child, state in states.items() if state and int(state[PARENT]) == parent.pid}
            return next((child for child, state in children.items() if int(state[USER_TICKS]) > 10), None)

        return parent, wait_for(busy_child)

    yield start
    for parent in started:
        parent.kill()
        parent.communicate()


def outcome_of(parent):
    report = json.loads(parent.communicate(timeout=60)[0])
    assert report["runs"][-1]["expectationsMet"] == 1, "the next run works"
    (error,) = report["diagnostics"]
    return error


def test_an_endless_kernel_is_stopped_and_the_next_run_works(slanglens):
    result = slanglens.run(ENDLESS, "--time-limit", 1, command="test")
    assert [error["code"] for error in result.errors] == ["time-limit"]
    assert [run["passed"] for run in result.json["runs"]] == [False, True]


def test_a_killed_worker_is_reported_and_replaced(spinning):
    parent, worker = spinning(100)
    os.kill(worker, signal.SIGKILL)
    error = outcome_of(parent)
    assert (error["code"], error["line"]) == ("worker-failed", 1) and "signal 9" in error["message"]


def test_a_hung_worker_is_killed_at_the_limit(spinning):
    parent, worker = spinning(6)
    os.kill(worker, signal.SIGSTOP)
    error = outcome_of(parent)
    assert (error["code"], error["line"]) == ("time-limit", 1)
    assert state_of(worker) is None


def test_the_worker_does_not_outlive_its_parent(spinning):
    parent, worker = spinning(100)
    parent.kill()
    assert wait_for(lambda: (state_of(worker) or ["Z"])[0] == "Z")


def test_each_run_reflects_the_source(slanglens):
    slanglens.write("old/main.slang", "import constants;\n// @run f()\nint f() { return K; }")
    for value in (1, 2):
        slanglens.write("old/constants.slang", f"public static const int K = {value};")
        assert slanglens("run", "old/main.slang", "--device", "cpu").values == {"return": str(value)}
    (slanglens.folder / "old").rename(slanglens.folder / "new")
    assert slanglens("run", "new/main.slang", "--device", "cpu").values == {"return": "2"}


def test_text_has_the_launch_the_output_the_values_and_the_device(slanglens):
    source = '[CUDAKernel] void f(TensorView<int> t) { printf("hello %d\\n", ++t[cudaThreadIdx().x]); }'
    slanglens.write("a.slang", source)
    lines = slanglens.text("run", "a.slang", "f(t = [1, 9])", "--device", "cpu").stdout.splitlines()
    assert lines[:-1] == [
        "f<<<1, 2>>>(t = [1, 9])  // inferred",
        "hello 2",
        "hello 10",
        "t: int32[2], min 2, max 10, mean 6",
        "[ 2 10]",
    ]
    assert lines[-1].startswith("ran on cpu in ")


def test_one_index_into_a_matrix_is_a_rank_mismatch(slanglens):
    source = "[CUDAKernel] void f(TensorView<float> t) { t[cudaThreadIdx().x] = 0; }"
    assert slanglens.run(source, "f(t = ones(2, 2))").marks == [(1, "rank-mismatch")]


def test_a_host_function_allocates_unsigned_tensors(slanglens):
    source = """
        [TorchEntryPoint] TorchTensor<uint32_t> make(uint n)
        {
            var result = TorchTensor<uint32_t>.alloc(n);
            result.fillValue(4000000000u);
            return result;
        }
    """
    assert slanglens.run(source, "make(n = 2)").values == {"return": "[4000000000 4000000000]"}


def test_a_dispatch_that_cuda_would_refuse(slanglens):
    source = """
        [CUDAKernel] void kernel(TensorView<int> t) { t[0] = 1; }
        [TorchEntryPoint] void host(TorchTensor<int> t) { __dispatch_kernel(kernel, uint3(1u), uint3(16u))(t); }
    """
    result = slanglens.run(source, "host(t = [0])")
    assert "has 4096 threads" in result.errors[0]["message"]
    assert result.values == {}, "a run that was cut short has no results"


def test_a_worker_that_is_started_by_hand_ends(slanglens):
    assert slanglens.text("worker", stdin=subprocess.DEVNULL).returncode == 2
