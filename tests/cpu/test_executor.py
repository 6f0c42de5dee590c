"""Each fixture meets its @expect lines, gets the findings marked `// finds: CODE`, and gets no other."""

import re
from pathlib import Path

import pytest

HERE = Path(__file__).parent
FIXTURES = sorted(HERE.glob("*.slang")) + sorted(HERE.glob("findings/*.slang"))


def marks_in(fixture, word="finds"):
    lines = enumerate(fixture.read_text().splitlines(), 1)
    return {(number, code) for number, line in lines for code in re.findall(rf"// {word}: ([a-z-]+)", line)}


def launch(slanglens, fixture, name, *options):
    """Runs the fixture's first @run line for that function."""
    path = HERE / fixture
    text = re.search(rf"// @run ({name}\b.*)", path.read_text())[1]
    return slanglens("run", path, text, "--device", "cpu", *options)


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.stem)
def test_fixture(slanglens, fixture):
    result = slanglens("test", fixture, "--device", "cpu")
    assert {(found["line"], found["code"]) for found in result.errors} == marks_in(fixture), result.errors


@pytest.mark.parametrize("fixture", sorted(HERE.glob("*.slang")), ids=lambda path: path.stem)
def test_values_are_the_same_without_checks(slanglens, fixture):
    assert not slanglens("test", fixture, "--device", "cpu", "--no-sanitize").errors


def test_costs(slanglens):
    fixture = HERE / "findings/costs.slang"
    result = slanglens("test", fixture, "--device", "cpu", "--costs")
    assert set(result.marks) == marks_in(fixture, "costs")
    assert "32 sectors of 32 bytes in 'output' where 4 would do" in result.diagnostics[0]["message"]
    assert not slanglens("test", fixture, "--device", "cpu").diagnostics


MESSAGES = [
    ("bounds", "belowZero", "index 4294967295 (-1 as an int) is outside dimension 0 of 't', which has size 4"),
    (
        "bounds",
        "nextRow",
        "index 3 is outside dimension 1 of 'image', which has size 3, in thread (2, 1, 0) of block 0",
    ),
    ("bounds", "tooFew", "'t' has 2 dimensions but is given 1 index"),
    ("bounds", "pastPointer", "thread 3 of block 0 reads 4 bytes at offset 16 of 't', which has 16 bytes"),
    ("races", "inOneWarp", "thread 0 of block 0 reads 'tile[1]' while thread 1 of block 0 writes 1 to it"),
    ("races", "inStruct", "'particles[1].position.y'"),
    ("races", "transposed", "'t[0, 1]'"),
    ("unwritten", "halfTile", "thread 0 of block 0 reads 'tile[63]', which no thread of its block has written"),
    ("barriers", "skipped", "thread 0 of block 0 waits at this barrier, but thread 16 of block 0 goes on without it"),
    ("nans", "farFromTheStore", "sqrt(-4) makes a NaN in thread 2 of block 0, and it reaches 't[2]'"),
]


@pytest.mark.parametrize(("fixture", "name", "words"), MESSAGES, ids=[name for _, name, _ in MESSAGES])
def test_message(slanglens, fixture, name, words):
    [found] = launch(slanglens, f"findings/{fixture}.slang", name).errors
    assert words in found["message"]


def test_a_race_shows_the_other_access(slanglens):
    [found] = launch(slanglens, "findings/races.slang", "inOneWarp").errors
    assert [note["line"] for note in found["notes"]] == [found["line"] - 1]


def test_a_checked_run_finds_the_same_each_time(slanglens):
    first, second = (launch(slanglens, "findings/races.slang", "histogram").errors for _ in range(2))
    assert first
    assert first == second


def test_the_time_limit_is_on_the_endless_loop(slanglens):
    file = slanglens.write(
        "endless.slang",
        """
        [CUDAKernel] void spin(TensorView<float> t) {
            while (t[0] >= 0)
                for (uint i = 1; i < t.size(0); i++)
                    t[i] += 1;
        }
        """,
    )
    result = slanglens("run", file, "spin<<<1, 1>>>(t = zeros(4))", "--device", "cpu", "--time-limit", "0.5")
    assert result.marks == [(2, "time-limit")]


def test_inline_cuda_stops_on_its_line(slanglens):
    file = slanglens.write(
        "inline.slang",
        """
        uint clock() { __intrinsic_asm "clock()"; }
        [CUDAKernel] void read(TensorView<uint> t) { t[0] = clock(); }
        """,
    )
    [found] = slanglens("run", file, "read<<<1, 1>>>(t = zeros(1))", "--device", "cpu").errors
    assert found["code"] == "unsupported"
    assert "only on the GPU" in found["message"]


def test_printf_follows_the_format(slanglens):
    file = slanglens.write(
        "print.slang",
        r"""
        [CUDAKernel] void show(TensorView<float> t) {
            uint i = cudaThreadIdx().x;
            printf("%u|%-6.2f|%04x|%lld|%s|%%|%n|%d\n", i, t[i], 255, -(int64_t(1) << 40), "text", 1);
        }
        """,
    )
    shown = slanglens.text("run", file, "show<<<1, 2>>>(t = [0.5, -2])", "--device", "cpu").stdout
    assert "0|0.50  |00ff|-1099511627776|text|%|%n|%d\n1|-2.00 |00ff|" in shown
