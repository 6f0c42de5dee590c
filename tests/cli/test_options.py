"""Only the chosen command's options are defined, which users must not be able to tell."""

import pytest


def test_the_help_lists_every_command_and_each_has_its_own(slanglens):
    listed = slanglens.text("--help").stdout.partition("SUBCOMMANDS:")[2]
    commands = [line.split()[0] for line in listed.splitlines() if line[2:3].isalpha()]
    assert commands == ["check", "run", "test", "gradcheck", "emit", "cost", "bench", "fmt", "doctor", "lsp"]
    with_arch = [command for command in commands if "--arch" in slanglens.text(command, "--help").stdout]
    assert with_arch == ["emit", "cost"]


@pytest.mark.parametrize(
    "words",
    [
        "run --thread 1,2,3,4",
        "run --block -1",
        "test --values",
        "cost --threads 0",
        "cost --threads 1025",
        "bench --costs",
    ],
)
def test_a_wrong_option_is_named(slanglens, words):
    done = slanglens.text(*words.split(), "main.slang")
    assert done.returncode == 2 and words.split()[1] in done.stderr
