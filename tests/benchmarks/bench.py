"""Measures slanglens beside the official tools, in one run, and prints Markdown tables."""

import argparse
import importlib
import os
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from measuring import ROOT

# Each is a module here whose `measure(options)` yields tables.
SECTIONS = ("editing", "checking", "requests", "commands", "cubins", "kernel_cost", "executor", "launches")


def absolute(text):
    return Path(text).resolve()


def parse_options():
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("files", nargs="*", type=absolute, help="kernel files; by default, the examples")
    parser.add_argument("--only", type=lambda text: text.split(","), default=SECTIONS, help=", ".join(SECTIONS))
    parser.add_argument("--project", action="append", default=[], type=absolute, help="a folder to check as a whole")
    parser.add_argument("-D", action="append", default=[], dest="macros", metavar="NAME=VALUE")
    parser.add_argument("-I", action="append", default=[], dest="folders", type=absolute, metavar="FOLDER")
    parser.add_argument("--repeats", type=int, default=9, help="the tries of which a median is taken")
    parser.add_argument("--slanglens", type=absolute, default=os.environ.get("SLANGLENS", ROOT / "build/slanglens"))
    parser.add_argument("--slangc", type=absolute, default=shutil.which("slangc"))
    parser.add_argument("--slangd", type=shlex.split, help="by default, started from the library beside slangc")
    options = parser.parse_args()
    if unknown := set(options.only) - set(SECTIONS):
        parser.error(f"no section is named {', '.join(unknown)}")
    if not options.slangc:
        parser.error("slangc is not on PATH; name it with --slangc")
    options.files = options.files or sorted((ROOT / "examples").glob("*.slang"))
    options.slangd = options.slangd or [sys.executable, Path(__file__).with_name("slangd.py"), options.slangc.parent]
    # slanglens and slangc spell these alike.
    options.flags = [f"-D{macro}" for macro in options.macros] + [f"-I{folder}" for folder in options.folders]
    return options


def main():
    options = parse_options()
    for name in options.only:
        with tempfile.TemporaryDirectory() as scratch:
            options.scratch = Path(scratch)
            os.environ["SLANGLENS_CACHE"] = str(options.scratch / "cache")
            print(f"## {name}\n", flush=True)
            for table in importlib.import_module(name).measure(options):
                print(table, end="\n\n", flush=True)


if __name__ == "__main__":
    main()
