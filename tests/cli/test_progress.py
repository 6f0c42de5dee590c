"""A long run shows progress on a terminal, and only there."""

import os
import pty
import re
import signal
import subprocess

ENDLESS = "[CUDAKernel] void spin(TensorView<int> t) { while (t[0] == 0) t[1] += 1; }"
WORDS = ["run", "a.slang", "spin<<<1, 1>>>(t = zeros(2))", "--device", "cpu"]


def test_a_terminal_sees_progress_and_can_interrupt(slanglens):
    slanglens.write("a.slang", ENDLESS)
    screen, terminal = pty.openpty()
    process = subprocess.Popen(
        [slanglens.path, *WORDS, "--time-limit", "100"],
        cwd=slanglens.folder,
        stderr=terminal,
        # A test runner that was started in the background passes on an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    os.close(terminal)
    try:
        assert b"running for 1 s" in os.read(screen, 200)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT
    finally:
        process.kill()
        os.close(screen)


def test_a_pipe_sees_none(slanglens):
    slanglens.write("a.slang", ENDLESS)
    done = slanglens.text(*WORDS, "--time-limit", "1.5")
    assert "time-limit" in done.stdout + done.stderr
    assert "running for" not in done.stdout + done.stderr


def test_a_kernel_of_many_blocks_shows_how_many_are_done(slanglens):
    source = "[CUDAKernel] void slow(TensorView<int> t) { for (int i = 0; i < t[0]; i++) t[1] = i; }"
    slanglens.write("a.slang", source)
    words = ["run", "a.slang", "slow<<<1000000, 256>>>(t = [10000, 0])", "--device", "cpu", "--time-limit", "100"]
    screen, terminal = pty.openpty()
    process = subprocess.Popen([slanglens.path, *words], cwd=slanglens.folder, stderr=terminal)
    os.close(terminal)
    try:
        while not re.search(rb"running for \d+ s, \d+% done", os.read(screen, 200)):
            assert process.poll() is None
    finally:
        process.kill()
        process.wait()
        os.close(screen)
