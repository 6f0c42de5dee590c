"""Work that spans files."""

import pytest
from lsp_client import ResponseError

ONE = "public int one() { return 1; }\n"
USER = "import lib;\nint f() { return one(); }\n"


def test_an_unsaved_edit_updates_importers_and_closing_undoes_it(client, slanglens):
    slanglens.write("lib.slang", ONE)
    user, library = client.open("user.slang", USER), client.open("lib.slang", ONE)
    user.wait_for_codes()
    library.replace("1;", "x;")
    [error] = user.wait_for_codes("undefined-name")
    assert user.text_at(error["range"]) == "lib"
    assert error["relatedInformation"][0]["location"]["uri"] == library.uri
    library.close()
    user.wait_for_codes()


def test_watched_files_are_read_again(start_server, slanglens):
    client = start_server().initialize({"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}})
    client.wait(lambda m: m.get("method") == "client/registerCapability")
    user = client.open("user.slang", USER)
    user.wait_for_codes("import-failed")
    for name, text, codes in [
        ("far/lib.slang", ONE, ["import-failed"]),
        ("slanglens.toml", 'search-paths = ["far"]', []),
        ("far/lib.slang", "", ["undefined-name"]),
        ("slanglens.toml", "search-paths = 1", ["bad-project-file", "import-failed"]),
    ]:
        client.notify(
            "workspace/didChangeWatchedFiles", {"changes": [{"uri": slanglens.write(name, text).as_uri(), "type": 2}]}
        )
        user.wait_for_codes(*codes)


def write_module(slanglens):
    slanglens.write("scene.slang", "module scene;\n__include parts.shape;\n__include parts.light;\n")
    slanglens.write("parts/shape.slang", "implementing scene;\npublic struct Shape { int sides; }\n")
    return slanglens.write("parts/light.slang", "implementing scene;\nint lit(Shape s) { return s.sides; }\n")


def test_a_part_of_a_module_sees_its_siblings(client, slanglens):
    part = client.open("parts/light.slang", write_module(slanglens).read_text())
    assert part.diagnostics() == []
    assert part.ask("definition", "Shape")["uri"].endswith("shape.slang")


def test_importing_a_part_names_the_module_to_import(client, slanglens):
    write_module(slanglens)
    [error] = client.open("a.slang", "import scene;\nimport parts.shape;\nvoid f(Shape s) {}\n").diagnostics()
    assert "import 'scene'" in error["message"]


def test_a_header_is_checked_through_an_includer_that_is_not_open(client, slanglens):
    slanglens.write("src/main.slang", '#define N 2\n#include "../inc/outer.slangh"\n')
    slanglens.write("inc/outer.slangh", '#include "inner.slangh"\n')
    assert client.open("inc/inner.slangh", "static int a[N];\n").diagnostics() == []


def test_imports_resolve_as_on_the_command_line(client, slanglens):
    slanglens.write("slanglens.toml", 'search-paths = ["far"]')
    slanglens.write("far/lib.slang", ONE)
    slanglens.write(".venv/lib/python3.11/site-packages/slangpy/slang/slangpy.slang", "")
    source = slanglens.write("src/a.slang", "import slangpy;\n" + USER).read_text()
    assert slanglens("check", "src/a.slang").marks == []
    assert client.open("src/a.slang", source).diagnostics() == []


def test_other_folders_are_not_read_to_check_a_file(start_server, slanglens):
    def reads_to_check():
        client = start_server().initialize()
        document = client.open("main/user.slang", USER + "int g() { return x; }")
        document.wait_for_codes("undefined-name")
        with open(f"/proc/{client.process.pid}/io") as counters:
            return int(dict(line.split(":") for line in counters)["syscr"])

    slanglens.write("main/lib.slang", ONE)
    alone = reads_to_check()
    for number in range(500):
        slanglens.write(f"other{number}/lib.slang", ONE)
    assert reads_to_check() < alone + 50


def test_rename_and_symbols_reach_files_that_are_not_open(client, slanglens):
    user = slanglens.write("deep/user.slang", 'import "../lib";\nint f() { return one(); }\n')
    library = client.open("lib.slang", ONE)
    assert set(library.ask("rename", "one", newName="uno")["changes"]) == {library.uri, user.as_uri()}
    assert [s["location"]["uri"] for s in client.request("workspace/symbol", {"query": "f"})] == [user.as_uri()]


@pytest.mark.parametrize(
    ("typed", "names"),
    [("import ", ["lib", "my_math"]), ("import lib.", ["deep"]), ('#include "lib/', ["deep.slang", "x.h"])],
)
def test_completion_of_paths(client, slanglens, typed, names):
    for name in ("a.slang", "my-math.slang", "lib/deep.slang", "lib/x.h"):
        slanglens.write(name, "")
    assert [item["label"] for item in client.open("a.slang", typed).ask("completion", len(typed))] == names


def test_a_fix_adds_an_import(client, slanglens):
    slanglens.write("lib.slang", ONE)
    document = client.open("a.slang", "int f() { return one(); }\n")
    document.apply(document.actions("one")["Add 'import lib;'"]["edit"]["changes"][document.uri])
    assert (document.text, document.diagnostics()) == (USER, [])


@pytest.mark.parametrize("project", [None, "# Mine.\nsearch-paths = [\n  'x',\n]\n[macros]\nOTHER = 1"])
def test_fixes_record_a_search_path_and_a_macro_from_python(client, slanglens, project):
    if project:
        slanglens.write("slanglens.toml", project)
    slanglens.write("far/lib.slang", ONE)
    slanglens.write("train.py", 'tile = 16\nslangtorch.loadModule("src/a.slang", defines={"TILE": tile})\n')
    document = client.open("src/a.slang", slanglens.write("src/a.slang", USER + "static int a[TILE];\n").read_text())
    client.execute(document.actions("lib")["Search '../far', in slanglens.toml"]["command"])
    document.wait_for_codes("undefined-name")
    client.execute(document.actions("TILE")["Define TILE as 16 in slanglens.toml, as train.py does"]["command"])
    document.wait_for_codes()
    assert slanglens("check", "src/a.slang").marks == []
    assert set((project or "").split()) - {"["} <= set((slanglens.folder / "slanglens.toml").read_text().split())


def test_a_fix_leaves_a_project_file_that_it_cannot_read(client, slanglens):
    saved = "[macros]\nOTHER = 1\n".encode("utf-16-le")
    (slanglens.folder / "slanglens.toml").write_bytes(saved)
    document = client.open("a.slang", "static int a[TILE];\n")
    with pytest.raises(ResponseError, match="UTF-8"):
        client.execute(
            {"command": "slanglens.addMacro", "arguments": [{"uri": document.uri, "name": "TILE", "value": "4"}]}
        )
    assert (slanglens.folder / "slanglens.toml").read_bytes() == saved


def test_a_typo_does_not_make_a_file_part_of_its_includer(client, slanglens):
    slanglens.write("all.slang", '#include "a.slang"\n')
    document = client.open("a.slang", "// @run f()\nint f() { return typo; }\n")
    document.wait_for_codes("undefined-name")
    assert document.ask("codeLens")
