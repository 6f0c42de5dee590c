"""`run --values`: what each line did. tests/cuda/test_values_agree.py compares the CUDA path with these."""

from pathlib import Path

import pytest

FIXTURE = Path(__file__).parent / "kernels" / "values.slang"
LINES = FIXTURE.read_text().splitlines()
LAUNCHES = {line.split()[2].split("<")[0].split("(")[0]: line[8:] for line in LINES if line.startswith("// @run")}


class Trace:
    def __init__(self, result):
        assert result.errors == []
        self.result = result
        self.json = result.json["runs"][0]["trace"]

    def all(self, code):
        """The places that end on the one line that starts so."""
        (line,) = (number for number, text in enumerate(LINES, 1) if text.strip().startswith(code))
        return [place for place in self.json["places"] if place["endLine"] == line]

    def __getitem__(self, code):
        (place,) = self.all(code)
        return place


@pytest.fixture
def trace(slanglens):
    return lambda name, *words: Trace(slanglens("run", FIXTURE, LAUNCHES[name], "--values", "--device", "cpu", *words))


def test_each_statement_has_its_value_in_the_chosen_thread(trace):
    lines = trace("rowSums", "--thread", "2")
    assert lines["uint row ="]["text"] == "row = 2"
    assert lines["if (row >="]["text"] == "false"
    assert lines["for (uint i"]["text"] == "3 iterations, i = 0 … 2"
    assert lines["if (input[row"]["text"] == "true … false (×3)"
    assert lines["continue"]["count"] == 1
    assert [lines["sum +="][key] for key in ("text", "first", "last")] == ["sum = 8 … 17 (×2)", "8", "17"]
    assert lines["output[row]"]["text"] == "output[row] = 17"
    assert [place["line"] for place in lines.json["places"] if place["skipped"]] == [lines["return;"]["line"]]


def test_ranges_and_counts_are_over_all_threads(trace):
    lines = trace("rowSums")
    summary = lambda code: (lines[code]["range"], lines[code]["threadsReached"])  # noqa: E731
    assert summary("uint row =") == ("0 to 7", 8)
    assert summary("if (row >=") == ("false or true", 8)
    assert summary("return;") == ("", 2)
    assert summary("float sum") == ("always 0", 6)
    assert summary("continue") == ("", 1)
    assert summary("sum +=") == ("0 to 17", 6)


def test_a_thread_outside_the_launch_becomes_the_nearest_and_its_skipped_lines_are_known(trace):
    lines = trace("rowSums", "--block", "9", "--thread", "50,1")
    assert (lines.json["block"], lines.json["thread"]) == ([1, 0, 0], [3, 0, 0])
    assert not lines["return;"]["skipped"]
    for code in ("float sum", "for (uint i", "sum +=", "output[row]"):
        assert (lines[code]["skipped"], lines[code]["text"], lines[code]["threadsReached"]) == (True, "", 6)


def test_values_of_each_type(trace):
    lines = trace("kinds", "--thread", "1,1")
    expected = {
        "uint3 id": ("id = (1, 1, 0)", "(0 to 1, 0 to 1, 0)"),
        "int negative": ("negative = -4", "-5 to -4"),
        "uint64_t huge": ("huge = 18446744073709551614", "18446744073709551614 to 18446744073709551615"),
        "half small": ("small = 0.5", "0 to 0.5"),
        "float third": ("third = 0.33333", "0.33333334 to 0.5"),
        "float root": ("root = 2", "2 or NaN"),
        "Ray ray": ("ray = {origin = (1, 1), depth = -4}", "{origin = (0 to 1, 0 to 1), depth = -5 to -4}"),
        "float2x2": ("square = [(1, 2), (3, 1)]", "[(1, 2), (3, 0 to 1)]"),
        "int many": (f"many = [{'0, ' * 16}...]", f"always [{'0, ' * 16}...]"),
        "doubled++": ("doubled = -7", "-9 to -7"),
    }
    assert {code: (lines[code]["text"], lines[code]["range"]) for code in expected} == expected
    assert sorted(place["text"] for place in lines.all("return x + x")) == ["returns -8", "returns 3"]


