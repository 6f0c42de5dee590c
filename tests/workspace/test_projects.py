"""Reading files, finding modules, and slanglens.toml."""

import os

import pytest

BROKEN = "// Größe\nint f()\n{\n    return missing;\n}\n"
ONE = "public int one() { return 1; }\n"
USES_ONE = "int f() { return one(); }\n"
WARNS = "#if UNSET\n#endif\n"


@pytest.mark.parametrize(
    "saved",
    [
        BROKEN.encode("utf-8-sig"),
        b"\xff\xfe" + BROKEN.encode("utf-16-le"),
        b"\xfe\xff" + BROKEN.encode("utf-16-be"),
        BROKEN.encode("latin-1"),
        BROKEN.replace("\n", "\r\n").encode(),
        BROKEN.rstrip().encode(),
    ],
    ids=["bom", "utf-16-le", "utf-16-be", "latin-1", "crlf", "no-last-newline"],
)
def test_a_file_gives_the_same_result_however_it_was_saved(slanglens, saved):
    (slanglens.folder / "a.slang").write_bytes(saved)
    [error] = slanglens("check", "a.slang").diagnostics
    assert (error["line"], error["column"], error["code"]) == (4, 12, "undefined-name")


def test_unreadable_files_name_the_cause(slanglens):
    (slanglens.folder / "cut.slang").write_bytes(BROKEN.encode("utf-16")[:-1])
    with open(slanglens.folder / "huge.slang", "wb") as huge:
        huge.truncate(257 << 20)
    for name, cause in [("cut.slang", "UTF-16"), ("huge.slang", "256 MiB"), ("absent.slang", "No such file")]:
        [error] = slanglens("check", name).diagnostics
        assert error["code"] == "unreadable-file"
        assert cause in error["message"]


@pytest.mark.parametrize(
    ("directive", "name"),
    [
        ("import a.b_c;", "a/b-c.slang"),
        ("import a.b_c;", "a/b_c.slang"),
        ('import "a/b_c";', "a/b-c.slang"),
        ('import "à b/c.slang";', "à b/c.slang"),
        ('#include "a\\c.h"', "a/c.h"),
    ],
)
def test_a_directive_finds_its_file_beside_it_or_on_a_search_path(slanglens, directive, name):
    slanglens.write(f"lib/{name}", ONE)
    slanglens.write("lib/near.slang", f"{directive}\n{USES_ONE}")
    slanglens.write("far.slang", f"{directive}\n{USES_ONE}")
    assert slanglens("check", "lib/near.slang").marks == []
    assert slanglens("check", "far.slang", "-I", "lib").marks == []
    assert slanglens("check", "far.slang").marks[0][0] == 1


def test_a_module_that_is_already_imported_is_found_by_name(slanglens):
    slanglens.write("common.slang", ONE)
    slanglens.write("sub/user.slang", "import common;\n" + USES_ONE)
    slanglens.write("main.slang", "import common;\nimport sub.user;\n")
    assert slanglens("check", "main.slang").marks == []


def test_two_paths_to_one_file_give_one_module(slanglens):
    slanglens.write("real/lib.slang", ONE)
    (slanglens.folder / "link").symlink_to("real")
    slanglens.write("main.slang", "import real.lib;\nimport link.lib;\n" + USES_ONE)
    assert slanglens("check", "main.slang").marks == []


def test_errors_of_imported_modules_are_reported_and_their_warnings_are_not(slanglens):
    slanglens.write("lib.slang", WARNS + BROKEN)
    slanglens.write("main.slang", "import lib;\n")
    [error] = slanglens("check", "main.slang").diagnostics
    assert (os.path.basename(error["file"]), error["line"]) == ("lib.slang", 6)


