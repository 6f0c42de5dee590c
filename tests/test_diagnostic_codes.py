"""The table of diagnostics, its page in docs/ and the tests agree."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TABLE = "".join(file.read_text() for file in sorted(ROOT.glob("server/base/codes/*.def")))
CODES = re.findall(r'^CODE\((\w+),\s*"([a-z-]+)",\s*(\w+),\s*"(.*)"\)', TABLE, re.M)


def test_the_page_lists_exactly_the_table():
    rows = re.findall(r"^\| `([a-z-]+)` \| (\w+) \| (.*) \|$", (ROOT / "docs/diagnostics.md").read_text(), re.M)
    assert sorted(rows) == sorted((name, severity.lower(), summary) for _, name, severity, summary in CODES)


def test_every_code_has_a_test():
    files = [file for file in (ROOT / "tests").rglob("*") if file.suffix in (".py", ".slang", ".cpp")]
    text = "".join(file.read_text(errors="replace") for file in files)
    assert [name for identifier, name, _, _ in CODES if name not in text and f"Code::{identifier}" not in text] == []
