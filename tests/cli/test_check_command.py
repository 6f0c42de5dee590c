"""`check`: its formats, its exit status and how it walks folders."""

import json
import os
import subprocess

import pytest

CLEAN = "int one() { return 1; }\n"
BROKEN = "int one() { return missing; }\n"


def test_text_shows_the_line_and_a_caret(slanglens):
    slanglens.write("a.slang", BROKEN)
    done = slanglens.text("check", "a.slang")
    header, line, caret, summary = done.stdout.splitlines()
    assert done.returncode == 1
    assert header.startswith("a.slang:1:20: error: ")
    assert line == "    1 | int one() { return missing; }"
    assert caret == "      |                    ^~~~~~~"
    assert summary == "checked 1 file: 1 error"


@pytest.mark.parametrize(
    ("comment", "characters", "columns"),
    [("αβγ", 3, 3), ("e\u0301e\u0301", 4, 2), ("漢字", 2, 4), ("😀", 1, 2), ("\t", 1, 4)],
)
def test_caret_stays_under_the_token(slanglens, comment, characters, columns):
    slanglens.write("a.slang", f"int one() {{ return /*{comment}*/missing; }}\n")
    caret = slanglens.text("check", "a.slang").stdout.splitlines()[2]
    assert caret.index("^") == len("    1 | int one() { return /**/") + columns
    assert slanglens("check", "a.slang").errors[0]["column"] == len("int one() { return /**/") + characters + 1


def test_control_characters_do_not_reach_the_terminal(slanglens):
    slanglens.write("a.slang", "int one() { return missing; } // \x1b[2J \u009b2J\n")
    output = slanglens.text("check", "a.slang").stdout
    assert "missing" in output and "\x1b" not in output and "\u009b" not in output


def test_a_long_line_is_cut_around_the_error(slanglens):
    slanglens.write("a.slang", "int one() { return " + "1 + " * 100 + "missing" + " + 1" * 100 + "; }\n")
    _, line, caret, _ = slanglens.text("check", "a.slang").stdout.splitlines()
    assert len(line) < 300 and line[caret.index("^") :].startswith("missing")


@pytest.mark.parametrize(
    "words",
    [
        [],
        ["explode"],
        ["check", "--format", "yaml"],
        ["run"],
        ["run", "a.slang", "--device", "tpu"],
        ["run", "a.slang", "--time-limit", "0"],
        ["run", "a.slang", "--format", "sarif"],
        ["emit", "a.slang", "--target", "spirv"],
        ["emit", "a.slang", "--arch", "hopper"],
        ["emit", "a.slang", "--target", "cubin", "--format", "json"],
    ],
)
def test_wrong_options_give_status_2(slanglens, words):
    done = slanglens.text(*words)
    assert (done.returncode, done.stdout) == (2, "") and done.stderr


def test_macros_and_search_paths_joined_or_apart(slanglens):
    slanglens.write("lib/shared.slang", "public int two() { return 2; }\n")
    slanglens.write("a.slang", "import shared;\n#ifdef ON\nint f() { return N + two(); }\n#else\n#error off\n#endif\n")
    assert slanglens("check", "a.slang").errors
    assert not slanglens("check", "-DN=4", "-DON", "-Ilib", "a.slang").errors
    assert not slanglens("check", "-D", "N=4", "-D", "ON", "-I", "lib", "a.slang").errors


@pytest.mark.parametrize("command", ["check", "run", "test", "gradcheck", "emit", "fmt"])
def test_a_missing_file_is_an_error(slanglens, command):
    (error,) = slanglens(command, "gone.slang").errors
    assert error["code"] == "unreadable-file" and "gone.slang" in error["file"] + error["message"]


def test_a_folder_skips_hidden_ignored_and_other_files(slanglens):
    for name in ["a.slang", "deep/er/b.slang", "build/c.slang", "deep/made.slang", ".cache/d.slang", "notes.txt"]:
        slanglens.write(name, BROKEN)
    slanglens.write(".gitignore", "build/\nmade.slang\n")
    os.symlink(slanglens.folder, slanglens.folder / "deep" / "loop")
    subprocess.run(["git", "init", "-q"], cwd=slanglens.folder, check=True)
    assert [error["file"] for error in slanglens("check").errors] == ["a.slang", "deep/er/b.slang"]
    assert [error["file"] for error in slanglens("check", "deep").errors] == ["deep/er/b.slang"]
    assert [error["file"] for error in slanglens("check", "build").errors] == ["build/c.slang"]


def test_an_error_in_a_shared_import_is_given_once(slanglens):
    slanglens.write("shared.slang", BROKEN)
    for index in range(6):
        slanglens.write(f"user{index}.slang", "import shared;\n")
    assert [error["file"] for error in slanglens("check").errors] == ["shared.slang"]


def test_an_included_file_need_not_stand_alone(slanglens):
    slanglens.write("part.slang", "int two() { return one() + 1; }\n")
    slanglens.write("whole.slang", CLEAN + '#include "part.slang"\n')
    assert not slanglens("check").diagnostics


def test_a_named_file_stands_alone_even_after_its_folder(slanglens):
    slanglens.write("part.slang", "int two() { return one() + 1; }\n")
    slanglens.write("whole.slang", CLEAN + '#include "part.slang"\n')
    assert slanglens("check", ".", "part.slang").marks == [(1, "undefined-name")]


def test_files_that_include_each_other_are_checked(slanglens):
    slanglens.write("a.slang", '#ifndef A\n#define A\n#include "b.slang"\nint f() { return typo; }\n#endif\n')
    slanglens.write("b.slang", '#ifndef B\n#define B\n#include "a.slang"\n#endif\n')
    assert (4, "undefined-name") in slanglens("check").marks


def test_warnings_as_errors(slanglens):
    slanglens.write("a.slang", "// @run one(\n" + CLEAN)
    plain = slanglens("check", "a.slang")
    assert (plain.status, plain.marks) == (0, [(1, "invalid-launch")])
    assert slanglens("check", "a.slang", "--warnings-as-errors").status == 1


def test_sarif(slanglens):
    slanglens.write("my kernels/é.slang", BROKEN)
    log = json.loads(slanglens.text("check", "--format", "sarif").stdout)
    (run,) = log["runs"]
    (result,) = run["results"]
    assert log["version"] == "2.1.0" and result["level"] == "error"
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20kernels/%C3%A9.slang"},
        "region": {"startLine": 1, "startColumn": 20, "endLine": 1, "endColumn": 27},
    }


def test_github_annotations_keep_text_as_text(slanglens):
    slanglens.write("a,b\n::notice::c.slang", BROKEN)
    annotation, _ = slanglens.text("check", "--format", "github").stdout.splitlines()
    assert annotation.startswith("::error file=a%2Cb%0A%3A%3Anotice%3A%3Ac.slang,line=1,endLine=1,col=20,endColumn=27,")
