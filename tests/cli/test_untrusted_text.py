"""What a file says stays text in every format, and nothing in a project can choose code to load."""

import json
import os
import re
import unicodedata

import pytest

# A line of its own, commands to a CI runner, escape sequences in both forms, and a change of direction.
NASTY = "a\n::error::b\r%0A##[error]c\x1b[31m\x9b\u202e"
PRINTS = r"""
    // @run show<<<1, 1>>>()
    [CUDAKernel] void show() { printf("one\x1b]0;title\a \x9b \xff\rtwo\n"); }
"""


def assert_is_plain(output):
    text = output.decode("utf-8")
    assert [each for each in text if unicodedata.category(each) in ("Cc", "Cf") and each != "\n"] == []
    return text


def output_of(slanglens, *words):
    return slanglens.text(*words, encoding=None).stdout


@pytest.fixture
def project(slanglens):
    for name in (NASTY.encode(), b"latin\xe9"):
        source = (
            '// @run f(x = load("\x1b[2J::%\x85"))\n#warning \x1b[0m ##[group] \u202e\nint f(int x) { return x; }\n'
        )
        (slanglens.folder / os.fsdecode(name + b".slang")).write_text(source)


@pytest.mark.parametrize("command", ["check", "test"])
def test_names_and_messages_on_a_terminal(slanglens, project, command):
    text = assert_is_plain(output_of(slanglens, command))
    assert "latin\ufffd.slang:2:" in text
    assert not re.search(r"^\s*::", text, re.MULTILINE)


@pytest.mark.parametrize("command", ["check", "test"])
def test_github_gets_only_our_own_commands(slanglens, project, command):
    lines = assert_is_plain(output_of(slanglens, command, "--format", "github")).splitlines()
    commands = [line for line in lines if line.lstrip().startswith("::")]
    assert len(commands) == {"check": 2, "test": 4}[command]
    assert all(re.match(r"::(error|warning) file=[^:,]*,line=\d", line) for line in commands)
    assert "file=a%0A%3A%3Aerror%3A%3Ab%0D%250A" in commands[0]
    assert not any("##[" in line for line in lines if line not in commands)


def test_sarif_has_no_link_and_no_control(slanglens, project):
    slanglens.write("link.slang", r"#error \[click\](mailto:a) [x](1) {0}" + "\n")
    results = json.loads(output_of(slanglens, "check", "--format", "sarif"))["runs"][0]["results"]
    messages = assert_is_plain("\n".join(result["message"]["text"] for result in results).encode())
    assert r"\\\[click\\\](mailto:a) \[x\](1) {{0}}" in messages
    uris = [result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for result in results]
    assert "latin%E9.slang" in uris and all(re.fullmatch(r"[\w%.-]+", uri) for uri in uris)


def test_printf_cannot_steer_the_terminal(slanglens):
    slanglens.write("a.slang", PRINTS)
    text = assert_is_plain(output_of(slanglens, "run", "a.slang", "--device", "cpu"))
    assert "one\ufffd]0;title\ufffd \ufffd \ufffd\ufffdtwo\n" in text
    (printed,) = slanglens("run", "a.slang", "--device", "cpu").json["runs"][0]["printed"]
    assert printed["text"].startswith("one\x1b]0;title\a")


@pytest.mark.parametrize("key", ["nvrtc", "driver", "python", "command", "library"])
def test_a_project_file_has_no_key_for_a_program(slanglens, key):
    slanglens.write("slanglens.toml", f'{key} = "./evil"\n')
    slanglens.write("a.slang", PRINTS)
    (found,) = slanglens("check", "a.slang").diagnostics
    assert found["file"] == "slanglens.toml" and key in found["message"]


def test_nothing_in_a_project_is_loaded_or_started(slanglens, tmp_path_factory):
    """The loader logs each file that it tries. A script would leave a mark."""
    mark = slanglens.folder / "mark"
    folders = (".", "lib", "lib64", "bin", ".venv/bin", ".venv/lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib")
    for folder in folders:
        for name in ("libnvrtc.so.12", "libnvrtc.so.13", "libcuda.so.1", "python", "python3", "git", "nvcc"):
            slanglens.write(f"{folder}/{name}", f"#!/bin/sh\ntouch {mark}\n").chmod(0o755)
    slanglens.write("slanglens.toml", f"search-paths = {json.dumps(folders)}\n")
    slanglens.write("a.slang", '// @run f(t = load("lib/libcuda.so.1"))\n[CUDAKernel] void f(TensorView<int> t) {}')
    logs = tmp_path_factory.mktemp("loader")
    environment = {**os.environ, "LD_DEBUG": "libs,files", "LD_DEBUG_OUTPUT": str(logs / "log")}
    assert slanglens("check", env=environment).diagnostics == []
    assert "it is not a .npy" in slanglens("test", env=environment).errors[0]["message"]
    slanglens("emit", "a.slang", "--target", "ptx", env=environment)
    slanglens("doctor", env=environment)
    tried = re.findall(r"file=(\S*/\S+)", "".join(log.read_text() for log in logs.iterdir()))
    assert tried and not mark.exists()
    assert [path for path in tried if not path.startswith("/") or path.startswith(str(slanglens.folder))] == []
