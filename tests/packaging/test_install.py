"""What `cmake --install` and `cpack` ship works with the build environment gone."""

import re
import shutil
import subprocess

import pytest


@pytest.fixture
def build(executable):
    if not (executable.parent / "CPackConfig.cmake").exists():
        pytest.skip("the executable is not in a build folder")
    return executable.parent


def run(*words, **options):
    return subprocess.run(words, capture_output=True, text=True, check=True, **options).stdout


def assert_runs_an_example(prefix):
    example = prefix / "share/doc/slanglens/examples/square.slang"
    assert "output" in run(prefix / "bin/slanglens", "run", example, "--device", "cpu", env={}, cwd=prefix)
    assert (prefix / "include/slanglens_cuda.h").is_file()
    assert "PROGRAM" in run(prefix / "bin/slanglens-record", "--help")


def test_the_executable_needs_only_the_c_library(executable):
    dynamic = run("readelf", "--dynamic", executable)
    needed = set(re.findall(r"Shared library: \[([a-z0-9+_-]+)", dynamic))
    assert {"libc"} <= needed <= {"libc", "libm", "libdl", "libpthread", "librt", "ld-linux-x86-64"}
    assert "PATH)" not in dynamic


def test_an_installed_copy_runs(build, tmp_path):
    run("cmake", "--install", build, "--prefix", tmp_path)
    assert_runs_an_example(tmp_path)


def test_the_archive_runs(build, tmp_path):
    run("cpack", "--config", build / "CPackConfig.cmake", "-B", tmp_path)
    (archive,) = tmp_path.glob("*.tar.gz")
    shutil.unpack_archive(archive, tmp_path / "unpacked", filter="data")
    (prefix,) = (tmp_path / "unpacked").iterdir()
    assert_runs_an_example(prefix)
