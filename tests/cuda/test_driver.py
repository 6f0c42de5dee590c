"""The calls that a run makes to the driver, and what users see when one fails."""

import os
import resource
import shutil
import signal

import pytest

SQUARE = """
    // @run square<<<1, 4>>>(input = [1, 2, 3, 4], output = empty(4))
    // @expect output = [1, 4, 9, 16]
    [CUDAKernel]
    void square(TensorView<float> input, TensorView<float> output) {
        uint i = cudaThreadIdx().x;
        output[i] = input[i] * input[i];
    }
    """
ACQUIRE_AND_RELEASE = [
    ("cuMemAlloc_v2", "cuMemFree_v2"),
    ("cuModuleLoadData", "cuModuleUnload"),
    ("cuEventCreate", "cuEventDestroy_v2"),
]


@pytest.fixture
def square(slanglens):
    return slanglens.write("square.slang", SQUARE)


def only_error(result, code="device-error"):
    [error] = result.errors
    assert error["code"] == code
    return error["message"]


def test_a_run_copies_times_and_gives_back_what_it_took(gpu, square):
    [run] = gpu("test", square, "--device", "cuda").json["runs"]
    assert (run["device"], run["passed"]) == ("cuda:0 (Fake GPU 0)", True)
    assert run["milliseconds"] > 0
    launch = gpu.calls.index("cuLaunchKernel")
    assert gpu.calls[launch - 1] == gpu.calls[launch + 1] == "cuEventRecord"
    assert gpu.calls[:launch].count("cuMemcpyHtoD_v2") == gpu.calls.count("cuMemAlloc_v2") == 2
    for acquire, release in ACQUIRE_AND_RELEASE:
        assert gpu.calls.count(acquire) == gpu.calls.count(release)


@pytest.mark.parametrize(
    ("device", "gpus", "used"), [("auto", 1, "cuda:0"), ("auto", 0, "cpu"), ("cuda:1", 2, "cuda:1"), ("cpu", 1, "cpu")]
)
def test_the_device_that_is_chosen(gpu, square, device, gpus, used):
    [run] = gpu("test", square, "--device", device, gpus=gpus).json["runs"]
    assert run["passed"] and run["device"].startswith(used)
    assert [call for call in gpu.calls if call.startswith("device ")] == (
        [] if used == "cpu" else [f"device {used[-1]}"]
    )


@pytest.mark.parametrize(
    ("device", "settings", "words"),
    [
        ("cuda", {"gpus": 0}, "finds no GPU"),
        ("cuda:2", {"gpus": 2}, "has 2 GPUs"),
        ("cuda", {"version": 11080}, "is for CUDA 11.8"),
        ("cuda", {"fail": "cuInit=803"}, "restart the machine"),
        ("cuda", {"arch": 35}, "cannot compile for 'sm_35'"),
    ],
)
def test_an_unusable_gpu_is_an_error_and_nothing_falls_back(gpu, square, device, settings, words):
    assert words in only_error(gpu("run", square, "--device", device, **settings))
    assert "cuLaunchKernel" not in gpu.calls


@pytest.mark.parametrize("arch", [75, 86, 990])
def test_a_gpu_gets_its_own_cubin_or_else_ptx(gpu, square, arch):
    assert gpu("test", square, "--device", "cuda", arch=arch).errors == []


@pytest.mark.parametrize(
    ("failure", "words"),
    [
        ("cuDevicePrimaryCtxRetain=2", "open the GPU: out of memory (CUDA_ERROR_OUT_OF_MEMORY)"),
        ("cuDevicePrimaryCtxRetain=46", "another program may have the GPU"),
        ("cuModuleLoadData=200", "update the driver"),
        ("cuModuleGetFunction=500", "load the kernel"),
        ("cuMemAlloc_v2=2", "bytes for 'input': out of memory"),
        ("cuMemcpyHtoD_v2=1", "copy 'input' to the GPU"),
        ("cuEventCreate=2", "time the kernel"),
        ("cuLaunchKernel=701", "use fewer threads"),
        ("cuMemcpyDtoH_v2=1", "read the kernel's reports"),
    ],
)
def test_a_failed_call_is_reported_on_the_kernel_and_leaks_nothing(gpu, square, failure, words):
    result = gpu("test", square, "--device", "cuda", fail=failure)
    assert words in only_error(result)
    assert result.errors[0]["line"] == 4
    for acquire, release in ACQUIRE_AND_RELEASE:
        assert gpu.calls.count(release) == (0 if failure.startswith(acquire) else gpu.calls.count(acquire))


