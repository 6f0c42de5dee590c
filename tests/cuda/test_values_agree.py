"""The values of lines through the CUDA path, beside the executor's."""

from pathlib import Path

import pytest

FIXTURE = Path(__file__).resolve().parents[1] / "run" / "kernels" / "values.slang"
LAUNCHES = [line[8:] for line in FIXTURE.read_text().splitlines() if line.startswith("// @run")]
each_launch = pytest.mark.parametrize("launch", LAUNCHES, ids=lambda launch: launch.split("<")[0].split("(")[0])


def assert_traces_agree(command, launch):
    on_gpu, on_cpu = (
        command("run", FIXTURE, launch, "--thread", "1", "--device", device, "--time-limit", "100").json["runs"][0]
        for device in ("cuda", "cpu")
    )
    assert on_gpu["device"].startswith("cuda")
    assert any(place["text"] for place in on_cpu["trace"]["places"])
    assert on_gpu["trace"] == on_cpu["trace"]


@each_launch
def test_emitted_probes_on_the_host_agree_with_the_executor(gpu, launch):
    assert_traces_agree(gpu, launch)


@pytest.mark.gpu
@each_launch
def test_probes_on_a_real_gpu_agree_with_the_executor(slanglens, launch):
    assert_traces_agree(slanglens, launch)
