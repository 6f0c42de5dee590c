"""Fixtures for the tests that drive the executable named by $SLANGLENS."""

import json
import os
import re
import subprocess
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


@dataclass
class Result:
    """What a command printed with `--format json`."""

    status: int
    json: dict

    @property
    def diagnostics(self):
        return self.json["diagnostics"]

    @property
    def errors(self):
        return [found for found in self.diagnostics if found["severity"] == "error"]

    @property
    def marks(self):
        """The line and code of each diagnostic."""
        return [(found["line"], found["code"]) for found in self.diagnostics]

    @property
    def launch(self):
        """The one launch that ran, in full."""
        (run,) = self.json["runs"]
        return run["launch"]

    @property
    def values(self):
        """Each result of that launch as text, by name."""
        (run,) = self.json["runs"]
        return {value["name"]: value["text"] for value in run["values"]}


@dataclass
class Slanglens:
    """Runs the executable in the test's own temporary folder."""

    path: Path
    folder: Path

    def write(self, name, source):
        """Writes a file there, without the common indentation or an opening blank line."""
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(textwrap.dedent(source).removeprefix("\n"), encoding="utf-8")
        return file

    def text(self, *words, **options):
        """The finished process. Options go to `subprocess.run`."""
        options = {"cwd": self.folder, "timeout": 300, "capture_output": True, "encoding": "utf-8", **options}
        return subprocess.run([self.path, *map(str, words)], check=False, **options)

    def __call__(self, *words, **options):
        """Runs with `--format json`, and checks that the exit status agrees with the diagnostics."""
        done = self.text(*words, "--format", "json", **options)
        assert done.returncode in (0, 1), f"status {done.returncode}: {done.stderr}"
        result = Result(done.returncode, json.loads(done.stdout))
        assert result.status == bool(result.errors), result.diagnostics
        return result

    def assert_marked(self, fixture):
        """Checks that the file gets the diagnostics marked in it, as `// error: code`, and no others."""
        marked = [
            (number, *mark)
            for number, line in enumerate(fixture.read_text().splitlines(), 1)
            for mark in re.findall(r"// (error|warning): ([a-z-]+)", line)
        ]
        assert marked
        assert [(d["line"], d["severity"], d["code"]) for d in self("check", fixture).diagnostics] == marked

    def run(self, source, *words, command="run"):
        """Writes `source` as main.slang, and runs it on the CPU."""
        return self(command, self.write("main.slang", source).name, *words, "--device", "cpu")


@pytest.fixture(scope="session")
def executable():
    path = Path(os.environ.get("SLANGLENS", ROOT / "build" / "slanglens")).resolve()
    assert path.is_file(), f"there is no executable at {path}; build it, or set SLANGLENS"
    return path


@pytest.fixture
def slanglens(executable, tmp_path):
    return Slanglens(executable, tmp_path)
