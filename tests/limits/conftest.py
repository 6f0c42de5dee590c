"""Here the executable runs under a cap on memory and on processor time."""

import shlex

import pytest

# Address space, of which the stacks of two threads take an eighth.
MEMORY_KIB = 4 << 20
# Nothing here needs a quarter of it. Waiting for a busy machine does not count.
CPU_SECONDS = 30


@pytest.fixture(scope="package")
def executable(executable, tmp_path_factory):
    capped = tmp_path_factory.mktemp("capped") / "slanglens"
    capped.write_text(
        f'#!/bin/sh\nulimit -v {MEMORY_KIB}\nulimit -t {CPU_SECONDS}\nexec {shlex.quote(str(executable))} "$@"\n'
    )
    capped.chmod(0o755)
    return capped
