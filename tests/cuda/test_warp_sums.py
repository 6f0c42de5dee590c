"""A backward kernel makes one atomic for the lanes that share a gradient, and costs the others nothing."""

import numpy as np
import pytest

KERNEL = """
    [CUDAKernel] [Differentiable]
    void f(DiffTensorView w, DiffTensorView y, TensorView<uint> places) {{
        uint3 thread = cudaThreadIdx();
        uint i = thread.y * cudaBlockDim().x + thread.x;
        {statement}
    }}
    """


def warps_of(threads):
    return [range(start, min(start + 32, threads)) for start in range(0, threads, 32)]


@pytest.mark.parametrize(
    ("block", "statement", "place"),
    [
        ((64, 1), "y[i] = w[2];", lambda i: 2),
        ((45, 1), "y[i] = w[2];", lambda i: 2),
        ((45, 1), "y[i] = w[i % 3];", lambda i: i % 3),
        ((80, 1), "y[i] = w[places[i]];", lambda i: i * i % 11),
        ((80, 1), "if (i % 5 != 2) y[i] = w[i / 7];", lambda i: None if i % 5 == 2 else i // 7),
        ((70, 1), "if (i < 3 || i > 40) return; y[i] = w[0];", lambda i: 0 if 3 <= i <= 40 else None),
        ((12, 5), "y[i] = w[thread.y];", lambda i: i // 12),
    ],
)
def test_lanes_that_share_a_gradient_make_one_atomic(gpu, slanglens, block, statement, place):
    threads = block[0] * block[1]
    expected = np.zeros(12)
    for i in range(threads):
        if place(i) is not None:
            expected[place(i)] += i + 1
    seeds, places = list(range(1, threads + 1)), [i * i % 11 for i in range(threads)]
    launch = f"f.bwd<<<1, {block}>>>(w = (ones(12), zeros(12)), y = (zeros({threads}), {seeds}), places = {places})"
    source = f"// @run {launch}\n// @expect w.grad = {expected.tolist()}" + KERNEL.format(statement=statement)
    assert gpu("test", slanglens.write("kernel.slang", source), "--device", "cuda").errors == []
    atomics = sum(len({place(i) for i in warp} - {None}) for warp in warps_of(threads))
    assert f"atomicAdd {atomics}" in gpu.calls


def test_lanes_that_leave_a_loop_at_different_times(gpu, slanglens):
    statement = "float sum = 0; [MaxIters(4)] for (uint k = 0; k < i % 5; k++) sum += w[k]; y[i] = sum;"
    source = """
    // @run f.bwd<<<1, 40>>>(w = (ones(4), zeros(4)), y = (zeros(40), ones(40)), places = [0])
    // @expect w.grad = [32, 24, 16, 8]"""
    file = slanglens.write("kernel.slang", source + KERNEL.format(statement=statement))
    assert gpu("test", file, "--device", "cuda").errors == []


@pytest.mark.parametrize(
    "statement",
    [
        "y[i] = w[i] * w[min(i + 1, 99)];",
        "y[i] = w[i / w.size(1), i % w.size(1)];",
        "[MaxIters(4)] for (uint k = i; k < w.size(0); k += 256) y[k] = w[k];",
    ],
)
def test_lanes_with_addresses_of_their_own_go_straight_to_the_atomic(slanglens, statement):
    file = slanglens.write("kernel.slang", KERNEL.format(statement=statement))
    code = slanglens.text("emit", file, "--entry", "f.bwd", "--target", "cuda").stdout
    assert "atomicAdd" in code and "sl_warp_sum" not in code