@pytest.mark.parametrize(
    ("statement", "code", "words"),
    [
        ("*(int*)(uint64_t(t[0]) + 8) = 1;", "device-error", "CUDA_ERROR_ILLEGAL_ADDRESS"),
        ("while (t[0] == 0) t[1]++;", "time-limit", "time limit"),
    ],
)
def test_the_next_run_works_after_a_crash_or_a_hang(gpu, slanglens, statement, code, words):
    source = f"""
    // @run bad<<<1, 1>>>(t = zeros(2))
    [CUDAKernel] void bad(TensorView<uint> t) {{ {statement} }}
    {SQUARE}"""
    result = gpu("test", slanglens.write("bad.slang", source), "--device", "cuda", "--time-limit", "2")
    assert words in only_error(result, code)
    assert [run["passed"] for run in result.json["runs"]] == [False, True]
    assert gpu.calls.count("cuInit") == 2


def test_an_unchanged_kernel_compiles_once(gpu, slanglens):
    def compiles(folder, factor, comment=""):
        slanglens.write(f"{folder}/factor.slang", f"static const int factor = {factor};")
        source = f"{comment}import factor;\n// @run f(x = 2)\n// @expect return = {2 * factor}\n"
        file = slanglens.write(f"{folder}/f.slang", source + "int f(int x) { return x * factor; }")
        assert gpu("test", file, "--device", "cuda").errors == []
        return gpu.calls.count("nvrtcCreateProgram")

    assert [compiles("a", 3), compiles("a", 3), compiles("a", 5), compiles("b", 5, "// moved\n")] == [1, 0, 1, 0]


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-100], lambda data: data[:-1] + b"?"])
def test_a_damaged_cache_is_made_again(gpu, square, damage):
    gpu("test", square, "--device", "cuda")
    [entry] = gpu.cache.glob("nvrtc/*/*")
    entry.write_bytes(damage(entry.read_bytes()))
    for compiles in (1, 0):
        assert gpu("test", square, "--device", "cuda").errors == []
        assert gpu.calls.count("nvrtcCreateProgram") == compiles


def test_a_cache_that_cannot_be_written_does_no_harm(gpu, square):
    gpu.cache.write_text("a file, where a folder should be")
    assert gpu("test", square, "--device", "cuda").errors == []


def test_a_full_disk_leaves_no_entry_and_the_next_run_makes_one(gpu, square):
    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, resource.getrlimit(resource.RLIMIT_FSIZE)[1]))

    for limit, entries in ((fill_the_disk, 0), (None, 1)):
        assert gpu("test", square, "--device", "cuda", preexec_fn=limit).errors == []
        assert len(list(gpu.cache.glob("nvrtc/*/*"))) == entries


def test_too_little_memory_says_how_much_there_is_and_the_next_run_works(gpu, slanglens):
    source = "\n    // @run square<<<1, 4>>>(input = zeros(300000), output = zeros(300000))" + SQUARE
    result = gpu("test", slanglens.write("large.slang", source), "--device", "cuda", memory=2 << 20)
    assert "for 'output': out of memory" in only_error(result)
    assert "of its 2 MiB free" in only_error(result)
    assert [run["passed"] for run in result.json["runs"]] == [False, True]


def test_a_driver_that_did_not_start_is_tried_again_by_the_next_run(gpu, slanglens):
    file = slanglens.write("twice.slang", "\n    // @run square" + SQUARE)
    assert gpu("test", file, "--device", "cuda", fail="cuInit=999").errors
    assert gpu.calls.count("cuInit") == 2


