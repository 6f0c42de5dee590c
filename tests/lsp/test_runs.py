"""Running from the editor."""

from pathlib import Path

import pytest
from lsp_client import ResponseError

SQUARE = """
    // @run square<<<1, 4>>>(input = arange(4), output = empty(4))
    // @expect output = [0, 1, 4, 9]
    [CUDAKernel]
    void square(TensorView<float> input, TensorView<float> output)
    {
        uint i = cudaThreadIdx().x;
        if (i < input.size(0))
            output[i] = input[i] * input[i];
    }
    """
ENDLESS = """
    // @run spin<<<1, 1>>>(t = zeros(1))
    [CUDAKernel]
    void spin(TensorView<int> t) { while (t[0] >= 0) t[0] = 1; }
    """
VALUES = "output = [0, 1, 4, 9]"


def click(document, number=0):
    return document.client.execute(document.ask("codeLens")[number]["command"])


def children_of(process):
    return [
        child
        for task in Path(f"/proc/{process.pid}/task").iterdir()
        for child in (task / "children").read_text().split()
    ]


def test_opening_and_editing_run_nothing(client):
    document = client.open("a.slang", SQUARE)
    document.replace("* input[i]", "* 2")
    document.diagnostics()
    assert [(lens["range"]["start"]["line"], lens["command"]["title"]) for lens in document.ask("codeLens")] == [
        (0, "Run"),
        (2, "Run"),
    ]
    assert document.results() == []
    assert children_of(client.process) == []


def test_results_follow_edits_and_go_stale(start_server):
    capabilities = {"workspace": {"inlayHint": {"refreshSupport": True}}}
    client = start_server().initialize(capabilities, slanglens={"device": "cpu", "lineValues": False})
    document = client.open("a.slang", SQUARE)
    document.diagnostics()
    since = len(client.received)
    assert click(document)["device"] == "cpu"
    client.wait(lambda m: m.get("method") == "workspace/inlayHint/refresh", since)
    [(status_line, status), values] = document.results()
    assert (status_line, values) == (0, (3, VALUES))
    assert status.startswith("✓") and status.endswith("on cpu, 1 expectation met")

    document.splice(0, 0, "int unused;\n\n")
    assert document.results() == [(2, "(stale) " + status), (5, "(stale) " + VALUES)]
    document.replace("int unused;\n\n", "")
    assert document.results() == [(0, status), (3, VALUES)]
    client.execute(document.actions(0)["Clear the results"]["command"])
    assert document.results() == []


def test_edits_made_during_a_run_are_followed(client):
    document = client.open("a.slang", SQUARE)
    run = client.command_message(document.ask("codeLens")[0]["command"])
    client.send(run)
    document.splice(0, 0, "\n")
    client.result(run)
    assert document.results()[1] == (4, "(stale) " + VALUES)


def test_findings_of_a_run_last_until_the_next_edit(client):
    document = client.open("a.slang", SQUARE.replace("* input[i]", "* input[i + 1]"))
    click(document)
    found = document.wait_for_codes("expectation-failed", "out-of-bounds")
    assert [d["range"]["start"]["line"] for d in found] == [1, 7]
    assert document.results()[0][1].startswith("✗ 2 errors")
    document.replace("i + 1", "i")
    assert document.diagnostics() == []


def test_an_inferred_launch_is_shown_and_can_be_kept(client):
    document = client.open("a.slang", SQUARE[SQUARE.index("    [CUDAKernel]") :])
    launch = client.execute(document.actions("uint i")["Run square"]["command"])["launch"]
    assert "<<<" in launch and document.results()[0][1].endswith(launch)
    document.apply(
        document.actions("square")["Write the inferred launch as an @run line"]["edit"]["changes"][document.uri]
    )
    assert document.text.startswith(f"// @run {launch}\n[CUDAKernel]")
    assert click(document)["launch"] == launch


