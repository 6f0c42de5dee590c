"""A small editor, for tests that speak the protocol."""

import json
import os
import queue
import subprocess
import textwrap
import threading

PATIENCE_S = 120


class ResponseError(Exception):
    def __init__(self, error):
        super().__init__(error["message"])
        self.code = error["code"]


def frame(message):
    body = message if isinstance(message, bytes) else json.dumps({"jsonrpc": "2.0", **message}).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


class Client:
    def __init__(self, command, folder):
        self.folder = folder
        environment = {**os.environ, "SLANGLENS_CACHE": str(folder / ".cache")}
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
        self.received = []
        self.settings = {}
        self._inbox = queue.Queue()
        self._serial = 0
        threading.Thread(target=self._read, daemon=True).start()

    def initialize(self, capabilities=None, **options):
        options = {"slanglens": {"device": "cpu"}, **options}
        params = {"rootUri": self.folder.as_uri(), "capabilities": capabilities or {}, "initializationOptions": options}
        self.capabilities = self.request("initialize", params)["capabilities"]
        self.notify("initialized", {})
        return self

    def _read(self):
        length = 0
        for line in self.process.stdout:
            if line.lower().startswith(b"content-length"):
                length = int(line.split(b":")[1])
            elif not line.strip():
                self._inbox.put(json.loads(self.process.stdout.read(length)))
        self._inbox.put(None)

    def send(self, *messages):
        """Writes them all at once."""
        self.process.stdin.write(b"".join(map(frame, messages)))
        self.process.stdin.flush()

    def notify(self, method, params):
        self.send({"method": method, "params": params})

    def message(self, method, params):
        self._serial += 1
        return {"id": self._serial, "method": method, "params": params}

    def wait(self, wanted, since=0):
        """The first wanted message, among those from number `since` on."""
        while True:
            for message in self.received[since:]:
                if wanted(message):
                    return message
            since = len(self.received)
            message = self._inbox.get(timeout=PATIENCE_S)
            assert message is not None, f"the server ended with status {self.process.wait()}"
            self.received.append(message)
            if "method" in message and "id" in message:
                items = message.get("params", {}).get("items")
                self.send({"id": message["id"], "result": items and [self.settings.get(i["section"]) for i in items]})

    def result(self, request, since=0):
        response = self.wait(lambda m: "method" not in m and m["id"] == request["id"], since)
        if "error" in response:
            raise ResponseError(response["error"])
        return response["result"]

    def request(self, method, params):
        request, since = self.message(method, params), len(self.received)
        self.send(request)
        return self.result(request, since)

    def command_message(self, command):
        return self.message("workspace/executeCommand", {key: command[key] for key in ("command", "arguments")})

    def execute(self, command):
        request = self.command_message(command)
        self.send(request)
        return self.result(request)

    def open(self, name, source):
        """Opens a buffer, and leaves the disk as it is."""
        return Document(self, (self.folder / name).as_uri(), textwrap.dedent(source).removeprefix("\n"))

    def close(self):
        self.process.stdin.close()
        try:
            return self.process.wait(PATIENCE_S)
        finally:
            self.process.kill()


class Document:
    def __init__(self, client, uri, text):
        self.client, self.uri, self.text, self.version = client, uri, text, 1
        self.identifier = {"textDocument": {"uri": uri}}
        self._since = len(client.received)
        client.notify(
            "textDocument/didOpen", {"textDocument": {"uri": uri, "languageId": "slang", "version": 1, "text": text}}
        )

    def position(self, where):
        """Of an index into the text, or of the first occurrence of a string."""
        before = self.text[: self.text.index(where) if isinstance(where, str) else where]
        return {"line": before.count("\n"), "character": len(before.rpartition("\n")[2].encode("utf-16-le")) // 2}

    def index(self, position):
        lines = self.text.split("\n")
        start = lines[position["line"]].encode("utf-16-le")[: 2 * position["character"]].decode("utf-16-le")
        return sum(len(line) + 1 for line in lines[: position["line"]]) + len(start)

    def text_at(self, span):
        return self.text[self.index(span["start"]) : self.index(span["end"])]

    def change(self, changes):
        self.version += 1
        document = {"uri": self.uri, "version": self.version}
        self.client.notify("textDocument/didChange", {"textDocument": document, "contentChanges": changes})

    def apply(self, edits):
        """Applies the protocol's TextEdits as one change, from the last backwards."""
        changes = []
        for edit in sorted(edits, key=lambda e: self.index(e["range"]["start"]), reverse=True):
            start, end = self.index(edit["range"]["start"]), self.index(edit["range"]["end"])
            self.text = self.text[:start] + edit["newText"] + self.text[end:]
            changes.append({"range": edit["range"], "text": edit["newText"]})
        self.change(changes)

    def splice(self, start, end, new):
        self.apply([{"range": {"start": self.position(start), "end": self.position(end)}, "newText": new}])

    def replace(self, old, new):
        start = self.text.index(old)
        self.splice(start, start + len(old), new)

    def close(self):
        self.client.notify("textDocument/didClose", self.identifier)

    def ask(self, method, where=None, **more):
        position = {} if where is None else {"position": self.position(where)}
        return self.client.request(f"textDocument/{method}", {**self.identifier, **position, **more})

    def command(self, name, **argument):
        return self.client.execute({"command": f"slanglens.{name}", "arguments": [{"uri": self.uri, **argument}]})

    def diagnostics(self, until=lambda found: True):
        """Waits for some of this version to be published."""

        def wanted(message):
            params = message.get("params", {})
            is_current = (params.get("uri"), params.get("version")) == (self.uri, self.version)
            return (
                message.get("method") == "textDocument/publishDiagnostics"
                and is_current
                and until(params["diagnostics"])
            )

        message = self.client.wait(wanted, self._since)
        self._since = next(i for i, other in enumerate(self.client.received) if other is message)
        return message["params"]["diagnostics"]

    def wait_for_codes(self, *codes):
        return self.diagnostics(lambda found: tuple(d["code"] for d in found) == codes)

    def whole(self):
        return {"start": self.position(0), "end": self.position(len(self.text))}

    def actions(self, where):
        span = {"start": self.position(where), "end": self.position(where)}
        return {a["title"]: a for a in self.ask("codeAction", range=span, context={"diagnostics": []})}

    def results(self):
        """The line and label of each hint that shows a result."""
        return [
            (h["position"]["line"], h["label"]) for h in self.ask("inlayHint", range=self.whole()) if "kind" not in h
        ]
