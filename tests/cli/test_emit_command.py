"""`emit`: which entry points it takes, and where the code goes."""

import re

KERNELS = """
    [AutoPyBindCUDA] [CUDAKernel] [Differentiable]
    void twice(DiffTensorView x, DiffTensorView y) { y[0] = 2 * x[0]; }

    RWStructuredBuffer<int> result;
    [numthreads(1, 1, 1)] void fill() { result[0] = 1; }

    int helper() { return 1; }
"""


def kernels_in(code):
    return re.findall(r"__global__ .*?\b(twice\w*|fill|helper)\(", code)


def test_every_entry_point_and_its_derivatives(slanglens):
    code = slanglens.text("emit", slanglens.write("a.slang", KERNELS)).stdout
    assert kernels_in(code) == ["twice", "twice_fwd_diff", "twice_bwd_diff", "fill"]
    assert slanglens("emit", "a.slang").json["code"] == code
    assert slanglens.text("emit", "a.slang", "-o", "a.cu").stdout == ""
    assert (slanglens.folder / "a.cu").read_text() == code


def test_chosen_entries(slanglens):
    slanglens.write("a.slang", KERNELS)
    code = slanglens.text("emit", "a.slang", "--entry", "twice.bwd", "--entry", "helper").stdout
    assert kernels_in(code) == ["twice_bwd_diff", "helper"]
    assert "tensor_address" in slanglens.text("emit", "a.slang", "--target", "ir", "--entry", "twice").stdout


def test_an_error_leaves_the_old_output(slanglens):
    output = slanglens.write("a.cu", "old")
    done = slanglens.text("emit", slanglens.write("a.slang", "int f() { return 1; }"), "-o", output)
    assert done.returncode == 1 and "no kernel" in done.stderr and output.read_text() == "old"


def test_an_output_that_cannot_be_written(slanglens):
    (error,) = slanglens("emit", slanglens.write("a.slang", KERNELS), "-o", "no/such/a.cu").errors
    assert error["code"] == "unwritable-file"


def test_the_kernels_of_imported_modules(slanglens):
    slanglens.write("kernels.slang", KERNELS)
    code = slanglens.text("emit", slanglens.write("a.slang", "import kernels;")).stdout
    assert kernels_in(code) == ["twice", "twice_fwd_diff", "twice_bwd_diff"]