def test_an_old_nvrtc_is_refused(gpu, square):
    assert "NVRTC 11.8 is older than CUDA 12" in only_error(gpu("run", square, "--device", "cuda", nvrtc=11080))


def test_only_a_fault_brings_the_code_that_describes_it(gpu, slanglens):
    file = slanglens.write("square.slang", SQUARE.replace("@", ""))
    for threads, marks, compiles in ((4, [], 1), (5, [(6, "out-of-bounds")], 1), (6, [(6, "out-of-bounds")], 0)):
        result = gpu("run", file, f"square<<<1, {threads}>>>(input = ones(4), output = ones(4))", "--device", "cuda")
        assert result.marks == marks
        assert gpu.calls.count("nvrtcCreateProgram") == compiles
        assert gpu.calls.count("cuLaunchKernel") == 1 + len(marks)


def test_threads_that_wait_for_one_with_a_fault_do_not_hang(gpu, slanglens):
    source = """
        groupshared int isDone;
        // @run wait<<<1, 2>>>(t = zeros(1))
        [CUDAKernel] void wait(TensorView<int> t) {
            isDone = 0;
            for (bool stop = false; !stop;) {
                GroupMemoryBarrierWithGroupSync();
                if (cudaThreadIdx().x == 0) isDone = t[1] + 1;
                GroupMemoryBarrierWithGroupSync();
                stop = isDone != 0;
            }
        }
        """
    assert gpu("run", slanglens.write("wait.slang", source), "--device", "cuda").marks == [(7, "out-of-bounds")]


def test_doctor_lists_the_gpus(gpu):
    facts = gpu("doctor", gpus=2, arch=86).json
    assert facts["cuda:1"] == "Fake GPU 1, sm_86, 8192 MiB"
    assert facts["driver"].startswith("CUDA 13.0") and "libnvrtc.so" in facts["nvrtc"]


def test_nvidias_own_stub_has_every_function_that_is_called(slanglens, toolkit):
    facts = slanglens("doctor", env={**os.environ, "SLANGLENS_CUDA_DRIVER": toolkit / "stubs/libcuda.so"}).json
    assert "is not a working NVIDIA driver" in facts["driver"]


def test_missing_libraries_come_with_advice(slanglens, square):
    missing = {**os.environ, "SLANGLENS_CUDA_DRIVER": "./none.so", "SLANGLENS_NVRTC": "./none.so"}
    assert "--device cpu" in only_error(slanglens("run", square, "--device", "cuda", env=missing))
    assert "pip install" in only_error(slanglens("emit", square, "--target", "ptx", env=missing))
    assert slanglens("test", square, env=missing).json["runs"][0]["device"] == "cpu"


@pytest.mark.parametrize(
    ("variable", "folder"),
    [
        ("CUDA_HOME", "lib64"),
        ("CONDA_PREFIX", "lib"),
        ("VIRTUAL_ENV", "lib/python3.12/site-packages/nvidia/cu13/lib"),
        ("PATH", "lib/python3.10/site-packages/nvidia/cuda_nvrtc/lib"),
    ],
)
def test_where_nvrtc_is_looked_for(slanglens, toolkit, tmp_path, variable, folder):
    (tmp_path / "prefix" / folder).mkdir(parents=True)
    (tmp_path / "prefix" / folder / "libnvrtc.so.12").symlink_to(next(toolkit.glob("libnvrtc.so.1?")))
    # Away from the build folder, which has a link of its own.
    slanglens.path = shutil.copy(slanglens.path, tmp_path / "slanglens")
    if "not found" not in slanglens("doctor", env={}).json["nvrtc"]:
        pytest.skip("this machine has an NVRTC for all users")
    value = tmp_path / "prefix" / ("bin" if variable == "PATH" else "")
    assert str(toolkit) in slanglens("doctor", env={variable: value}).json["nvrtc"]
