"""scripts/env, with stand-ins for the package managers."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
MANAGER = """#!/bin/sh
echo "${0##*/}" >> "$CALLS"
while [ "$1" != --prefix ]; do shift; done
mkdir -p "$2/conda-meta" "$2/bin"
"""


class Checkout:
    def __init__(self, folder):
        self.root, self.tools, self.log = folder / "a checkout", folder / "tools", folder / "calls"
        shutil.copytree(ROOT / "scripts", self.root / "scripts")
        shutil.copy(ROOT / "environment.yml", self.root)
        self.log.touch()
        self.tools.mkdir()
        for name in "bash cat chmod cp dirname ln mkdir printenv rm uname".split():
            (self.tools / name).symlink_to(shutil.which(name))

    def add_tool(self, name, script=MANAGER):
        (self.tools / name).write_text(script)
        (self.tools / name).chmod(0o755)

    def enter(self):
        command = [self.root / "scripts/env", "printenv", "CONDA_PREFIX"]
        environment = {"PATH": os.fspath(self.tools), "CALLS": os.fspath(self.log)}
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)

    @property
    def calls(self):
        return self.log.read_text().split()


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path)


@pytest.mark.parametrize("manager", ["micromamba", "mamba", "conda"])
def test_the_environment_is_created_once_and_again_after_a_change(checkout, manager):
    checkout.add_tool(manager)
    assert checkout.enter().stdout == checkout.enter().stdout == f"{checkout.root}/.env\n"
    assert checkout.calls == [manager] * 2
    (checkout.root / "environment.yml").write_text("dependencies: [cmake]\n")
    checkout.enter()
    assert checkout.calls == [manager] * 4


def test_micromamba_is_fetched_when_there_is_no_manager(checkout):
    checkout.add_tool("download")
    checkout.add_tool(
        "curl", f'#!/bin/sh\nwhile [ "$1" != --output ]; do shift; done\ncp "{checkout.tools}/download" "$2"\n'
    )
    assert checkout.enter().returncode == 0
    assert checkout.calls == ["micromamba"] * 2


def test_a_failed_download_says_what_to_do(checkout):
    checkout.add_tool("curl", "#!/bin/sh\nexit 6\n")
    done = checkout.enter()
    assert done.returncode == 1
    assert "put micromamba, mamba or conda on PATH" in done.stderr


def test_a_file_of_the_user_named_env_is_kept(checkout):
    checkout.add_tool("conda")
    (checkout.root / ".env").write_text("A=1\n")
    assert "is not a conda environment" in checkout.enter().stderr
    assert (checkout.root / ".env").read_text() == "A=1\n"
