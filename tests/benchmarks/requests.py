"""Every request and command of the server, through LSP, each right after an edit in a body. Each answer is checked."""

import json
import statistics
import subprocess
import time

import generated
from measuring import Table, peak_mebibytes

from lsp_client import frame  # isort: skip

TABS = {"tabSize": 4, "insertSpaces": True}
SCREEN_LINES = 60
WORKSPACE_FILES = 2_000
CAPABILITIES = {"textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": True}}}
# What an editor asks by itself after each keystroke.
AFTER_EACH_KEYSTROKE = (
    "semanticTokens/full/delta",
    "semanticTokens/range",
    "inlayHint",
    "codeLens",
    "documentSymbol",
    "foldingRange",
    "documentLink",
    "documentHighlight",
    "codeAction",
)


class Connection:
    """Unlike the tests' client, it parses an answer only once the clock has stopped."""

    def __init__(self, executable):
        self.process = subprocess.Popen([executable, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.serial = 0
        self.unanswered = set()
        self.published = b""

    def request(self, method, params):
        self.serial += 1
        self.unanswered.add(self.serial)
        return {"id": self.serial, "method": method, "params": params}

    def time(self, messages, is_wanted):
        """The milliseconds from sending the messages until the wanted one has arrived, and that one."""
        data = b"".join(map(frame, messages))
        arrived = []
        start = time.perf_counter()
        self.process.stdin.write(data)
        self.process.stdin.flush()
        while not (arrived and is_wanted(arrived[-1])):
            arrived.append(self.read())
        return (time.perf_counter() - start) * 1e3, json.loads(arrived[-1])

    def read(self):
        length = int(self.process.stdout.readline().split(b":")[1])
        body = self.process.stdout.read(length + 2)[2:]
        self.unanswered -= {serial for serial in self.unanswered if answers(body, serial)}
        if b"publishDiagnostics" in body[:80]:
            self.published = body
        return body

    def ask(self, method, params, before=()):
        request = self.request(method, params)
        elapsed, response = self.time([*before, request], lambda body: answers(body, request["id"]))
        assert "result" in response, (method, response)
        return elapsed, response["result"]


def answers(body, serial):
    key = b'"id":%d,' % serial
    return key in body[:40] or key in body[-40:]


class Editor:
    """Has one file open, and types in the body of the helper `shade{n}`."""

    def __init__(self, executable, file, n):
        self.n, self.uri, self.version, self.tokens = n, file.as_uri(), 1, ""
        self.document = {"textDocument": {"uri": self.uri}}
        self.text = (
            file.read_text() + "interface IAdded { int one(); }\nstruct Added : IAdded { int one() { return 1; } }\n"
        )
        self.start = self.text.index(f"#define SCALE_{n} ")
        self.typed = ""
        self.place = self.at("    float result")
        self.server = Connection(executable)
        params = {"rootUri": file.parent.as_uri(), "capabilities": CAPABILITIES}
        self.server.ask("initialize", params | {"initializationOptions": {"slanglens": {"device": "cpu"}}})
        opened = {"textDocument": {"uri": self.uri, "version": 1, "text": self.text}}
        self.opening, _ = self.server.time([{"method": "textDocument/didOpen", "params": opened}], self.is_published)

    def at(self, text):
        offset = self.text.index(text, self.start)
        return {"line": self.text.count("\n", 0, offset), "character": offset - self.text.rfind("\n", 0, offset) - 1}

    def is_published(self, body):
        return b"publishDiagnostics" in body[:80] and b'"version":%d}' % self.version in body[-40:]

    def settle(self):
        while self.server.unanswered or not self.is_published(self.server.published):
            self.server.read()
        time.sleep(0.02)

    def edit(self, text=None):
        self.version += 1
        text = text or f"float typed{self.version} = total;"
        span = {"start": self.place, "end": self.place | {"character": len(self.typed)}}
        self.typed = text
        document = {"uri": self.uri, "version": self.version}
        params = {"textDocument": document, "contentChanges": [{"range": span, "text": text}]}
        return {"method": "textDocument/didChange", "params": params}

    def cursor(self, back=0):
        return self.document | {"position": self.place | {"character": len(self.typed) - back}}

    def document_requests(self):
        """For each, its parameters and a part of the right answer."""
        n, line = self.n, self.place["line"]
        top = max(line - SCREEN_LINES // 2, 0)
        screen = {"start": {"line": top, "character": 0}, "end": {"line": top + SCREEN_LINES, "character": 0}}
        call, struct = {"position": self.at(f"shade{n}(value)")}, {"position": self.at("Added :")}
        return {
            "hover": ({"position": self.at("total += lerp")}, "float total"),
            "signatureHelp": ({"position": self.at("0.0, 1.0, direction")}, "lerp"),
            "definition": (call, self.uri),
            "typeDefinition": ({"position": self.at("sample.energy")}, self.uri),
            "selectionRange": ({"positions": [call["position"]]}, "parent"),
            "prepareRename": (call, "start"),
            "prepareCallHierarchy": (call, f"shade{n}"),
            "prepareTypeHierarchy": (struct, "Added"),
            "documentHighlight": (call, "range"),
            "documentLink": ({}, "["),
            "inlayHint": ({"range": screen}, "written"),
            "codeAction": ({"range": {"start": self.place, "end": self.place}, "context": {"diagnostics": []}}, "Run"),
            "diagnostic": ({}, "items"),
            "semanticTokens/range": ({"range": screen}, "data"),
            "semanticTokens/full": ({}, "data"),
            "semanticTokens/full/delta": ({}, "edits"),
            "documentSymbol": ({}, f"kernel{n}"),
            "codeLens": ({}, "Run"),
            "foldingRange": ({}, "startLine"),
            "rangeFormatting": ({"range": screen, "options": TABS}, "newText"),
            "formatting": ({"options": TABS}, "newText"),
            "references": (call | {"context": {"includeDeclaration": True}}, self.uri),
            "implementation": ({"position": self.at("IAdded {")}, self.uri),
            "rename": (call | {"newName": "renamed"}, "renamed"),
        }

    def other_requests(self):
        def item(method, text):
            return {
                "item": self.server.ask(f"textDocument/{method}", self.document | {"position": self.at(text)})[1][0]
            }

        helper = item("prepareCallHierarchy", f"shade{self.n}(value)")
        everywhere = self.document | {"position": self.at("cudaThreadIdx"), "context": {"includeDeclaration": False}}
        return {
            "completionItem/resolve": ({"label": "lerp", "data": "library"}, "documentation"),
            "callHierarchy/outgoingCalls": (helper, "energy"),
            "callHierarchy/incomingCalls": (helper, f"kernel{self.n}"),
            "typeHierarchy/supertypes": (item("prepareTypeHierarchy", "Added :"), "IAdded"),
            "typeHierarchy/subtypes": (item("prepareTypeHierarchy", "IAdded {"), "Added"),
            "workspace/symbol": ({"query": f"shade{self.n}"}, f"shade{self.n}"),
            "textDocument/references, of a name that every kernel uses": (everywhere, self.uri),
        }

    def commands(self):
        file, launch = {"uri": self.uri}, {"uri": self.uri, "line": self.at("// @run")["line"]}
        return {
            "listRuns": (file, "kernel"),
            "run": (launch, "'passed': True"),
            "runAgain": (file, "'passed': True"),
            "lastRun": (file, "stale"),
            "toggleLive": (launch, "live"),
            "stop": (file, "None"),
            "clearResults": (file, "None"),
            "emit": (file | {"target": "cuda"}, "__global__"),
            "addSearchPath": (file | {"folder": "/searched"}, "None"),
            "addMacro": (file | {"value": "1"}, "None"),
        }

    def ask(self, method, params, expected, edit=None):
        known = {"previousResultId": self.tokens} if method.endswith("delta") else {}
        elapsed, result = self.server.ask(method, params | known, [edit or self.edit()])
        self.settle()
        assert expected in str(result), (method, str(result)[:200])
        if isinstance(result, dict):
            self.tokens = result.get("resultId", self.tokens)
        return elapsed

    def complete(self, text, expected):
        edit = self.edit(f"float typed{self.version} = {text}")
        return self.ask("textDocument/completion", self.cursor(), expected, edit)

    def offer_fixes(self):
        edit = self.edit(f"float typed{self.version} = valu;")
        position = self.cursor(2)["position"]
        params = self.document | {"range": {"start": position, "end": position}, "context": {"diagnostics": []}}
        return self.ask("textDocument/codeAction", params, "Run", edit)

    def diagnose(self):
        elapsed, _ = self.server.time([self.edit()], self.is_published)
        self.settle()
        return elapsed

    def hover_while_busy(self, requests, edits_again):
        """The editor's own requests of the last keystroke are still being answered."""
        automatic = [
            self.server.request(f"textDocument/{name}", self.document | requests[name][0])
            for name in AFTER_EACH_KEYSTROKE
        ]
        self.server.time([self.edit(), *automatic], self.is_published)
        before = [self.edit()] if edits_again else []
        elapsed, result = self.server.ask("textDocument/hover", self.cursor(2), before)
        self.settle()
        assert "float total" in str(result)
        return elapsed


def time_editor(editor, repeats):
    rows = {"open to diagnostics": editor.opening}

    def add(name, work, *arguments, tries=repeats):
        rows[name] = statistics.median(work(*arguments) for _ in range(tries))

    requests = editor.document_requests()
    add("edit to diagnostics", editor.diagnose)
    add("hover, while the editor's own requests go on", editor.hover_while_busy, requests, False)
    add("the same, after one more keystroke", editor.hover_while_busy, requests, True)
    add("completion of a member", editor.complete, "sample.", "weight")
    add("completion of a name", editor.complete, "tot", "total")
    add("completion of a name that thousands match", editor.complete, "s", "sample")
    add("completion with nothing typed", editor.complete, "", "total")
    add("`codeAction` on an unknown name", editor.offer_fixes)
    for name, (params, expected) in requests.items():
        add(f"`{name}`", editor.ask, f"textDocument/{name}", editor.document | params, expected)
    for name, (params, expected) in editor.other_requests().items():
        method, comma, remark = name.partition(",")
        add(f"`{method}`{comma}{remark}", editor.ask, method, params, expected)
    rows["peak memory so far, MiB"] = peak_mebibytes(editor.server.process)
    for name, (argument, expected) in editor.commands().items():

        def execute(name=name, argument=argument, expected=expected):
            arguments = [argument | {"name": f"ADDED{editor.version}"}]
            return editor.ask(
                "workspace/executeCommand", {"command": f"slanglens.{name}", "arguments": arguments}, expected
            )

        add(f"`slanglens.{name}`", execute, tries=min(repeats, 2))
    rows["peak memory, MiB"] = peak_mebibytes(editor.server.process)
    editor.server.process.stdin.close()
    editor.server.process.stdout.read()
    editor.server.process.wait()
    return rows


def measure(options):
    def folder(name):
        (options.scratch / name).mkdir()
        return options.scratch / name

    def file_of(lines):
        return generated.write_file(folder(f"file{lines}"), lines), lines // generated.GROUP_LINES // 2

    n = WORKSPACE_FILES // 16
    subjects = {
        "200 lines": file_of(200),
        "100,000 lines": file_of(100_000),
        f"{WORKSPACE_FILES:,} files": (
            generated.write_workspace(folder("many"), WORKSPACE_FILES) / f"part{n}.slang",
            n,
        ),
    }
    columns = [time_editor(Editor(options.slanglens, *subject), options.repeats) for subject in subjects.values()]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    yield Table("ms from an edit to the answer", list(subjects), rows)
