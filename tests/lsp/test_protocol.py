"""The life cycle, synchronization, positions and settings."""

from pathlib import Path
from urllib.parse import unquote, urlparse

import pytest
from lsp_client import Document, ResponseError

BROKEN = "int f() { return missing; }\n"
TABS = {"tabSize": 4, "insertSpaces": False}


def error_code(client, method, params):
    with pytest.raises(ResponseError) as caught:
        client.request(method, params)
    return caught.value.code


def test_life_cycle(start_server):
    client = start_server()
    assert error_code(client, "textDocument/hover", {}) == -32002
    client.initialize()
    assert error_code(client, "no/such", {}) == -32601
    assert client.request("shutdown", None) is None
    assert error_code(client, "textDocument/hover", {}) == -32600
    client.notify("exit", None)
    assert client.process.wait() == 0
    assert start_server().initialize().close() == 1


def test_bad_messages_get_errors_and_the_server_goes_on(client):
    client.send(
        b"{not json",
        b"[1]",
        b'{"method": 3}',
        b'{"id": 0, "method": "x", "params": %s}' % (b"[" * 99999 + b"]" * 99999),
    )
    client.notify("textDocument/didChange", {"textDocument": {"uri": "file:///not/open"}})
    assert error_code(client, "textDocument/hover", {"textDocument": 7}) == -32602
    assert [m["error"]["code"] for m in client.received if "error" in m] == [-32700, -32600, -32600, -32600, -32602]
    document = client.open("a.slang", BROKEN)
    assert document.ask("hover", position={"line": 99, "character": 99}) is None
    document.wait_for_codes("undefined-name")


def test_diagnostics_arrive_unasked_follow_edits_and_go_on_closing(client):
    document = client.open("a.slang", BROKEN)
    [error] = document.diagnostics()
    assert (document.text_at(error["range"]), error["severity"], error["source"]) == ("missing", 1, "slanglens")
    document.replace("missing", "1")
    assert document.diagnostics() == []
    document.change([{"text": BROKEN}])
    document.wait_for_codes("undefined-name")
    document.close()
    client.wait(lambda m: m.get("params") == {"uri": document.uri, "diagnostics": []})


def test_changes_in_one_notification_apply_in_order(client):
    document = client.open("a.slang", "int f() { return 1; }\r\nint g() { return 2; }\r\n")

    def insert(line, column, text):
        place = {"line": line, "character": column}
        return {"range": {"start": place, "end": place}, "text": text}

    document.change([insert(1, 17, "c + "), insert(0, 17, "a + "), insert(0, 17, "x"), insert(0, 19, "b")])
    assert [d["message"].split("'")[1] for d in document.diagnostics()] == ["xab", "c"]


def test_edits_that_nobody_read_are_dropped(client):
    document = client.open("a.slang", BROKEN)
    document.diagnostics()
    changes = [
        {"textDocument": {"uri": document.uri, "version": v}, "contentChanges": [{"text": f"int x{v};"}]}
        for v in range(2, 12)
    ]
    client.send(*({"method": "textDocument/didChange", "params": change} for change in changes))
    document.version = 11
    document.diagnostics()
    assert [m["params"]["version"] for m in client.received if "method" in m] == [1, 11]


@pytest.mark.parametrize("comment", ["αβγ", "e\u0301", "漢字", "😀"])
def test_columns_after_wide_characters(start_server, comment):
    source = f"/* {comment} */ {BROKEN}"
    document = start_server().initialize().open("a.slang", source)
    assert document.text_at(document.diagnostics()[0]["range"]) == "missing"
    assert document.text_at(document.ask("hover", "f()")["range"]) == "f"

    client = start_server().initialize({"general": {"positionEncodings": ["utf-8", "utf-16"]}})
    assert client.capabilities["positionEncoding"] == "utf-8"
    assert client.open("a.slang", source).diagnostics()[0]["range"]["start"]["character"] == source.encode().index(
        b"missing"
    )


