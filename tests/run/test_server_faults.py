"""What becomes of a server's worker and its files when either is killed, and what a warm worker remembers."""

import os
import resource
import signal
from pathlib import Path

import pytest
from lsp_client import Client
from test_worker_process import ENDLESS, PARENT, USER_TICKS, state_of, wait_for

SPIN, SEVEN = 0, 1


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    folder = tmp_path / "temporary"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


@pytest.fixture
def start(executable, tmp_path, temporary):
    """Starts servers as VS Code does, so that runs leave their tensors for the viewer."""
    clients = []

    def start_one(source=ENDLESS):
        clients.append(Client([executable, "lsp"], tmp_path))
        settings = {"device": "cpu", "timeLimit": 1000}
        return clients[-1].initialize(statusNotifications=True, slanglens=settings).open("a.slang", source)

    yield start_one
    for client in clients:
        client.close()


def worker_of(document, ticks=0):
    def find():
        states = ((int(path.name), state_of(path.name)) for path in Path("/proc").glob("[0-9]*"))
        children = [(child, state) for child, state in states if state and int(state[PARENT]) == server]
        return next((child for child, state in children if int(state[USER_TICKS]) >= ticks), None)

    server = document.client.process.pid
    return wait_for(find)


def start_spinning(document):
    request = document.client.command_message(
        {"command": "slanglens.run", "arguments": [{"uri": document.uri, "line": SPIN}]}
    )
    document.client.send(request)
    return request, worker_of(document, ticks=10)


def has_ended(process):
    return (state_of(process) or ["Z"])[0] == "Z"


def test_the_editor_outlives_a_killed_worker(start):
    document = start()
    request, worker = start_spinning(document)
    assert document.ask("hover", "flag[0]")
    os.kill(worker, signal.SIGKILL)
    assert [finding["code"] for finding in document.client.result(request)["findings"]] == ["worker-failed"]
    assert document.command("run", line=SEVEN)["passed"]


@pytest.mark.parametrize("state", ["idle", "running", "stopped"])
def test_a_killed_server_leaves_no_process_and_no_file(start, temporary, state):
    document = start()
    assert document.command("run", line=SEVEN)["tensors"] and os.listdir(temporary)
    if state != "idle":
        request, _ = start_spinning(document)
    if state == "stopped":
        document.client.notify("$/cancelRequest", {"id": request["id"]})
        assert document.client.result(request)["cancelled"]
    worker = worker_of(document)
    document.client.process.kill()
    wait_for(lambda: has_ended(worker))
    assert os.listdir(temporary) == []


def test_the_next_server_removes_what_is_abandoned_and_nothing_else(start, temporary):
    living, killed = start(), start()
    kept, abandoned = (Path(each.command("run", line=SEVEN)["tensors"][0]["path"]) for each in (living, killed))
    os.kill(worker_of(killed), signal.SIGKILL)
    killed.client.process.kill()
    killed.client.process.wait()
    (temporary / "slanglens-notes").mkdir()
    assert abandoned.exists()
    start().command("run", line=SEVEN)
    assert kept.exists() and (temporary / "slanglens-notes").exists() and not abandoned.parent.exists()


def test_a_run_keeps_its_results_when_the_viewer_has_no_room(start):
    document = start("// @run fill(t = zeros(1000))\n[CUDAKernel] void fill(TensorView<int> t) { t[0] = 1; }")
    resource.prlimit(document.client.process.pid, resource.RLIMIT_FSIZE, (200, 200))
    result = document.command("run", line=0)
    assert result["passed"] and "t: int32[1000]" in result["text"]
    assert "the viewer cannot show every tensor" in result["findings"][0]["message"]


def test_a_warm_worker_sees_each_change(start, tmp_path):
    def result():
        return document.command("run", line=1)["text"]

    library = tmp_path / "constants.slang"
    library.write_text("public static const int K = 10;")
    document = start("import constants;\n// @run f()\nint f() { return K + 1; }")
    assert "11" in result()
    library.write_text("public static const int K = 2000;")
    assert "2001" in result()
    buffer = document.client.open("constants.slang", "public static const int K = 3000;")
    assert "3001" in result()
    document.replace("K + 1", "K + 2")
    assert "3002" in result()
    buffer.close()
    assert "2002" in result()
