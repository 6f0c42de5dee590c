"""What a run shows line by line, and the ways to run it again."""

from pathlib import Path

import numpy as np
import pytest
from lsp_client import ResponseError

SUMS = """
    // @run sums<<<2, 3>>>(output = empty(5))
    [CUDAKernel]
    void sums(TensorView<int> output)
    {
        int i = int(cudaBlockIdx().x * 3 + cudaThreadIdx().x);
        if (i >= output.size(0))
            return;
        int sum = 10 * i;
        output[i] = sum;
    }
    """
LAST_THREAD = {"block": [1, 0, 0], "thread": [2, 0, 0]}


@pytest.fixture
def drawing_client(start_server):
    """One that draws the results itself, as VS Code does."""
    return start_server().initialize(statusNotifications=True)


def decorations(document, wanted):
    return document.client.wait(
        lambda m: m.get("method") == "slanglens/decorations" and wanted(m["params"]), len(document.client.received)
    )["params"]


def test_lines_show_the_values_of_the_chosen_thread(client):
    document = client.open("a.slang", SUMS)
    run = document.command("run", line=0)
    assert (run["grid"], run["block"]) == ([2, 1, 1], [3, 1, 1])
    assert document.results()[2:] == [(4, "i = 0"), (5, "false"), (7, "sum = 0"), (8, "output[i] = 0")]

    document.splice(0, 0, "\n")
    assert document.results()[2] == (5, "(stale) i = 0")
    assert document.command("runAgain", thread=LAST_THREAD)["thread"] == LAST_THREAD
    [(_, status), _, *values] = document.results()
    assert status.endswith("showing thread 2 of block 1")
    assert values[:2] == [(5, "i = 5"), (6, "true")] and all(line < 8 for line, _ in values)


def test_hover_gives_the_range_over_all_threads(client):
    document = client.open("a.slang", SUMS)
    document.command("run", line=0)
    text = document.ask("hover", "sum = 10")["contents"]["value"]
    assert "int sum" in text and "all threads: 0 to 40" in text and "reached by 5 of 6 threads" in text
    [hint] = [h for h in document.ask("inlayHint", range=document.whole()) if h["label"] == "sum = 0"]
    assert "all threads: 0 to 40" in hint["tooltip"]["value"]
    document.replace("10", "20")
    assert "threads" not in document.ask("hover", "sum = 20")["contents"]["value"]


def test_line_values_can_be_turned_off(start_server):
    document = start_server().initialize(slanglens={"device": "cpu", "lineValues": False}).open("a.slang", SUMS)
    document.command("run", line=0)
    assert [line for line, _ in document.results()] == [0, 2]


def test_skipped_lines_are_sent_until_they_are_stale(drawing_client):
    document = drawing_client.open("a.slang", SUMS)
    document.command("run", line=0)
    drawn = decorations(document, lambda d: d["results"])
    assert drawn["skipped"] == [6]
    assert (7, "sum = 0", "value") in [(r["line"], r["label"], r["tone"]) for r in drawn["results"]]
    document.command("runAgain", thread=LAST_THREAD)
    decorations(document, lambda d: d["skipped"] == [7, 8])
    document.replace("10", "20")
    assert decorations(document, lambda d: d["results"][0]["tone"] == "stale")["skipped"] == []


def test_a_finding_leads_to_its_thread(client):
    document = client.open("a.slang", SUMS.replace(">=", ">"))
    document.command("run", line=0)
    assert not any(title.startswith("Show") for title in document.actions("int sum"))
    assert client.execute(document.actions("output[i]")["Show thread 2 of block 1"]["command"])["thread"] == LAST_THREAD
    assert (4, "i = 5") in document.results()
    assert not any(title.startswith(("Show", "Run again")) for title in document.actions("output[i]"))


def test_running_again_needs_a_run(client):
    document = client.open("a.slang", SUMS)
    assert document.command("lastRun") is None
    with pytest.raises(ResponseError, match="nothing has been run"):
        document.command("runAgain")
    document.command("run", line=0)
    document.splice(0, document.text.index("[CUDA"), "")
    with pytest.raises(ResponseError, match="is gone"):
        document.command("runAgain")


def test_tensor_files_last_until_the_next_run(drawing_client):
    source = SUMS.replace("empty(5))", "empty(7))\n    // @expect output = arange(7)")
    document = drawing_client.open("a.slang", source)
    [tensor] = document.command("run", line=0)["tensors"]
    drawing_client.wait(lambda m: m.get("method") == "slanglens/ran")
    assert (tensor["name"], tensor["type"], tensor["line"]) == ("output", "int32[7]", 3)
    assert np.load(tensor["path"])[:6].tolist() == [0, 10, 20, 30, 40, 50]
    assert np.load(tensor["unwrittenPath"]).tolist() == [False] * 6 + [True]
    assert np.load(tensor["expectedPath"]).tolist() == list(range(7))
    assert document.command("lastRun")["tensors"] == [tensor]

    [later] = document.command("runAgain")["tensors"]
    assert not Path(tensor["path"]).parent.exists() and Path(later["path"]).exists()
    drawing_client.request("shutdown", None)
    assert not Path(later["path"]).parent.exists()


def write_expectations(document, where):
    action = document.actions(where)["Write the result as @expect lines"]
    document.apply(action["edit"]["changes"][document.uri])


