"""No edit is lost: after any changes, the server's text is the client's."""

import random
import re

import pytest
from lsp_client import Document

BROKEN = "int f() { return missing; }\n"
LINE_END = re.compile(r"\r\n|\r|\n")


def replacement(start, end, text):
    keys = ("line", "character")
    return {
        "range": {"start": dict(zip(keys, start, strict=True)), "end": dict(zip(keys, end, strict=True))},
        "text": text,
    }


def undefined(document):
    return [d["message"].split("'")[1] for d in document.ask("diagnostic")["items"]]


def position(text, index, encoding):
    lines = LINE_END.split(text[:index])
    return len(lines) - 1, len(lines[-1].encode(encoding)) // (2 if encoding == "utf-16-le" else 1)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-8"])
def test_random_batches_of_changes(start_server, encoding):
    """The text is one comment, which hover gives back."""
    client = start_server().initialize({"general": {"positionEncodings": [encoding.removesuffix("-le")]}})
    head, tail = "/**|", "|*/\nvoid f() {}"
    text = head + tail
    document, dice = client.open("a.slang", text), random.Random(1)
    for _ in range(300):
        changes, at, direction = [], dice.random(), dice.choice((-1, 1))
        for _ in range(dice.randint(1, 6)):
            places = [i for i in range(len(head), len(text) - len(tail) + 1) if text[i - 1 : i + 1] != "\r\n"]
            at = (at + direction * dice.random() / 4) % 1
            first = int(at * len(places))
            start, end = places[first], places[min(first + dice.choice((0, 0, 1, 5)), len(places) - 1)]
            new = "".join(dice.choices(["a", "b", "é", "😀", "\n", "\r\n", "\r"], k=dice.randint(0, 3)))
            changes.append(replacement(position(text, start, encoding), position(text, end, encoding), new))
            text = text[:start] + new + text[end:]
        document.change(changes)
        hover = document.ask("hover", position={"line": len(LINE_END.findall(text)), "character": 5})
        shown = hover["contents"]["value"].removeprefix("void f()")
        assert "".join(shown.split()) == "".join(text[len(head) - 1 : 1 - len(tail)].split())


@pytest.mark.parametrize("order", [sorted, reversed])
def test_a_change_on_each_line_of_a_long_file(client, order):
    lines = 50_000
    document = client.open("a.slang", "/ a comment that lacks a slash\n" * lines + BROKEN)
    document.change([replacement((line, 0), (line, 0), "/") for line in order(range(lines))])
    assert undefined(document) == ["missing"]


def test_positions_outside_the_text_mean_its_nearest_end(client):
    document = client.open("a.slang", "int f() { return\r\n")
    document.change([replacement((0, 999), (0, 2**31 - 1), " one")])
    document.change([replacement((99, 0), (2**40, 0), "; }"), replacement((-1, -1), (0, 0), "static ")])
    assert undefined(document) == ["one"]
    document.change([replacement((0, 27), (0, 24), "two")])
    assert undefined(document) == ["two"]
    document.change([{"range": None, "text": BROKEN}])
    assert undefined(document) == ["missing"]


@pytest.mark.parametrize("character", [rb"\ud83d", rb"\ude00", b"\xe9"])
def test_a_character_that_is_not_unicode_loses_no_edit(client, character):
    document = client.open("a.slang", BROKEN)
    change = b"""{"method": "textDocument/didChange", "params": {"textDocument": {"uri": "%s"}, "contentChanges":
        [{"text": "/* %s \\ud83d\\ude00 \\\\ud83d */ int f() { return other; }"}]}}"""
    client.send(change % (document.uri.encode(), character))
    [error] = document.ask("diagnostic")["items"]
    assert error["range"]["start"]["character"] == len("/* ? ?? .ud83d */ int f() { return ")


def test_one_file_open_under_two_names_keeps_both_texts(client, slanglens):
    (slanglens.folder / "link.slang").symlink_to(slanglens.write("real.slang", BROKEN))
    real, link = client.open("real.slang", BROKEN), client.open("link.slang", BROKEN)
    real.splice(0, 0, "\n\n")
    link.replace("missing", "linked")
    real.replace("missing", "real")
    assert link.text_at(link.diagnostics()[0]["range"]) == "linked"
    assert (undefined(real), undefined(link)) == (["real"], ["linked"])
    assert link.ask("definition", "f()")["uri"] == link.uri
    link.close()
    assert undefined(real) == ["real"]


def test_a_document_is_known_however_its_uri_is_encoded(client):
    document = client.open("é+a.slang", BROKEN)
    other = {"uri": document.uri.replace("%2B", "+").replace("%C3%A9", "%c3%a9"), "version": 1}
    assert other["uri"] != document.uri
    client.notify("textDocument/didChange", {"textDocument": other, "contentChanges": [{"text": "int a = b;"}]})
    assert undefined(document) == ["b"]


def test_the_disk_never_replaces_an_open_buffer(client, slanglens):
    document = client.open("a.slang", BROKEN)
    uri = slanglens.write("a.slang", "").as_uri()
    client.notify("workspace/didChangeWatchedFiles", {"changes": [{"uri": uri, "type": 2}]})
    client.notify("textDocument/didSave", document.identifier)
    assert undefined(document) == ["missing"]
    document.close()
    assert undefined(document) == []


def test_a_byte_order_mark_in_a_buffer_takes_one_column(client):
    document = Document(client, "untitled:a", "\ufeff" + BROKEN)
    assert document.text_at(document.diagnostics()[0]["range"]) == "missing"


def test_edits_name_the_version_that_they_are_for(start_server, slanglens):
    client = start_server().initialize({"workspace": {"workspaceEdit": {"documentChanges": True}}})
    user = slanglens.write("user.slang", "import a;\nint g() { return f(); }")
    document = client.open("a.slang", BROKEN)
    document.replace("missing", "1")
    changes = document.ask("rename", "f()", newName="h")["documentChanges"]
    assert [c["textDocument"] for c in changes] == [
        {"uri": document.uri, "version": 2},
        {"uri": user.as_uri(), "version": None},
    ]
