"""What each fuzzer starts from: valid inputs, and a dictionary of words."""

import io
import json
import re
import struct
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]


def slang_files():
    return [path.read_bytes() for folder in ("examples", "tests") for path in sorted((ROOT / folder).rglob("*.slang"))]


def source():
    # In a file of launches, each paragraph that has one is a small program. It is quicker to run than the whole file.
    files = slang_files()
    paragraphs = [part for text in files for part in text.split(b"\n\n") if b"@run" in part]
    tokens = json.loads((ROOT / "grammar/src/node-types.json").read_text())
    directives = "define,undef,if,ifdef,elif,else,endif,include,line,pragma once,error".split(",")
    attributes = b" ".join(re.findall(rb"^\s*(\[[A-Za-z]+\])", b"\n".join(files), re.MULTILINE)).decode().split()
    return files + paragraphs, [
        *(token["type"] for token in tokens if not token["named"]),
        *(f"\n#{name} " for name in directives),
        *set(attributes),
        *["##", "__VA_ARGS__", "defined(", "__LINE__", "\\\n", "\r\n", "/*", "*/", "//", 'R"(', ')"', "\ufeff"],
    ]


def launch():
    texts = [*slang_files(), (ROOT / "docs/launches.md").read_bytes()]
    words = """<<< >>> .fwd .bwd .grad return global. zeros( ones( full( empty( arange( rand( randint( load(" .reshape(
        .transpose( inf nan true 0x 1e-3 18446744073709551616 \\" é"""
    lines = {line for text in texts for line in re.findall(rb"@(?:run|expect) (.{,200})", text)}
    return sorted(lines)[::4], [*words.split(), "\n// ", "\n// @expect ", "\r\n"]


def tensor_file():
    def written(write, *arrays, **options):
        write(file := io.BytesIO(), *arrays, **options)
        return file.getvalue()

    data = np.arange(6, dtype=np.float32).reshape(2, 3)
    arrays = [data, data.T, data.astype(">i8"), data.astype(bool), data.astype(np.float16), data[0, 0], data[:0]]
    entry = {"dtype": "F32", "shape": data.shape, "data_offsets": [0, data.nbytes]}
    header = json.dumps({"__metadata__": {"format": "pt"}, "a": entry}).encode()
    words = "'descr': 'shape': 'fortran_order': True <f8 |u1 BF16 BOOL I64 0, 4294967296, 9223372036854775807, -1 .npy"
    return [
        *(written(np.save, array) for array in arrays),
        written(np.lib.format.write_array, data, version=(2, 0)),
        *(written(write, a=data, b=data.T) for write in (np.savez, np.savez_compressed)),
        struct.pack("<Q", len(header)) + header + data.tobytes(),
    ], [*words.split(), "PK\x06\x06", "PK\x06\x07", "PK\x05\x06", "PK\x01\x02"]


def json_rpc():
    def frame(**message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)

    frames = [
        frame(id=1, method="textDocument/hover", params={"position": {"line": 0, "character": 1}}),
        frame(method="$/cancelRequest", params={"id": 1}),
        frame(method="textDocument/didChange", params={"contentChanges": [{"text": "é\n"}]}),
        frame(id="a", result=[None, True, 1.5]),
        b"Content-Type: application/vscode-jsonrpc; charset=utf-8\r\n" + frame(method="exit"),
    ]
    words = ["Content-Length: ", "\r\n\r\n", '"id":', '"method":', '"params":', '"error":', "null", "\\ud800", "1e999"]
    return [*frames, b"".join(frames)], words


TARGETS = {make.__name__: make for make in (source, launch, tensor_file, json_rpc)}