def test_uris_with_escapes_and_without_files(client, slanglens):
    library = slanglens.write("é 100%/lib.slang", "int one() { return 1; }")
    document = client.open("é 100%/a.slang", "import lib;\nint f() { return one(); }")
    assert document.diagnostics() == []
    assert document.ask("definition", "one")["uri"] == library.as_uri()
    untitled = Document(client, "untitled:Untitled-1", BROKEN)
    untitled.wait_for_codes("undefined-name")
    assert untitled.ask("definition", "f()")["uri"] == untitled.uri


def test_a_plain_client_with_null_settings_gets_defaults_and_no_registration(start_server):
    client = start_server()
    client.settings = {"slang": {"predefinedMacros": None}, "slanglens": {"device": None, "inlayHints": None}}
    client.initialize({"workspace": {"configuration": True}})
    client.wait(lambda m: m.get("method") == "workspace/configuration")
    client.notify("workspace/didChangeConfiguration", {"settings": None})
    document = client.open("a.slang", "void f() { let x = 1; }")
    assert [hint["label"] for hint in document.ask("inlayHint", range=document.whole())] == [": int"]
    assert {m.get("method") for m in client.received}.isdisjoint({"client/registerCapability", "window/logMessage"})


def test_the_settings_of_slangd_work(start_server, slanglens):
    slanglens.write("lib/one.slang", "int one() { return N; }")
    client = start_server().initialize({"workspace": {"configuration": True}})
    document = client.open("a.slang", "import one;")
    document.wait_for_codes("import-failed")
    client.settings["slang"] = {"predefinedMacros": ["N=1"], "additionalSearchPaths": ["${workspaceFolder}/lib"]}
    client.notify("workspace/didChangeConfiguration", {"settings": None})
    document.wait_for_codes()


def test_quick_requests_overtake_and_a_cancel_is_honoured(client):
    document = client.open("a.slang", "void f(float2 v) { v.x; }")
    formatting = client.message("textDocument/formatting", {**document.identifier, "options": TABS})
    symbols = client.message("textDocument/documentSymbol", document.identifier)
    completion = client.message("textDocument/completion", {**document.identifier, "position": document.position("x;")})
    client.send(formatting, symbols, completion, {"method": "$/cancelRequest", "params": {"id": symbols["id"]}})
    assert client.result(formatting)
    assert "x" in [item["label"] for item in client.result(completion)]
    responses = [m for m in client.received if "method" not in m][1:]
    assert [m["id"] for m in responses] == [symbols["id"], completion["id"], formatting["id"]]
    assert responses[0]["error"]["code"] == -32800


def test_a_client_that_only_pulls_diagnostics(start_server):
    client = start_server().initialize({"textDocument": {"diagnostic": {}}})
    assert client.capabilities["diagnosticProvider"]["interFileDependencies"]
    assert [d["code"] for d in client.open("a.slang", BROKEN).ask("diagnostic")["items"]] == ["undefined-name"]
    assert not any("method" in m for m in client.received)


def test_text_in_comments_stays_text_in_hover(start_server):
    client = start_server().initialize({"textDocument": {"hover": {"contentFormat": ["markdown"]}}})
    document = client.open("a.slang", "// ![x](command:y) <b> `a<b`\nvoid f() {}")
    assert (
        document.ask("hover", "f()")["contents"]["value"]
        == "```slang\nvoid f()\n```\n\n!\\[x\\](command:y) \\<b\\> `a<b`"
    )


def test_a_library_definition_opens_as_a_file(client):
    location = client.open("a.slang", "float f() { return smoothstep(0.0, 1.0, 0.5); }").ask("definition", "smoothstep")
    path = Path(unquote(urlparse(location["uri"]).path))
    assert path.is_relative_to(client.folder / ".cache")
    library = Document(client, location["uri"], path.read_text(encoding="utf-8"))
    assert library.text_at(location["range"]) == "smoothstep"
    assert library.ask("diagnostic")["items"] == []


