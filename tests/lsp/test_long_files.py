"""A long file is answered in parts, which must add up to the whole, and must not hold up typing."""

import random

import pytest
from lsp_client import ResponseError

GROUP = """\
struct S{n} {{ float a; }}
// @run f{n}(x = 1)
float f{n}(float x)
{{
    let y = shared(x, 2);
    S{n} s = {{ y }};
    return s.a;
}}
"""
GROUPS = 1500
SOURCE = "float shared(float a, int b) { return a; }\n" + "".join(GROUP.format(n=n) for n in range(GROUPS))


def test_parts_miss_and_repeat_nothing(client):
    document = client.open("a.slang", SOURCE)
    assert len(document.ask("documentSymbol")) == 1 + 3 * GROUPS
    assert len(document.ask("codeLens")) == GROUPS
    assert len(document.ask("foldingRange")) == GROUPS
    assert len(document.ask("inlayHint", range=document.whole())) == 2 * GROUPS
    assert len(document.ask("documentHighlight", "shared")) == 1 + GROUPS
    assert len(document.ask("semanticTokens/full")["data"]) == 5 * (4 + 12 * GROUPS)


def test_columns_in_a_file_that_is_one_line(client):
    document = client.open("a.slang", "".join(f"/* é😀 */ static int a{n}; " for n in range(3000)))
    symbols = document.ask("documentSymbol")
    assert [document.text_at(s["location"]["range"]) for s in symbols[::500]] == [f"a{n}" for n in range(0, 3000, 500)]


def test_token_deltas_lead_to_the_tokens_of_a_cold_start(client):
    document = client.open("a.slang", SOURCE[: SOURCE.index("struct S5 ")])
    known, dice = document.ask("semanticTokens/full"), random.Random(1)
    for _ in range(200):
        start = dice.randrange(len(document.text))
        end = min(start + dice.choice((0, 0, 1, 3)), len(document.text))
        document.splice(start, end, dice.choice(("", " ", "\n", "x", " x; ", "/* é */", "\n#define x y\n")))
        delta = document.ask("semanticTokens/full/delta", previousResultId=known["resultId"])
        for edit in delta["edits"]:
            known["data"][edit["start"] : edit["start"] + edit["deleteCount"]] = edit["data"]
        known["resultId"] = delta["resultId"]
        assert known["data"] == document.ask("semanticTokens/range", range=document.whole())["data"]
    assert document.ask("semanticTokens/full/delta", previousResultId="unknown")["data"] == known["data"]


def test_an_edit_in_a_body_gives_a_short_delta(client):
    document = client.open("a.slang", SOURCE)
    known = document.ask("semanticTokens/full")
    document.replace("S700 s", "\n    x;\n    S700 s")
    [edit] = document.ask("semanticTokens/full/delta", previousResultId=known["resultId"])["edits"]
    assert (edit["deleteCount"], len(edit["data"])) == (5, 10)


def test_tokens_follow_the_macros_of_a_header(client):
    header = client.open("a.h", "#define KEEP(x) x\n")
    document = client.open("a.slang", '#include "a.h"\nvoid f(int a) { KEEP(a); }')
    before = document.ask("semanticTokens/full")["data"]
    header.replace(") x", ")")
    assert document.ask("semanticTokens/full")["data"] == before[:-5]


def test_warnings_of_launches_follow_edits(client):
    document = client.open("a.slang", "int f(int x)\n{\n    x++;\n\n    return x;\n}\n\n// @run f(y = 1)\n")
    for old, new, marked in [("x++", "x += 2", ["y"]), ("int x", "int y, int x", []), ("y = 1", "z = 1", ["z"])]:
        document.replace(old, new)
        assert [document.text_at(d["range"]) for d in document.diagnostics()] == marked


def outline_then_edit(client, asked, edited):
    """Sends the outline's request, an edit and a hover at once. Gives the first and the order of the answers."""
    outline = client.message("textDocument/documentSymbol", asked.identifier)
    start = {"line": 0, "character": 0}
    changes = [{"range": {"start": start, "end": start}, "text": " "}]
    edit = {"method": "textDocument/didChange", "params": {**edited.identifier, "contentChanges": changes}}
    hover = client.message("textDocument/hover", {**edited.identifier, "position": edited.position("hared")})
    asked.diagnostics()
    client.send(outline, edit, hover)
    assert client.result(hover)
    client.wait(lambda m: m.get("id") == outline["id"])
    return outline, [m["id"] == outline["id"] for m in client.received if "id" in m][-2:]


def test_long_work_on_text_that_has_changed_is_dropped(client):
    document = client.open("a.slang", SOURCE)
    outline, _ = outline_then_edit(client, document, document)
    with pytest.raises(ResponseError) as caught:
        client.result(outline)
    assert caught.value.code == -32801


def test_long_work_waits_for_typing_in_another_file(client):
    outline, order = outline_then_edit(client, client.open("a.slang", SOURCE), client.open("b.slang", "int shared;"))
    assert order == [False, True]
    assert len(client.result(outline)) == 1 + 3 * GROUPS


def test_short_work_is_answered_although_an_edit_waits(client):
    document = client.open("a.slang", "int shared;")
    outline, order = outline_then_edit(client, document, document)
    assert order == [True, False]
    assert client.result(outline)[0]["location"]["range"]["start"]["character"] == 4