def test_control_flow(trace):
    lines = trace("kinds", "--thread", "0,1")
    assert lines["switch"]["text"] == "1"
    assert lines["doubled = 100"]["skipped"]
    assert lines["doubled = 200"]["text"] == "doubled = 200"
    assert (lines["doubled = 300"]["skipped"], lines["doubled = 300"]["threadsReached"]) == (True, 0)
    assert (lines["while"]["text"], lines["while"]["skipped"]) == ("0 iterations", False)
    assert lines["doubled /= 2"]["skipped"]
    assert [place["text"] for place in lines.all("if (let")] == ["true", "held = 5"]
    assert lines["for (int inner"]["text"] == "6 iterations in 2 runs, inner = 0 … 2"


def test_a_backward_run_counts_each_line_once_and_keeps_its_gradients(trace):
    lines = trace("cube.bwd", "--thread", "1")
    assert lines["power *="]["text"] == "power = 2 … 8 (×3)"
    assert lines.result.values["input.grad"] == "[ 3. 12. 27.]"


def test_barriers_and_waves_work_as_without_probes(trace):
    lines = trace("mirror", "--thread", "40")
    assert lines["int opposite"]["text"] == "opposite = 23"
    assert lines["int total"]["range"] == "496 to 1520"
    assert lines.result.diagnostics == []


def test_a_host_function_shows_its_own_lines_and_those_of_its_kernels(trace):
    lines = trace("host", "--thread", "1")
    assert lines["uint rows"]["text"] == "rows = 2"
    assert lines["output[row]"]["text"] == "output[row] = 7"


SHIFT = """
    // @run shift<<<2, (2, 2)>>>(data = [1, 2, 3, 4, 5, 6, 7])
    [CUDAKernel]
    void shift(TensorView<int> data)
    {
        uint i = cudaBlockIdx().x * 4 + cudaThreadIdx().y * 2 + cudaThreadIdx().x;
        data[i] += 10;
        if (i == 0)
            printf("once\\n");
    }
"""


def test_probes_start_from_the_same_inputs_and_add_no_finding_or_output(slanglens):
    plain, probed = slanglens.run(SHIFT), slanglens.run(SHIFT, "--values")
    assert "trace" not in plain.json["runs"][0]
    assert (probed.diagnostics, probed.values) == (plain.diagnostics, plain.values)
    (run,) = probed.json["runs"]
    assert [each["text"] for each in run["printed"]] == ["once\n"]
    assert run["trace"]["places"][1]["text"] == "data[i] = 11"


def test_a_finding_names_the_thread_that_caused_it(slanglens):
    (culprit,) = slanglens.run(SHIFT).json["runs"][0]["culprits"]
    assert [culprit[key] for key in ("code", "line", "block", "thread")] == ["out-of-bounds", 6, [1, 0, 0], [1, 1, 0]]


def test_the_text_puts_each_value_beside_its_line(slanglens):
    done = slanglens.text("run", FIXTURE, LAUNCHES["rowSums"], "--thread", "1", "--device", "cpu")
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert "values in thread 1 of block 0, [and over all threads]" in lines
    assert "21 | return; // skipped [2 threads]" in lines
    assert "29 | output[row] = sum; // output[row] = 15 [0 to 17; 6 threads]" in lines


def test_a_dispatched_kernel_keeps_its_culprit(slanglens):
    source = """
        [CUDAKernel] void fill(TensorView<int> t) { t[min(cudaThreadIdx().x, 5)] = cudaThreadIdx().x; }
        [TorchEntryPoint] void host(TorchTensor<int> t) { __dispatch_kernel(fill, uint3(1u), uint3(7, 1, 1))(t); }
    """
    (culprit,) = slanglens.run(source, "host(t = zeros(6))").json["runs"][0]["culprits"]
    assert [culprit[key] for key in ("code", "line", "thread")] == ["data-race", 1, [6, 0, 0]]