def test_a_run_sees_unsaved_imports_and_their_edits_make_it_stale(client):
    library = client.open("lib.slang", "int one() { return 1; }")
    document = client.open(
        "a.slang", 'import lib;\n// @run f()\nint f() {\n    printf("<%d>\\n", one());\n    return one();\n}'
    )
    client.execute({"command": "slanglens.run", "arguments": [{"uri": document.uri, "cursorLine": 4}]})
    assert document.results()[1:] == [(2, "return = 1"), (4, "returns 1"), (3, "<1>")]
    library.replace("1", "2")
    assert document.results()[1] == (2, "(stale) return = 1")
    click(document)
    assert document.results()[1:] == [(2, "return = 2"), (4, "returns 2"), (3, "<2>")]


def test_lenses_of_a_differentiable_kernel(client):
    document = client.open(
        "a.slang",
        """
        [CUDAKernel] [Differentiable]
        void twice(DiffTensorView x, DiffTensorView y)
        {
            uint i = cudaThreadIdx().x + cudaBlockIdx().x * cudaBlockDim().x;
            if (i < x.size(0))
                y[i] = 2 * x[i];
        }
        """,
    )
    assert [lens["command"]["title"] for lens in document.ask("codeLens")] == [
        "Run",
        "Run .fwd",
        "Run .bwd",
        "Check gradients",
    ]
    for number, name in [(1, "y.grad = "), (2, "x.grad = "), (3, "x")]:
        click(document, number)
        [(_, status), *values] = document.results()
        assert status.startswith("✓")
        assert any(label.startswith(name) for _, label in values)


def test_the_server_answers_during_a_run_and_can_stop_it(start_server):
    client = start_server().initialize(slanglens={"device": "cpu", "timeLimit": 1000})
    document = client.open("a.slang", ENDLESS)
    for stop in (
        lambda run: client.notify("$/cancelRequest", {"id": run["id"]}),
        lambda run: client.execute(document.actions(0)["Stop running"]["command"]),
    ):
        run = client.command_message(document.ask("codeLens")[0]["command"])
        client.send(run)
        assert document.ask("inlayHint", range=document.whole())
        stop(run)
        assert "stopped" in client.result(run)["text"]
    square = client.open("b.slang", SQUARE)
    click(square)
    assert square.results()[1] == (3, VALUES)


def test_a_run_stops_at_the_time_limit(start_server):
    document = start_server().initialize(slanglens={"device": "cpu", "timeLimit": 0.2}).open("a.slang", ENDLESS)
    click(document)
    document.wait_for_codes("time-limit")


@pytest.mark.parametrize("seconds", [0, -1, 1e30])
def test_a_time_limit_out_of_range_does_not_stop_runs(start_server, seconds):
    document = start_server().initialize(slanglens={"device": "cpu", "timeLimit": seconds}).open("a.slang", SQUARE)
    click(document)
    assert document.results()[1] == (3, VALUES)


def test_no_worker_outlives_the_server(start_server):
    client = start_server().initialize(slanglens={"device": "cpu", "timeLimit": 1000})
    click(client.open("a.slang", SQUARE))
    [worker] = children_of(client.process)
    client.send(client.command_message(client.open("b.slang", ENDLESS).ask("codeLens")[0]["command"]))
    client.close()
    assert not Path(f"/proc/{worker}").exists()


def test_nothing_runs_in_an_untrusted_workspace(start_server):
    client = start_server().initialize(allowRuns=False)
    client.notify(
        "workspace/didChangeConfiguration", {"settings": {"allowRuns": True, "slanglens": {"allowRuns": True}}}
    )
    document = client.open("a.slang", SQUARE)
    assert (document.ask("codeLens"), document.actions(0)) == ([], {})
    with pytest.raises(ResponseError, match="not trusted"):
        client.execute({"command": "slanglens.run", "arguments": [{"uri": document.uri, "line": 0}]})