@pytest.mark.parametrize(
    "files",
    [
        {"slanglens.toml": '[macros]\nN = "1"\n', "app/slanglens.toml": "", "lib.slang": "int one() { return N; }"},
        {"lib.slang": "import util;\nint f() { return one(); }", "util.slang": ONE},
    ],
    ids=["other-macros", "other-module"],
)
def test_a_folder_has_the_errors_that_a_module_has_only_when_it_is_imported(slanglens, files):
    for name, text in {**files, "app/main.slang": 'import util;\nimport "../lib.slang";', "app/util.slang": ""}.items():
        slanglens.write(name, text)
    assert slanglens("check", "lib.slang").marks == []
    [error] = slanglens("check", ".").diagnostics
    assert (os.path.basename(error["file"]), error["code"]) == ("lib.slang", "undefined-name")


def test_including_a_folder_is_an_error_on_the_directive(slanglens):
    (slanglens.folder / "folder").mkdir()
    slanglens.write("main.slang", '\n\n#include "folder"\n')
    assert slanglens("check", "main.slang").marks == [(2, "include-not-found")]


def test_the_nearest_project_file_gives_paths_and_macros(slanglens):
    slanglens.write("slanglens.toml", "not toml")
    slanglens.write(
        "p/slanglens.toml",
        """
        search-paths = ["lib"]
        macros = { N = 1, T = "float" }
        [files."src/*.slang".macros]
        N = 2
        [files."src/three.slang".macros]
        N = 3
        """,
    )
    slanglens.write("p/lib/lib.slang", "public static const int n = N;\n")
    for name, n in [("one", 1), ("src/two", 2), ("src/three", 3)]:
        slanglens.write(f"p/{name}.slang", f"import lib;\nT x;\nvoid f(int a[n]) {{ int b[{n}] = a; }}\n")
    assert slanglens("check", "p/one.slang", "p/src").errors == []
    assert slanglens("check", "p/one.slang", "-DN=2").errors[0]["code"] == "type-mismatch"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("macros = [", "not TOML"),
        ('nvrtc = "evil.so"', "unknown setting 'nvrtc'"),
        ('search-paths = "lib"', "a list of folders"),
        ("macros = { N = 1.5 }", "text in quotes"),
        ('lints = { undefined-macr = "off" }', "did you mean 'undefined-macro'"),
        ('lints = { type-mismatch = "off" }', "not the code of a warning"),
        ('lints = { undefined-macro = "quiet" }', '"off"'),
    ],
)
def test_a_mistake_in_the_project_file_is_an_error_on_its_line(slanglens, text, words):
    slanglens.write("slanglens.toml", "# settings\n" + text)
    slanglens.write("main.slang", "")
    [error] = slanglens("check", "main.slang").diagnostics
    assert (os.path.basename(error["file"]), error["line"], error["code"]) == ("slanglens.toml", 2, "bad-project-file")
    assert words in error["message"]


@pytest.mark.parametrize(("level", "severities"), [("off", []), ("warning", ["warning"]), ("error", ["error"])])
def test_a_project_sets_the_level_of_a_warning(slanglens, level, severities):
    slanglens.write("slanglens.toml", f'[lints]\nundefined-macro = "{level}"\n')
    slanglens.write("main.slang", WARNS)
    assert [found["severity"] for found in slanglens("check", "main.slang").diagnostics] == severities


def test_a_comment_silences_a_warning_on_one_line_and_never_an_error(slanglens):
    slanglens.write(
        "main.slang",
        """
        #if A // slanglens: ignore undefined-macro
        #elif B
        // slanglens: ignore legacy-api, undefined-macro
        #elif C
        #elif D // slanglens: ignore legacy-api
        #endif
        int f() { return x; } // slanglens: ignore undefined-name
        """,
    )
    assert slanglens("check", "main.slang").marks == [
        (2, "undefined-macro"),
        (5, "undefined-macro"),
        (7, "undefined-name"),
    ]


def test_slangpy_is_found_in_the_active_python_environment(slanglens):
    slanglens.write("env/lib/python3.12/site-packages/slangpy/slang/slangpy.slang", ONE)
    slanglens.write("main.slang", "import slangpy;\n" + USES_ONE)
    assert slanglens("check", "main.slang", env={"VIRTUAL_ENV": str(slanglens.folder / "env")}).marks == []
    assert slanglens("check", "main.slang", env={}).marks == [(1, "import-failed")]
