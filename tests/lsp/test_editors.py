"""Real editors, set up as docs/editors.md says."""

import os
import re
import subprocess
import time
from pathlib import Path

import pytest
from lsp_client import PATIENCE_S

HERE = Path(__file__).parent


def documented(language):
    return re.search(rf"```{language}\n(.*?)```", (HERE / "../../docs/editors.md").read_text(), re.DOTALL)[1]


@pytest.fixture
def environment(slanglens):
    """With the executable on the PATH under its usual name, and none of the user's settings."""
    (slanglens.folder / "bin").mkdir()
    (slanglens.folder / "bin/slanglens").symlink_to(slanglens.path)
    homes = {f"XDG_{kind}_HOME": str(slanglens.folder / kind.lower()) for kind in ("CONFIG", "CACHE", "DATA", "STATE")}
    return {**os.environ, **homes, "PATH": f"{slanglens.folder / 'bin'}{os.pathsep}{os.environ['PATH']}"}


def test_neovim_shows_diagnostics_renames_and_runs(slanglens, environment):
    slanglens.write("slanglens.toml", "")
    slanglens.write("lib.slang", "int twice(int x) { return 2 * x; }\n")
    slanglens.write("main.slang", "import lib;\n// @run f(x = 21)\nint f(int x) { return /* é */ twice(y); }\n")
    command = ["nvim", "--headless", "-u", slanglens.write("init.lua", documented("lua")), "-l", HERE / "neovim.lua"]
    done = subprocess.run(command, cwd=slanglens.folder, env=environment, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    assert (slanglens.folder / "lib.slang").read_text() == "int doubled(int x) { return 2 * x; }\n"
    assert "doubled(x)" in (slanglens.folder / "main.slang").read_text()


def test_helix_shows_diagnostics(slanglens, environment):
    slanglens.write("config/helix/languages.toml", documented("toml"))
    slanglens.write("main.slang", "int f() { return 1; }\n")

    def tmux(*words):
        command = ["tmux", "-u", "-f", os.devnull, "-S", "tmux.socket", *words]
        return subprocess.run(
            command, cwd=slanglens.folder, env=environment, check=True, capture_output=True, text=True
        ).stdout

    def wait_for(text):
        deadline = time.monotonic() + PATIENCE_S
        while text not in (screen := tmux("capture-pane", "-p")):
            assert time.monotonic() < deadline, screen
            time.sleep(0.1)

    tmux("new-session", "-d", "-x", "120", "-y", "20", "hx", "main.slang")
    try:
        wait_for("return 1;")
        tmux("send-keys", "f1;cmissing", "Escape")
        wait_for("return missing;")
        wait_for("NOR")
        tmux("send-keys", "h")
        wait_for("'missing' is not defined")
    finally:
        tmux("kill-server")
