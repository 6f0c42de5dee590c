"""Half-typed code. Every request is answered, and as a server that has just opened the text would answer it."""

import contextlib
import random
import re
from pathlib import Path

from lsp_client import Document, ResponseError

FILE = Path(__file__).parent / "typed.slang"
TOKEN = re.compile(r"\w+|\S")
AT_CURSOR = [
    "hover",
    "completion",
    "signatureHelp",
    "definition",
    "typeDefinition",
    "documentHighlight",
    "prepareCallHierarchy",
]
WHOLE_FILE = [
    "diagnostic",
    "documentSymbol",
    "semanticTokens/full",
    "inlayHint",
    "codeLens",
    "foldingRange",
    "documentLink",
]
DELETIONS = 60


def answers(document, cursor):
    with contextlib.suppress(ResponseError):
        document.ask("prepareRename", cursor)
    found = {method: document.ask(method, cursor) for method in AT_CURSOR}
    found["selectionRange"] = document.ask("selectionRange", positions=[document.position(cursor)])
    return found | {method: document.ask(method) for method in WHOLE_FILE}


def compare_with_cold(document, cold_client, cursor):
    cold = Document(cold_client, document.uri, document.text)
    assert answers(document, cursor) == answers(cold, cursor), document.text[:cursor] + "$0" + document.text[cursor:]
    cold.close()


def test_a_kernel_typed_token_by_token(client, start_server):
    text = FILE.read_text()
    document, cold = client.open("a.slang", ""), start_server().initialize()
    for token in TOKEN.finditer(text):
        document.splice(len(document.text), len(document.text), text[len(document.text) : token.end()])
        compare_with_cold(document, cold, token.end())
        if document.text.count("{") > document.text.count("}"):
            assert {"syntax-error", "invalid-macro-use"} & {d["code"] for d in document.diagnostics()}, document.text
    assert document.diagnostics() == []


def test_tokens_deleted_and_typed_again(client, start_server):
    document, cold = client.open("a.slang", FILE.read_text()), start_server().initialize()
    before = document.diagnostics()
    tokens = list(TOKEN.finditer(document.text))
    for token in random.Random(1).choices(tokens, k=DELETIONS):
        document.splice(token.start(), token.end(), "")
        compare_with_cold(document, cold, token.start())
        document.splice(token.start(), token.start(), token.group())
        assert document.diagnostics() == before


def test_a_file_that_holds_only_import(client):
    document = client.open("a.slang", "import")
    document.wait_for_codes("syntax-error")
    assert answers(document, 6)["hover"] is None