def test_a_library_name_gets_its_documentation_when_it_is_chosen(client):
    items = client.open("a.slang", "void f() { smo }").ask("completion", " }")["items"]
    item = next(item for item in items if item["label"] == "smoothstep")
    assert client.request("completionItem/resolve", item)["documentation"]["value"]


@pytest.mark.parametrize(("options", "indent"), [(TABS, "\t"), ({"tabSize": 2, "insertSpaces": True}, "  ")])
def test_formatting_follows_the_request(client, options, indent):
    document = client.open("a.slang", "int f()\n{\n      return 1+2;\n}\n")
    document.apply(document.ask("formatting", options=options))
    assert document.text == f"int f()\n{{\n{indent}return 1 + 2;\n}}\n"
    assert document.ask("formatting", options=options) == []


def test_formatting_a_range_leaves_the_rest(client):
    document = client.open("a.slang", "int  a;\nint  b;\n")
    span = {"start": document.position("int  b"), "end": document.position(len(document.text))}
    document.apply(document.ask("rangeFormatting", range=span, options=TABS))
    assert document.text == "int  a;\nint b;\n"


def test_semantic_tokens_decode_to_names(client):
    document = client.open("a.slang", "/* é */ struct S {}\nvoid f(S s) {}")
    legend = client.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"]
    data = document.ask("semanticTokens/full")["data"]
    tokens = [(*data[i : i + 3], legend[data[i + 3]]) for i in range(0, len(data), 5)]
    assert tokens == [(0, 15, 1, "struct"), (1, 5, 1, "function"), (0, 2, 1, "struct"), (0, 2, 1, "parameter")]


def test_hierarchies_are_walked_through_their_items(client):
    document = client.open("a.slang", "interface I {}\nstruct S : I {}\nvoid g() {}\nvoid f() { g(); }")
    [g] = document.ask("prepareCallHierarchy", "g()")
    [call] = client.request("callHierarchy/incomingCalls", {"item": g})
    assert [c["to"] for c in client.request("callHierarchy/outgoingCalls", {"item": call["from"]})] == [g]
    [interface] = document.ask("prepareTypeHierarchy", "I {")
    [struct] = client.request("typeHierarchy/subtypes", {"item": interface})
    assert client.request("typeHierarchy/supertypes", {"item": struct}) == [interface]


def test_status_notifications(start_server):
    client = start_server().initialize(statusNotifications=True)
    document = client.open("a.slang", "#if 0\nint a;\nint b;\n#endif\n// @run f()\nint f() { return 7; }")
    assert client.wait(lambda m: m.get("method") == "slanglens/device")["params"] == {"name": "cpu"}
    client.execute(document.ask("codeLens")[0]["command"])
    drawn = client.wait(lambda m: m.get("method") == "slanglens/decorations" and m["params"]["results"])["params"]
    assert [document.text_at(region) for region in drawn["inactive"]] == ["int a;\nint b;\n"]
    assert [(result["line"], result["tone"]) for result in drawn["results"]] == [
        (4, "success"),
        (5, "value"),
        (5, "value"),
    ]
    assert document.results() == []


@pytest.mark.parametrize(
    "headers",
    [
        b"Content-Type: x",
        b"Content-Length: two",
        b"Content-Length: -2",
        b"Content-Length: 99999999999999999999",
        b"Content-Length: 2\r\nContent-Type: application/vscode-jsonrpc; charset=latin1",
    ],
)
def test_bad_headers_get_an_error_and_the_next_message_is_read(client, headers):
    client.process.stdin.write(headers + b"\r\n\r\n{}")
    assert error_code(client, "$/unknown", {}) == -32601
    assert [m["error"]["code"] for m in client.received if "error" in m] == [-32700, -32601]


