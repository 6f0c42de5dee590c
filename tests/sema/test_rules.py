"""Each file in rules/ gets the diagnostics marked in it, and slangc has errors on the same lines."""

import shutil
import subprocess
from pathlib import Path

import pytest

each_fixture = pytest.mark.parametrize(
    "fixture", sorted(Path(__file__).parent.glob("rules/*.slang")), ids=lambda path: path.stem
)


@each_fixture
def test_marked_diagnostics(slanglens, fixture):
    slanglens.assert_marked(fixture)


@each_fixture
@pytest.mark.skipif(not shutil.which("slangc"), reason="slangc is not on PATH")
def test_slangc_agrees(fixture):
    command = ["slangc", fixture, "-enable-machine-readable-diagnostics"]
    rows = [row.split("\t") for row in subprocess.run(command, capture_output=True, text=True).stderr.splitlines()]
    rejected = {int(row[3]) for row in rows if row[1:3] == ["error", str(fixture)]}
    assert rejected == {number for number, line in enumerate(fixture.read_text().splitlines(), 1) if "// error" in line}


def test_values(slanglens):
    result = slanglens("test", Path(__file__).with_name("values.slang"), "--device", "cpu")
    assert result.errors == []
    assert [run["passed"] for run in result.json["runs"]] == [True] * 4