def test_a_result_is_written_as_expectations_that_hold(client):
    document = client.open(
        "a.slang",
        """
        // @run f<<<1, 3>>>(x = rand(3), y = zeros(3), z = zeros(3), w = zeros(3))
        // @expect z = [0, 0, 0]
        // @expect w = ones(3)
        [CUDAKernel]
        void f(TensorView<float> x, TensorView<float> y, TensorView<int> z, TensorView<int> w)
        {
            uint i = cudaThreadIdx().x;
            y[i] = 1000 * x[i] / 3; z[i] = int(i); w[i] = 1;
        }
        """,
    )
    assert not document.command("run", line=0)["passed"]
    write_expectations(document, 0)
    lines = document.text.split("\n")
    assert lines[1:3] == ["// @expect z = [0, 1, 2]", "// @expect w = ones(3)"]
    assert lines[3].startswith("// @expect y = [") and lines[4] == "[CUDAKernel]"
    assert "3 expectations met" in document.command("run", line=0)["text"]
    assert "Write the result as @expect lines" not in document.actions(0)


def test_expectations_of_an_inferred_launch_come_with_it(client):
    document = client.open("a.slang", "float twice(float x)\n{ return 2 * x; }")
    document.command("run", cursorLine=1)
    write_expectations(document, "return")
    assert document.text.startswith("// @run twice(x = 0.5)\n// @expect return = 1")
    assert document.command("run", line=0)["passed"]


def test_expectations_can_follow_a_last_line_with_no_ending(client):
    source = "int f(out int x) { x = 1; return 2; }\n// @run f()"
    document = client.open("a.slang", source)
    document.command("run", line=1)
    write_expectations(document, "@run")
    assert document.text == source + "\n// @expect x = 1\n// @expect return = 2\n"


def test_the_result_of_a_faulty_run_is_not_offered(client):
    document = client.open("a.slang", SUMS.replace(">=", ">"))
    document.command("run", line=0)
    assert "Write the result as @expect lines" not in document.actions(0)


@pytest.fixture
def gpu_client(start_server, executable, monkeypatch):
    stand_in = executable.parent / "libfake_cuda.so"
    if not stand_in.exists():
        pytest.skip("the build has no stand-in for the CUDA driver")
    for name in ("SLANGLENS_NVRTC", "SLANGLENS_CUDA_DRIVER"):
        monkeypatch.setenv(name, str(stand_in))
    return start_server().initialize(slanglens={"device": "auto"})


def test_a_gpu_run_can_be_repeated_with_all_checks(gpu_client):
    document = gpu_client.open("a.slang", SUMS.replace("output[i]", "output[0]").replace("empty", "zeros"))
    run = document.command("run", line=0)
    assert run["device"].startswith("cuda:0") and run["passed"]
    run = gpu_client.execute(document.actions(0)["Run again on the CPU with all checks"]["command"])
    assert run["device"] == "cpu" and [found["code"] for found in run["findings"]] == ["data-race"]
    assert "Run again on the CPU with all checks" not in document.actions(0)


def test_a_launch_can_be_timed_once_a_gpu_is_known(gpu_client):
    document = gpu_client.open("a.slang", SUMS)
    assert len(document.ask("codeLens")) == 2
    document.command("run", line=0)
    benchmark = document.ask("codeLens")[1]["command"]
    assert benchmark["title"] == "Benchmark" and gpu_client.execute(benchmark)["passed"]
    assert "median" in document.results()[0][1]


def test_costs_are_shown_on_their_lines(client):
    document = client.open(
        "a.slang",
        """
        // @run f<<<4, 64>>>(t = zeros(256, 64))
        [CUDAKernel] void f(TensorView<float> t)
        { t[cudaBlockIdx().x * 64 + cudaThreadIdx().x, 0] = 1; }
        """,
    )
    assert document.command("run", line=0)["findings"] == []
    [found] = client.execute(document.actions(0)["Run f as on line 1 and find its costs"]["command"])["findings"]
    assert "uncoalesced" in found["code"] and found["range"]["start"]["line"] == 2


def test_a_file_that_the_launch_uses_shows_its_values(client):
    helper = client.open("helper.slang", "int twice(int x)\n{\n    int y = 2 * x;\n    return y;\n}\n")
    source = "import helper;\n// @run f(x = 4)\nint f(int x) { return twice(x); }\n"
    first, second = client.open("a.slang", source), client.open("b.slang", source.replace("4", "5"))
    first.command("run", line=1)
    assert helper.results() == [(2, "y = 8"), (3, "returns 8")]
    assert "y = 8" in helper.ask("hover", "y = 2")["contents"]["value"]
    second.command("run", line=1)
    helper.splice(0, 0, "\n")
    assert helper.results() == [(3, "(stale) y = 10"), (4, "(stale) returns 10")]
    second.close()
    assert helper.results() == []


def test_values_in_another_file_are_drawn_and_go_stale(drawing_client):
    helper = drawing_client.open(
        "helper.slang", "int one(int x)\n{\n    if (x > 9)\n        x = 0;\n    return 1;\n}\n"
    )
    user = drawing_client.open("a.slang", "import helper;\n// @run f()\nint f() { return one(4); }\n")
    user.command("run", line=1)
    assert decorations(helper, lambda d: d["uri"] == helper.uri and d["results"])["skipped"] == [3]
    user.replace("4", "5")
    decorations(helper, lambda d: d["uri"] == helper.uri and d["results"][0]["tone"] == "stale")


def test_printed_text_stays_text(drawing_client):
    printed = "```\\n![x](command:y)"
    document = drawing_client.open("a.slang", f'// @run f()\nvoid f()\n{{\n    printf("a\\fb\\n{printed}");\n}}')
    document.command("run", line=0)
    [shown] = [r for r in decorations(document, lambda d: d["results"])["results"] if r["label"].startswith("a")]
    assert shown["label"] == "a b …"
    assert shown["details"] == "````text\na\fb\n```\n![x](command:y)\n````"
