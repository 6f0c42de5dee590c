"""Records programs that use stand-ins for torch and slangtorch, and replays the recordings."""

import os
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy
import pytest

HERE = Path(__file__).resolve().parent
RECORDER = HERE.parents[1] / "python" / "slanglens_record.py"
PRELUDE = """
import sys
assert "torch" not in sys.modules and "slangtorch" not in sys.modules
from slangtorch import loadModule
from torch import Tensor

def pair(values, gradient=(9,)):
    return Tensor(values), (Tensor(gradient),)

def scale(values, **options):
    y = pair([0] * len(values))
    loadModule("my kernels/kernels.slang", **options).scale(x=pair(values), y=y).launchRaw((len(values), 1, 1), (1, 1, 1))
    assert y[0].array[0] == -1, "the kernel did not run"

module = loadModule("my kernels/kernels.slang")
"""


@pytest.fixture
def record(slanglens):
    slanglens.write("my kernels/kernels.slang", (HERE / "kernels.slang").read_text())

    def run(body, *options, arguments=(), status=0):
        slanglens.write("program.py", PRELUDE + textwrap.dedent(body))
        done = subprocess.run(
            [sys.executable, "-B", RECORDER, *options, "program.py", *arguments],
            cwd=slanglens.folder,
            env={**os.environ, "PYTHONPATH": str(HERE / "stand_ins")},
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stderr
        return done

    return run


def lines_of(slanglens, name):
    return (slanglens.folder / "recordings" / f"{name}.txt").read_text().splitlines()


def replay(slanglens, name):
    result = slanglens(*shlex.split(lines_of(slanglens, name)[1])[1:], "--device", "cpu")
    assert not result.diagnostics and not result.json["runs"][0]["inferred"]
    return result.values


def recorded(slanglens):
    return {path.stem: numpy.load(path)["x"].tolist() for path in slanglens.folder.glob("recordings/*.npz")}


def test_the_run_line_repeats_the_launch(slanglens, record):
    done = record("scale([1, 2, 3])")
    line = lines_of(slanglens, "scale-1")[0]
    assert line == '// @run scale<<<1, 3>>>(load("../recordings/scale-1.npz"))' and line in done.stderr
    source = slanglens.folder / "my kernels/kernels.slang"
    source.write_text(f"{line}\n// @expect y = [2, 4, 6]\n{source.read_text()}")
    [run] = slanglens("test", source, "--device", "cpu").json["runs"]
    assert run["passed"] and run["expectationsMet"] == 1


def test_each_set_of_macros_is_recorded(slanglens, record):
    record('scale([1, 2]); scale([1, 2], defines={"FACTOR": 5}, includePaths=["lib"], cudaFastMath=False)')
    assert replay(slanglens, "scale-1")["y"] == "[2. 4.]"
    assert replay(slanglens, "scale-2")["y"] == "[ 5. 10.]"
    assert lines_of(slanglens, "scale-1")[1].endswith(" --fast-math")
    assert lines_of(slanglens, "scale-2")[1].endswith(f" -DFACTOR=5 -I{slanglens.folder}/lib")


def test_a_backward_launch_keeps_its_gradients(slanglens, record):
    body = "scale([1, 2]); module.scale.bwd(x=pair([1, 2], [0, 0]), y=pair([0, 0], [3, 4])).launchRaw((2, 1, 1), (1, 1, 1))"
    record(body, "--kernel", "scale.bwd")
    assert list(recorded(slanglens)) == ["scale.bwd-1"]
    assert replay(slanglens, "scale.bwd-1")["x.grad"] == "[6. 8.]"


def test_structs_arrays_and_numbers(slanglens, record):
    record("""
        layers = ((Tensor([1, 2], "bfloat16"), -3), (Tensor([4, 8], "bfloat16"), 0))
        launch = module.mix(layers=layers, tint=(0, 1e-7, 0.5), turn=((1, 2), (3, 4)), isOn=True, file=Tensor([0, 0]))
        launch.launchRaw(blockSize=(1, 1, 1), gridSize=(1, 1, 1))
        """)
    assert replay(slanglens, "mix-1")["file"] == "[5.  2.5]"


def test_which_launches_are_kept_and_that_none_is_replaced(slanglens, record):
    body = "for step in range(5): scale([step, 0])"
    record(body)
    record(body, "--skip", "2", "--count", "2")
    assert recorded(slanglens) == {"scale-1": [0, 0], "scale-2": [2, 0], "scale-3": [3, 0]}


def test_the_program_runs_as_it_would_alone(record):
    done = record("print(__name__, sys.argv); sys.exit(3)", arguments=["--count", "x"], status=3)
    assert done.stdout.startswith("__main__ [") and done.stdout.endswith("program.py', '--count', 'x']\n")
    assert "recorded nothing" in done.stderr


def test_a_recording_that_fails_does_not_stop_the_program(slanglens, record):
    slanglens.write("recordings", "a file")
    assert "cannot record scale" in record("scale([1, 2])").stderr
