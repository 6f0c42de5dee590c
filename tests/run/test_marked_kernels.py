"""The examples, and the kernels beside this file, whose comments mark the findings that each command must give."""

import re
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest

HERE = Path(__file__).parent
KERNELS = sorted(HERE.glob("kernels/*.slang"))
EXAMPLES = sorted(HERE.parent.parent.glob("examples/*.slang"))
MARK = re.compile(r"// (check|run|gradcheck)( on the next line)?: (?!none)([a-z-]+)$")


def each(files):
    return pytest.mark.parametrize("file", files, ids=lambda file: file.stem)


def marks_of(text):
    """Lines by stage, code and place. Either of two `run` marks in one paragraph will do."""
    marks = defaultdict(set)
    paragraph = 0
    for number, line in enumerate(text.splitlines(), 1):
        paragraph += not line.strip()
        if mark := MARK.search(line):
            marks[mark[1], mark[3], paragraph if mark[1] == "run" else number].add(number + bool(mark[2]))
    return marks


@each(KERNELS)
def test_each_mark_is_found_and_nothing_else(slanglens, file):
    text = file.read_text()
    marks = marks_of(text)
    stages = {"check": ["check"]}
    if "// @run" in text:
        stages["run"] = ["test", "--device", "cpu"]
    if "// gradcheck:" in text:
        stages["gradcheck"] = ["gradcheck"]
    for stage, words in stages.items():
        found = slanglens(*words, file).diagnostics
        for (marked_stage, code, _), lines in marks.items():
            if marked_stage == stage:
                assert any(d["line"] in lines and code in (d["code"], d["severity"]) for d in found), (code, lines)
        marked = set().union(*marks.values())
        assert [d for d in found if d["line"] not in marked and (d["severity"] == "error" or stage != "check")] == []


@each([file for file in KERNELS if "// @expect" in file.read_text()])
def test_spoiled_expectations_fail(slanglens, file):
    spoiled, count = re.subn(r"(?m)^(// @expect .*?)[-\d.]+(\]*)$", r"\g<1>77\2", file.read_text())
    errors = slanglens.run(spoiled, command="test").errors
    assert [error["code"] for error in errors] == ["expectation-failed"] * count


@each(EXAMPLES)
def test_example_passes_quietly(slanglens, file):
    result = slanglens("test", file, "--device", "cpu")
    assert result.diagnostics == []
    assert sum(run["expectationsMet"] for run in result.json["runs"]) == file.read_text().count("// @expect") > 0


@each(EXAMPLES)
def test_example_runs_with_everything_inferred(slanglens, file):
    result = slanglens.run(file.read_text().replace("// @", "// "))
    assert result.diagnostics == []
    assert any(value["changed"] for value in result.json["runs"][0]["values"])


@each(EXAMPLES)
def test_slangc_accepts_example(file):
    done = subprocess.run(["slangc", file], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")


def test_example_gradients_are_right(slanglens):
    assert slanglens("gradcheck", HERE.parent.parent / "examples" / "rasterizer.slang").diagnostics == []
