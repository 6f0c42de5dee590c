"""Live mode, and the commands behind an editor's own views."""

import pytest
from lsp_client import ResponseError
from test_runs import ENDLESS, SQUARE, children_of

ONE = "// @run f()\nint f() { return 1; }\n"


def wait_for_result(document, label):
    while label not in [shown for _, shown in document.results()]:
        since = len(document.client.received)
        document.client.wait(lambda m: m.get("method") == "workspace/inlayHint/refresh", since)


@pytest.fixture
def live_client(start_server):
    capabilities = {"workspace": {"inlayHint": {"refreshSupport": True}}}
    return start_server().initialize(capabilities, slanglens={"device": "cpu", "timeLimit": 1000})


def lens_titles(document):
    return [lens["command"]["title"] for lens in document.ask("codeLens")]


def is_idle(document):
    document.diagnostics()
    return "Stop running" not in document.actions(0)


def test_a_live_launch_runs_after_each_edit_that_checks(live_client):
    document = live_client.open("a.slang", ONE)
    assert live_client.execute(document.actions(0)["Run f as on line 1 after each edit"]["command"]) == {"live": True}
    wait_for_result(document, "return = 1")
    assert lens_titles(document) == ["Run", "Stop live"]

    document.splice(0, 0, "\n\n")
    document.replace("return 1", "return 2")
    wait_for_result(document, "return = 2")
    document.replace("return 2", "return missing")
    assert is_idle(document) and (3, "(stale) return = 2") in document.results()
    document.replace("missing", "3")
    wait_for_result(document, "return = 3")

    assert live_client.execute(document.ask("codeLens")[1]["command"]) == {"live": False}
    document.replace("return 3", "return 4")
    assert is_idle(document) and (3, "(stale) return = 3") in document.results()
    assert lens_titles(document) == ["Run"]


def test_a_live_launch_follows_its_imports_and_ends_with_its_line(live_client):
    library = live_client.open("lib.slang", "int one() { return 1; }")
    document = live_client.open("a.slang", ONE.replace("1;", "one();") + "import lib;\n// @run f()\n")
    document.command("run", line=0)
    assert document.command("toggleLive") == {"live": True}
    library.replace("1", "2")
    wait_for_result(document, "return = 2")
    document.replace("// @run f()\nint", "int")
    assert is_idle(document) and "Stop live" not in document.actions(0)


def test_an_edit_replaces_a_live_run_that_does_not_end(live_client):
    document = live_client.open("a.slang", ENDLESS)
    document.command("toggleLive", line=0)
    document.replace(">= 0", "== 0")
    wait_for_result(document, "t = [1]")


def test_runs_are_listed_and_say_whether_they_passed(client):
    (client.folder / "closed.slang").write_text("\n" + ONE + "// @expect return = 2\n")
    [listed] = client.execute(
        {"command": "slanglens.listRuns", "arguments": [{"uri": (client.folder / "closed.slang").as_uri()}]}
    )
    assert [listed[key] for key in ("line", "name", "launch", "expectations")] == [1, "f", "f()", 1]
    assert children_of(client.process) == []

    document = client.open("a.slang", SQUARE)
    run = document.command("run", line=0)
    assert (run["passed"], run["cancelled"], run["findings"]) == (True, False, [])
    assert document.command("lastRun") == {**run, "stale": False}
    document.replace("4, 9]", "4, 8]")
    assert document.command("lastRun")["stale"]
    run = document.command("runAgain")
    [finding] = run["findings"]
    assert (run["passed"], finding["code"], finding["uri"]) == (False, "expectation-failed", document.uri)
    assert document.text_at(finding["range"]) == "output"


@pytest.mark.parametrize(("target", "product"), [("cuda", " * v"), ("ptx", "mul.f32")])
def test_generated_lines_lead_to_their_source(client, target, product):
    client.open("lib.slang", "\n" * 20 + "float root(float x) { return sqrt(x); }")
    source = SQUARE.replace("input[i] * input[i];", "root(input[i]) * input[0];") + "import lib;"
    document = client.open("é a.slang", source)
    try:
        listing = document.command("emit", target=target)
    except ResponseError as error:
        if target == "ptx" and "NVRTC 12 or 13 was not found" in str(error):
            pytest.skip(str(error))
        raise
    lines = listing["code"].splitlines()
    assert len(lines) == len(listing["lines"]) and listing["lines"][0] == -1
    assert not any(text.strip().startswith(("#line", ".loc\t")) for text in lines)
    assert {line for text, line in zip(lines, listing["lines"], strict=True) if product in text} == {7}
    assert 6 in listing["lines"] and max(listing["lines"]) < 9


def test_code_is_not_generated_from_errors(client):
    document = client.open("a.slang", SQUARE.replace("* input", "* missing"))
    with pytest.raises(ResponseError, match="missing"):
        document.command("emit", target="cuda")
    with pytest.raises(ResponseError, match="'cuda' or 'ptx'"):
        document.command("emit", target="spirv")


@pytest.mark.parametrize("name", ["runAgain", "toggleLive", "emit"])
def test_an_untrusted_workspace_refuses(start_server, name):
    document = start_server().initialize(allowRuns=False).open("a.slang", SQUARE)
    with pytest.raises(ResponseError, match="not trusted"):
        document.command(name, line=0)


def test_each_differentiable_function_can_have_its_gradients_checked(client):
    document = client.open(
        "a.slang",
        """
        [Differentiable] float plain(float x) { return x * x; }
        [ForwardDifferentiable] float forward(float x) { return x * x; }
        namespace n { struct S { float k;
            [Differentiable] float method(float x) { return k * x; } } }
        float flat(float x) { return x; }
        [Differentiable] T generic<T : __BuiltinFloatingPointType>(T x) { return x; }
        interface I { [Differentiable] float required(float x); }
        """,
    )
    lenses = document.ask("codeLens")
    assert [(lens["range"]["start"]["line"], lens["command"]["title"]) for lens in lenses] == [
        (line, "Check gradients") for line in (0, 1, 3)
    ]
    for lens in lenses:
        run = client.execute(lens["command"])
        assert run["passed"] and "right at 1 of 1" in run["text"]


def test_launch_lines_are_checked_and_completed(client):
    document = client.open("a.slang", SQUARE.replace("input = ", "inptu = "))
    [found] = document.diagnostics()
    assert (found["severity"], document.text_at(found["range"])) == (2, "inptu")
    assert "did you mean 'input'" in found["message"]
    assert [item["label"] for item in document.ask("completion", "inptu")] == ["input"]
    assert children_of(client.process) == []
