"""Each package does the main job outside the checkout, with the build environment gone.

`scripts/test packages` makes them, and runs these.
"""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from lsp_client import Client

pytestmark = pytest.mark.packages

ROOT = Path(__file__).resolve().parents[2]


def run(*words, **options):
    return subprocess.run(words, capture_output=True, text=True, check=True, **options).stdout


@pytest.fixture(scope="module")
def places(executable, tmp_path_factory):
    """The folder of each package, once it is installed or unpacked."""
    folder = tmp_path_factory.mktemp("é with spaces")
    run("cmake", "--install", executable.parent, "--prefix", folder / "installed")
    [archive] = executable.parent.glob("packages/*.tar.gz")
    shutil.unpack_archive(archive, folder / "archive", filter="data")
    [unpacked] = (folder / "archive").iterdir()
    # Unlike Python's zipfile, this keeps the permissions, as VS Code does.
    run("cmake", "-E", "tar", "xf", executable.parent / "packages/slanglens.vsix", cwd=folder)
    return {"installed": folder / "installed", "archive": unpacked, "vsix": folder / "extension"}


@pytest.fixture(params=["installed", "archive", "vsix"])
def shipped(request, places):
    return places[request.param] / ("dist" if request.param == "vsix" else "bin") / "slanglens"


def test_it_checks_runs_and_serves_an_editor(shipped, tmp_path):
    example = shutil.copy(ROOT / "examples/square.slang", tmp_path)
    command = [shutil.which("env"), "--ignore-environment", shipped]
    assert "no errors" in run(*command, "check", cwd=tmp_path)
    assert "no errors" in run(*command, "test", "--device", "cpu", cwd=tmp_path)
    assert "__global__" in run(*command, "emit", example, cwd=tmp_path)

    client = Client([*command, "lsp"], tmp_path).initialize()
    document = client.open("square.slang", Path(example).read_text())
    assert document.diagnostics() == []
    assert "uint3" in document.ask("hover", "cudaBlockIdx")["contents"]["value"]
    assert client.execute(document.ask("codeLens")[0]["command"])["device"] == "cpu"
    assert client.close() in (0, 1)


def test_it_needs_only_the_c_library(shipped):
    dynamic = run("readelf", "--dynamic", shipped)
    needed = set(re.findall(r"Shared library: \[([a-z0-9+_-]+)", dynamic))
    assert {"libc"} <= needed <= {"libc", "libm", "libdl", "libpthread", "librt", "ld-linux-x86-64"}
    assert "PATH)" not in dynamic


def test_it_has_no_path_into_the_checkout_or_the_environment(shipped):
    contents = shipped.read_bytes()
    for folder in (ROOT / "server", ROOT / "stdlib", ROOT / "build", Path(os.environ["CONDA_PREFIX"])):
        assert os.fsencode(folder) not in contents


@pytest.mark.parametrize("name", ["installed", "archive"])
def test_the_other_files_are_there(places, name):
    documents = places[name] / "share/doc/slanglens"
    assert (documents / "LICENSE").is_file()
    assert (places[name] / "include/slanglens_cuda.h").is_file()
    assert "PROGRAM" in run(places[name] / "bin/slanglens-record", "--help")
    assert "no errors" in run(places[name] / "bin/slanglens", "check", documents / "examples/square.slang")


def test_each_package_has_the_licences_of_what_it_holds(places):
    def named(file):
        return set(re.findall(r"^==== (.+) ====$", file.read_text(), re.MULTILINE))

    linked = named(places["archive"] / "share/doc/slanglens/NOTICES")
    assert {"tree-sitter", "zlib"} <= linked
    assert linked | {"npyjs", "vscode-languageclient"} <= named(places["vsix"] / "dist/NOTICES")


def test_one_version_throughout(places):
    version = json.loads((places["vsix"] / "package.json").read_text())["version"]
    assert run(places["archive"] / "bin/slanglens", "--version").split()[-1] == version
    assert f"## {version}\n" in (ROOT / "CHANGELOG.md").read_text()
