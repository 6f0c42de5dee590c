"""One project, saved in the ways and places that people save files, gives the same results in every tool."""

import os
import re
import unicodedata
from urllib.parse import quote, unquote_to_bytes

import pytest
from lsp_client import Client, Document

PROJECT = {
    "slanglens.toml": """\
# Größe
search-paths = ["lib"]
[macros]
BASE = 10
""",
    "lib/scale.slang": """\
// Größe
/// Three times as much.
public int scale(int x)
{
    return 3 * x;
}
""",
    "inc/twice.h": """\
#pragma once // Größe
#define TWICE(x) \\
    ((x) + (x))
""",
    "main.slang": """\
#include "inc\\twice.h"
import scale;

// Größe
// @run total(a = [1,
//                 2])
// @expect return = 28
int total(int2 a)
{
    printf("line %d\\n", __LINE__);
    return BASE + TWICE(scale(a.x + a.y));
}

#if QUIET // slanglens: ignore undefined-macro
#elif LOUD
#endif
""",
}
WARNING = (15, "undefined-macro")


def untidy(text):
    return text.replace("\n    return", "\nreturn   ")


WAYS = {
    "clean": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16-le": lambda text: ("\ufeff" + text).encode("utf-16-le"),
    "utf-16-be-crlf": lambda text: ("\ufeff" + text).replace("\n", "\r\n").encode("utf-16-be"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "no-last-newline": lambda text: text.rstrip().encode(),
    "latin-1": lambda text: text.encode("latin-1"),
    "mixed-endings": lambda text: text.replace(";\n", ";\r\n").encode(),
    "trailing-space": lambda text: re.sub(r"(?<!\\)\n", " \t\n", text).encode(),
}
# What TOML forbids is refused there.
NOT_TOML = {"cr", "latin-1"}
PLACES = {
    "spaces": "my  project ",
    "accents": "Größe 漢字 😀",
    "decomposed": unicodedata.normalize("NFD", "é"),
    "punctuation": "100%25 #1 ?[a]*+&'\";$x",
    "latin-1": os.fsdecode(b"Gr\xf6\xdfe"),
}


def save(folder, way="clean", edit=str):
    for name, text in PROJECT.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        encode = WAYS["clean" if name.endswith(".toml") and way in NOT_TOML else way]
        (folder / name).write_bytes(encode(edit(text)))
    return folder / "main.slang"


@pytest.fixture
def client(executable, tmp_path):
    client = Client([executable, "lsp"], tmp_path).initialize()
    yield client
    assert client.close() in (0, 1)


def assert_commands_work(slanglens, main):
    assert slanglens("check", main).marks == [WARNING]
    assert slanglens("check", main.parent).marks == [WARNING]
    [run] = slanglens("test", main, "--device", "cpu").json["runs"]
    assert (run["line"], run["expectationsMet"], run["passed"]) == (5, 1, True)
    assert [(each["line"], each["text"]) for each in run["printed"]] == [(10, "line 10\n")]


def span(line, start, end):
    return {"start": {"line": line, "character": start}, "end": {"line": line, "character": end}}


def path_of(uri):
    return os.fsdecode(unquote_to_bytes(uri.removeprefix("file://")))


def result_of_running(document):
    document.client.execute(document.ask("codeLens")[0]["command"])
    hints = document.ask("inlayHint", range=span(0, 0, 0) | {"end": {"line": 16, "character": 0}})
    return re.search(r"return = (\d+)", " ".join(hint["label"] for hint in hints if "kind" not in hint))[1]


def assert_editing_works(client, main, text=PROJECT["main.slang"], uri=None):
    """The file is open, and the rest of the project is on disk."""
    document = Document(client, uri or main.as_uri(), text)
    assert [found["range"] for found in document.diagnostics()] == [span(14, 6, 10)]
    on_scale = {"position": {"line": 10, "character": 25}}
    assert "Three times as much." in document.ask("hover", **on_scale)["contents"]["value"]
    definition = document.ask("definition", **on_scale)
    assert os.path.samefile(path_of(definition["uri"]), main.parent / "lib/scale.slang")
    assert definition["range"] == span(2, 11, 16)
    renamed = document.ask("rename", **on_scale, newName="triple")["changes"]
    assert {uri: [edit["range"] for edit in edits] for uri, edits in renamed.items()} == {
        document.uri: [span(10, 24, 29)],
        definition["uri"]: [span(2, 11, 16)],
    }
    assert result_of_running(document) == "28"
    document.change([{"range": span(10, 11, 15), "text": "20"}])
    assert result_of_running(document) == "38"


@pytest.mark.parametrize("way", WAYS)
def test_commands_however_the_files_were_saved(slanglens, way):
    assert_commands_work(slanglens, save(slanglens.folder, way))


@pytest.mark.parametrize("way", WAYS)
def test_editing_however_the_files_were_saved(client, way):
    # An editor decodes the file, and keeps its line endings. Some keep the byte order mark too.
    main = save(client.folder, way)
    encoding = "utf-16" if way.startswith("utf-16") else way if way == "latin-1" else "utf-8"
    assert_editing_works(client, main, main.read_bytes().decode(encoding))


@pytest.mark.parametrize("way", [way for way in WAYS if not way.startswith("utf-16")])
def test_fmt_however_the_files_were_saved(slanglens, way):
    main = save(slanglens.folder, way, untidy)
    assert slanglens("fmt").errors == []
    assert [line.rstrip() for line in main.read_bytes().splitlines()] == [
        line.rstrip() for line in WAYS[way](PROJECT["main.slang"]).splitlines()
    ]
    assert_commands_work(slanglens, main)


@pytest.mark.parametrize("way", sorted(NOT_TOML))
def test_a_project_file_that_is_not_toml_is_named(slanglens, way):
    main = save(slanglens.folder)
    (slanglens.folder / "slanglens.toml").write_bytes(WAYS[way](PROJECT["slanglens.toml"]))
    [error] = [error for error in slanglens("check", main).errors if error["code"] == "bad-project-file"]
    assert error["file"].endswith("slanglens.toml")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("command", ["check", "run", "fmt"])
def test_an_encoding_that_is_not_read_is_named(slanglens, command, encoding):
    saved = PROJECT["main.slang"].encode(encoding)
    (slanglens.folder / "main.slang").write_bytes(saved)
    [error] = slanglens(command, "main.slang").errors
    assert "UTF-8" in error["message"]
    assert (slanglens.folder / "main.slang").read_bytes() == saved


@pytest.mark.parametrize("directive", ["import other;", '#include "other.slang"'])
def test_a_file_that_cannot_be_read_is_not_passed_over(slanglens, directive):
    (slanglens.folder / "other.slang").write_bytes("float one() { return 1; }".encode("utf-16-le"))
    slanglens.write("lib/other.slang", "float one() { return 2; }")
    main = slanglens.write("main.slang", f"{directive}\nfloat f() {{ return one(); }}")
    [error] = slanglens("check", main, "-I", "lib").errors
    assert error["line"] == 1
    assert "other.slang': Not text in UTF-8" in error["message"]


@pytest.mark.parametrize(("saved", "cause"), [("[macros]".encode("utf-16-le"), "UTF-8"), (b"[macros", "not TOML")])
def test_a_broken_project_file_comes_before_what_it_causes(slanglens, saved, cause):
    (slanglens.folder / "slanglens.toml").write_bytes(saved)
    first, second = slanglens("check", slanglens.write("a.slang", "static float values[COUNT];")).errors
    assert (first["code"], second["code"]) == ("bad-project-file", "undefined-name")
    assert cause in first["message"]


@pytest.mark.parametrize("end", [b"x", b"\x00\xd8"], ids=["half-a-unit", "half-a-pair"])
def test_broken_utf_16_is_named(slanglens, end):
    (slanglens.folder / "main.slang").write_bytes(WAYS["utf-16-le"](PROJECT["main.slang"]) + end)
    [error] = slanglens("check", "main.slang").errors
    assert "Not valid UTF-16" in error["message"]


@pytest.mark.parametrize("place", PLACES)
def test_wherever_the_project_lies(slanglens, client, place):
    main = save(slanglens.folder / PLACES[place], edit=untidy)
    assert slanglens("fmt", main.parent).errors == []
    assert main.read_text(encoding="utf-8") == PROJECT["main.slang"]
    assert_commands_work(slanglens, main)
    assert_editing_works(client, main)


@pytest.mark.parametrize("linked", ["", "lib", "lib/scale.slang", "inc/twice.h", "slanglens.toml", "main.slang"])
def test_through_a_symbolic_link(slanglens, client, linked):
    main = save(slanglens.folder / "project")
    (main.parent / linked).rename(slanglens.folder / ".elsewhere")
    (main.parent / linked).symlink_to(slanglens.folder / ".elsewhere")
    assert_commands_work(slanglens, main)
    assert_editing_works(client, main)


@pytest.mark.parametrize(
    "spell",
    [
        lambda path: "file://" + path,
        lambda path: "file:" + quote(path),
        lambda path: "file://localhost" + quote(path),
        lambda path: "file://" + re.sub("%..", lambda escape: escape[0].lower(), quote(path)),
        lambda path: "file://" + "".join("/" if byte == ord("/") else f"%{byte:02X}" for byte in path.encode()),
    ],
    ids=["raw", "one-slash", "localhost", "lower-case", "all-escaped"],
)
def test_however_a_uri_is_spelled(client, spell):
    main = save(client.folder / "é a+b")
    assert_editing_works(client, main, uri=spell(str(main)))


@pytest.mark.parametrize(
    ("name", "old", "new", "result"), [("lib/scale.slang", "3 *", "4 *", "34"), ("inc/twice.h", "+", "*", "91")]
)
@pytest.mark.parametrize("is_on_disk", [True, False])
def test_a_run_takes_unsaved_buffers(client, name, old, new, result, is_on_disk):
    save(client.folder)
    if not is_on_disk:
        (client.folder / name).unlink()
        (client.folder / "main.slang").unlink()
    main = client.open("main.slang", PROJECT["main.slang"])
    client.open(name, PROJECT[name]).replace(old, new)
    assert result_of_running(main) == result


NAMES = """\
struct Größe
{
    float wert_ä;
}

// @run 二倍<<<1, 2>>>(größe = {wert_ä = 2}, α = [1, 2])
// @expect α = [2, 4]
[CUDAKernel]
void 二倍(Größe größe, TensorView<float> α)
{
    uint 𝑖 = cudaThreadIdx().x;
    α[𝑖] *= größe.wert_ä;
}
"""


def test_names_outside_ascii(slanglens, client):
    slanglens.write("é.slang", NAMES)
    assert slanglens("fmt", "--check").errors == []
    ran = slanglens("run", "é.slang", "--device", "cpu", "--save", "out")
    assert (ran.errors, ran.json["runs"][0]["expectationsMet"]) == ([], 1)
    assert (slanglens.folder / "out/α.npy").exists()
    assert slanglens("emit", "é.slang").errors == []
    document = client.open("é.slang", NAMES)
    document.apply(document.ask("rename", "𝑖", newName="ñ")["changes"][document.uri])
    assert (document.text, document.diagnostics()) == (NAMES.replace("𝑖", "ñ"), [])


@pytest.mark.parametrize(
    ("pasted", "cause"),
    [
        ("int\u00a0f() { return 1; }", "U+00A0"),
        ("int f() { return\u200b 1; }", "U+200B"),
        ("int f() { return \u22121; }", "U+2212"),
        ("void f() { printf(\u201chello\u201d); }", "U+201C"),
        ("int g();\n\ufeffint f() { return 1; }", "U+FEFF"),
    ],
    ids=["no-break-space", "zero-width-space", "minus-sign", "curly-quotes", "joined-files"],
)
def test_a_character_from_a_web_page_is_read_as_it_looks_or_is_named(slanglens, pasted, cause):
    slanglens.write("main.slang", pasted)
    errors = slanglens("check", "main.slang").errors
    assert not errors or cause in errors[0]["message"]
