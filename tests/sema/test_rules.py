"""Each file in rules/ gets the diagnostics marked in it, and slangc has errors on the same lines."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

each_fixture = pytest.mark.parametrize(
    "fixture", sorted(Path(__file__).parent.glob("rules/*.slang")), ids=lambda path: path.stem
)


def marks_in(fixture):
    lines = enumerate(fixture.read_text().splitlines(), 1)
    return [(number, *mark) for number, line in lines for mark in re.findall(r"// (error|warning): ([a-z-]+)", line)]


@each_fixture
def test_marked_diagnostics(slanglens, fixture):
    found = slanglens("check", fixture).diagnostics
    assert [(d["line"], d["severity"], d["code"]) for d in found] == marks_in(fixture)


@each_fixture
@pytest.mark.skipif(not shutil.which("slangc"), reason="slangc is not on PATH")
def test_slangc_agrees(fixture):
    command = ["slangc", fixture, "-enable-machine-readable-diagnostics"]
    rows = [row.split("\t") for row in subprocess.run(command, capture_output=True, text=True).stderr.splitlines()]
    rejected = {int(row[3]) for row in rows if row[1:3] == ["error", str(fixture)]}
    assert rejected == {line for line, severity, _ in marks_in(fixture) if severity == "error"}


def test_values(slanglens):
    result = slanglens("test", Path(__file__).with_name("values.slang"), "--device", "cpu")
    assert result.errors == []
    assert [run["passed"] for run in result.json["runs"]] == [True] * 3
