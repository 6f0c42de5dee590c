"""`cost`, through the real NVRTC, and `bench`, through the stand-in driver, whose times say nothing of a GPU."""

import os

import pytest

KERNELS = """
    groupshared float tile[10000];

    // @run tiled<<<1, (8, 8)>>>(t = zeros(64))
    [CUDAKernel]
    void tiled(TensorView<float> t) {
        uint i = cudaThreadIdx().x;
        tile[i] = t[i];
        GroupMemoryBarrierWithGroupSync();
        t[i] = tile[uint(t[0])];
    }

    [AutoPyBindCUDA] [CUDAKernel] [Differentiable]
    void square(DiffTensorView x, DiffTensorView y) { y[0] = x[0] * x[0]; }

    RWStructuredBuffer<float> data;

    [shader("compute")] [numthreads(1024, 1, 1)]
    void main(uint i : SV_DispatchThreadID) {
        float kept[100];
        [ForceUnroll] for (int k = 0; k < 100; ++k) kept[k] = data[i + k];
        AllMemoryBarrierWithGroupSync();
        [ForceUnroll] for (int k = 0; k < 100; ++k) data[i * k] = kept[k];
    }
    """
# A second launch on the same memory would fault.
APPEND = """
    // @run append<<<1, 1>>>(count = [0], items = zeros(1000))
    [CUDAKernel]
    void append(TensorView<int> count, TensorView<float> items) {
        items[count[0]] = 1;
        count[0] = 2000000000;
    }

    [TorchEntryPoint]
    TorchTensor<float> host(TorchTensor<float> x) { return x; }
    """


@pytest.fixture
def kernels(slanglens):
    return slanglens.write("kernels.slang", KERNELS)


@pytest.fixture
def append(slanglens):
    return slanglens.write("append.slang", APPEND)


def test_the_figures_of_each_kernel(gpu, kernels):
    result = gpu("cost", kernels, "--arch", "sm_86", gpus=0)
    found = {kernel["name"]: kernel for kernel in result.json["kernels"]}
    assert list(found) == ["tiled", "square", "square.fwd", "square.bwd", "main"]
    tiled, square, main = found["tiled"], found["square"], found["main"]
    assert (tiled["sharedBytes"], tiled["blockThreads"]) == (40000, 64)
    assert tiled["occupancy"] == {"blocks": 2, "warps": 4, "maxWarps": 48, "limit": "shared memory"}
    assert (square["sharedBytes"], square["spillStoreBytes"], square["blockThreads"]) == (0, 0, 256)
    assert square["occupancy"] == {"blocks": 6, "warps": 48, "maxWarps": 48, "limit": "warps"}
    assert 0 < square["registers"] < main["registers"] <= 64 and main["blockThreads"] == 1024
    assert min(main["spillStoreBytes"], main["spillLoadBytes"], main["stackBytes"]) > 0
    assert gpu("cost", kernels, "--arch", "sm_86", gpus=0).json == result.json
    assert "nvrtcCreateProgram" not in gpu.calls


def test_cost_as_text(slanglens, gpu, kernels):
    words = ["cost", kernels, "--arch", "sm_90a", "--entry", "square.bwd", "--threads", "32"]
    lines = slanglens.text(*words, env={**os.environ, "SLANGLENS_CACHE": str(gpu.cache)}).stdout.splitlines()
    assert lines[0] == "square.bwd" and lines[-1].startswith("compiled 1 kernel for sm_90a")
    assert "  occupancy  50% (32 of 64 warps), limited by blocks" in lines


def test_cost_takes_the_gpus_architecture_and_no_host_function(gpu, append):
    result = gpu("cost", append, arch=89).json
    assert (result["architecture"], [kernel["name"] for kernel in result["kernels"]]) == ("sm_89", ["append"])
    assert "runs on the CPU" in gpu("cost", append, "--entry", "host").errors[0]["message"]
    assert "cannot compile for 'sm_1'" in gpu("cost", append, "--arch", "sm_1").errors[0]["message"]


def test_bench_checks_once_and_times_each_launch_from_the_same_values(gpu, append):
    result = gpu("bench", append, "--time-limit", 200)
    timed = result.json["benchmark"]
    assert (timed["warmUps"], timed["launches"], timed["bytes"]) == (10, 100, 4004)
    times = [timed[name] for name in ("fastest", "lowerQuartile", "median", "upperQuartile", "slowest")]
    assert times == sorted(times) and result.json["runs"][0]["milliseconds"] == timed["median"]
    assert timed["gigabytesPerSecond"] == pytest.approx(4004 / timed["median"] / 1e6)
    launches = [at for at, call in enumerate(gpu.calls) if call == "cuLaunchKernel"]
    assert len(launches) == 111
    assert {tuple(gpu.calls[at - 2 : at + 2]) for at in launches} == {
        ("cuMemcpyHtoD_v2", "cuEventRecord", "cuLaunchKernel", "cuEventRecord")
    }
    assert gpu.calls.count("cuModuleLoadData") == gpu.calls.count("cuModuleUnload") == 2
    assert gpu.calls.count("cuMemAlloc_v2") == gpu.calls.count("cuMemFree_v2")


def test_bench_does_not_time_a_launch_that_faults(gpu, append):
    result = gpu("bench", append, "append<<<1, 1>>>(count = [5], items = zeros(2))")
    assert [error["code"] for error in result.errors] == ["out-of-bounds"]
    assert "benchmark" not in result.json and gpu.calls.count("cuLaunchKernel") == 2  # to find, and to describe


@pytest.mark.parametrize(
    ("words", "settings", "message"),
    [
        ([], {"gpus": 0}, "needs a GPU, and none was found"),
        (["--device", "cpu"], {}, "needs a GPU, and the device is set to 'cpu'"),
        (["host"], {}, "runs on the CPU"),
    ],
)
def test_what_bench_refuses(gpu, append, words, settings, message):
    result = gpu("bench", append, *words, **settings)
    assert message in result.errors[0]["message"] and "benchmark" not in result.json
