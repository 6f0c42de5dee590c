"""The table of diagnostics and its page in docs/ agree, and each example there gives its code."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
TABLE = "".join(file.read_text() for file in sorted(ROOT.glob("server/base/codes/*.def")))
CODES = re.findall(r'^CODE\(\w+,\s*"([a-z-]+)",\s*(\w+),\s*"(.*)"\)', TABLE, re.M)
ROWS = re.findall(r"^\| `([a-z-]+)` \| (\w+) \| (.*) \| `(.*)` \|$", (ROOT / "docs/diagnostics.md").read_text(), re.M)


def test_the_page_lists_exactly_the_table():
    assert sorted(row[:3] for row in ROWS) == sorted((code, level.lower(), meaning) for code, level, meaning in CODES)


@pytest.mark.parametrize(("code", "severity", "example"), [pytest.param(c, s, e, id=c) for c, s, _, e in ROWS])
def test_the_example_gives_its_code(slanglens, code, severity, example):
    lines = example.split("`<br>`")
    slanglens.write("a.slang", "".join(f"{line}\n" for line in lines if not line.startswith("$ ")))
    commands = [line.removeprefix("$ ") for line in lines if line.startswith("$ ")]
    usual = "slanglens test a.slang --device cpu" if "@run" in example else "slanglens check a.slang"
    done = subprocess.run(
        ["sh", "-c", "\n".join(commands) or usual],
        cwd=slanglens.folder,
        env={**os.environ, "PATH": f"{slanglens.path.parent}{os.pathsep}{os.environ['PATH']}"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=300,
    )
    assert re.search(rf"{severity}: .*\[{code}\]", done.stdout), done.stdout
    assert done.returncode == (severity == "error"), done.stdout
