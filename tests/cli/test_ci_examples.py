"""The commands of the pre-commit hooks and of the example workflow pass good code and stop bad code."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
GOOD = "// @run twice(x = 2)\n// @expect return = 4\nint twice(int x) { return 2 * x; }\n"
BAD = {
    "check": GOOD.replace("2 * x", "2 * y"),
    "fmt": GOOD.replace("2 * x", "2*x"),
    "test": GOOD.replace("2 * x", "3 * x"),
}


def commands(file, key):
    return re.findall(rf"{key}: slanglens (.*)", (ROOT / file).read_text())


@pytest.mark.parametrize("command", commands("examples/github-workflow.yml", "run"))
def test_workflow_step(slanglens, command):
    words = command.split()
    slanglens.write("a.slang", GOOD)
    assert slanglens.text(*words).returncode == 0
    slanglens.write("a.slang", BAD[words[0]])
    done = slanglens.text(*words)
    assert done.returncode == 1
    assert "::error file=a.slang," in done.stdout


def test_hooks(slanglens):
    check, fmt = (command.split() for command in commands(".pre-commit-hooks.yaml", "entry"))
    file = slanglens.write("a.slang", BAD["fmt"])
    assert slanglens.text(*check, file).returncode == 0
    assert slanglens.text(*fmt, file).returncode == 0
    assert file.read_text() == GOOD
    assert slanglens.text(*check, slanglens.write("a.slang", BAD["check"])).returncode == 1