def test_headers_in_any_case_and_order_and_a_message_in_pieces(client):
    body = b'{"jsonrpc": "2.0", "id": "text", "method": "shutdown"}'
    for byte in b"Content-Type: application/vscode-jsonrpc; charset=utf8\r\ncontent-length: %d\r\n\r\n%s" % (
        len(body),
        body,
    ):
        client.process.stdin.write(bytes([byte]))
        client.process.stdin.flush()
    assert client.result({"id": "text"}) is None


def test_what_comes_too_early_too_late_or_for_nothing_is_dropped(start_server):
    client = start_server()
    early = client.open("early.slang", BROKEN)
    client.initialize()
    assert error_code(client, "initialize", {}) == -32600
    assert error_code(client, "textDocument/diagnostic", early.identifier) == -32803
    client.send({"method": "$/cancelRequest", "params": {"id": 1}}, {"method": "$/setTrace"}, {"id": 99, "result": 0})
    client.request("shutdown", None)
    client.open("late.slang", BROKEN)
    client.notify("exit", None)
    assert client.process.wait() == 0
    assert not any("method" in m for m in client.received)


def test_a_client_gets_only_what_it_declares(start_server):
    hover = {"contentFormat": ["markdown"]}
    client = start_server().initialize(
        {"textDocument": {"hover": hover, "rename": {}, "signatureHelp": {}, "codeAction": {}}}
    )
    assert client.capabilities["renameProvider"] is True
    document = client.open("a.slang", "/// *One*\nint g(int a) { return g(a); }")
    [signature] = document.ask("signatureHelp", "a);")["signatures"]
    assert signature["parameters"] == [{"label": "int a"}]
    assert signature["documentation"] == {"kind": "plaintext", "value": "*One*"}
    assert {action["command"] for action in document.actions("return").values()} == {
        "slanglens.run",
        "slanglens.toggleLive",
    }


def test_code_actions_are_chosen_by_whole_kinds(client):
    document = client.open("a.slang", "void f() {}")
    for only, is_offered in [("source", True), ("source.run", True), ("sour", False), ("quickfix", False)]:
        assert bool(document.ask("codeAction", range=document.whole(), context={"only": [only]})) == is_offered


def test_search_paths_and_symbols_follow_the_workspace_folders(start_server, slanglens, tmp_path_factory):
    client = start_server().initialize(slang={"additionalSearchPaths": ["lib"]})
    other = tmp_path_factory.mktemp("other")
    (other / "lib").mkdir()
    (other / "lib/one.slang").write_text("int one() { return 1; }")
    document = client.open("a.slang", "import one;")
    document.wait_for_codes("import-failed")
    for added, removed, codes in [(other, slanglens.folder, []), (slanglens.folder, other, ["import-failed"])]:
        event = {"added": [{"uri": added.as_uri()}], "removed": [{"uri": removed.as_uri()}]}
        client.notify("workspace/didChangeWorkspaceFolders", {"event": event})
        document.wait_for_codes(*codes)
        assert len(client.request("workspace/symbol", {"query": "one"})) == 1 - len(codes)


def test_a_client_that_pulls_is_told_when_the_disk_changes(start_server):
    client = start_server().initialize(
        {"textDocument": {"diagnostic": {}}, "workspace": {"diagnostics": {"refreshSupport": True}}}
    )
    client.wait(lambda m: m.get("method") == "workspace/diagnostic/refresh")
    client.notify("workspace/didChangeWatchedFiles", {"changes": []})
    client.wait(lambda m: m.get("method") == "workspace/diagnostic/refresh", len(client.received))


def test_a_tab_size_out_of_range_is_taken_as_the_nearest(client):
    document = client.open("a.slang", "void f()\n{\nf();\n}\n")
    for size, width in [(0, 1), (2**31 - 1, 16)]:
        [edit] = document.ask("formatting", options={"tabSize": size, "insertSpaces": True})
        assert edit["newText"] == "\n" + " " * width
