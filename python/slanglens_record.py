#!/usr/bin/env python3
"""Runs a slangtorch program unchanged, and records its kernel launches for slanglens.

Each launch gives an .npz file with its tensors as they were before it, and a .txt file with an @run line and a command
that repeat it.
"""

import argparse
import functools
import importlib.abc
import importlib.machinery
import inspect
import itertools
import os
import re
import runpy
import shlex
import sys
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

FUNCTION_INFO = "__funcinfo__"
TYPE_INFO = "__typeinfo__"


def say(text: str) -> None:
    print(f"slanglens-record: {text}", file=sys.stderr)


@dataclass(frozen=True)
class Source:
    """A call of `loadModule`: the Slang file, and the options of slanglens that read it in the same way."""

    path: Path
    options: tuple[str, ...]

    @staticmethod
    def from_arguments(given: dict[str, Any]) -> "Source":
        options = [f"-D{name}={value}" for name, value in dict(given.get("defines") or {}).items()]
        options += [f"-I{os.path.abspath(folder)}" for folder in given.get("includePaths") or ()]
        options += ["--fast-math"] if given.get("cudaFastMath") else []
        return Source(Path(given["fileName"]).resolve(), tuple(options))


class Arguments:
    """A launch's arguments, from the form in which slangtorch hands them to the compiled module.

    Numbers are written out, since only the kernel knows their types. Tensors go into `tensors`, by name.
    """

    LOAD = "\0"  # stands for `load("FILE")`, whose path depends on where the launch is written

    def __init__(self, module: Any, names: Sequence[str], types: Sequence[str], values: Sequence[Any]) -> None:
        self.module = module
        self.tensors: dict[str, Any] = {}
        written = {name: self.value(name, kind, value) for name, kind, value in zip(names, types, values, strict=True)}
        # One unnamed `load` gives every argument that is a tensor.
        self.parts = [self.LOAD] * any(name in self.tensors for name in written)
        self.parts += [f"{name} = {text}" for name, text in written.items() if name not in self.tensors]

    def text(self, path: str) -> str:
        return ", ".join(self.parts).replace(self.LOAD, f'load("{path}")')

    def value(self, name: str, kind: str, value: Any) -> str:
        if hasattr(value, "detach"):
            return self.tensor(name, value)
        if not isinstance(value, tuple | list):
            return self.number(name, value)
        if kind.startswith("DiffTensorView"):
            return self.pair(name, value[0], value[1][0])
        if kind.startswith("_VectorStorage_"):
            return self.items(name, "", value[0])
        if shape := re.match(r"_MatrixStorage_.*?(\d+)x(\d+)", kind):
            return f"{self.items(name, '', value[0])}.reshape({shape[1]}, {shape[2]})"
        if kind == "Array":
            return self.items(name, self.element_type(name, value), value)
        fields = self.fields(kind)
        if not fields:
            return self.items(name, "", value)
        if kind.startswith("Array_"):
            return self.items(name, fields["type"], value)
        members = zip(fields, value, strict=True)
        return "{" + ", ".join(f"{f} = {self.value(f'{name}.{f}', fields[f], item)}" for f, item in members) + "}"

    def fields(self, kind: str) -> dict[str, str]:
        """The type of each field of a struct; for an array, its "type" and "size"."""
        describe = getattr(self.module, TYPE_INFO + kind, None)
        return dict(zip(*describe(), strict=True)) if describe else {}

    def element_type(self, name: str, values: Sequence[Any]) -> str:
        """A parameter's type is just "Array", so this looks among the module's arrays of structs for one that fits."""
        if not isinstance(values[0], tuple | list):
            return ""
        kinds = [each.removeprefix(TYPE_INFO) for each in dir(self.module) if each.startswith(TYPE_INFO + "Array_")]
        elements = {array["type"] for array in map(self.fields, kinds) if int(array["size"]) == len(values)}
        fitting = [kind for kind in elements if len(self.fields(kind)) == len(values[0])]
        if len(fitting) > 1:
            raise TypeError(f"'{name}' may be an array of {' or '.join(sorted(fitting))}")
        return fitting[0] if fitting else ""

    def items(self, name: str, kind: str, values: Sequence[Any]) -> str:
        return "[" + ", ".join(self.value(f"{name}.{i}", kind, item) for i, item in enumerate(values)) + "]"

    def number(self, name: str, value: Any) -> str:
        value = value.item() if hasattr(value, "item") else value
        if isinstance(value, bool):
            return str(value).lower()
        if isinstance(value, int | float):
            return repr(int(value) if isinstance(value, int) else value)
        raise TypeError(f"'{name}' is a {type(value).__name__}")

    def tensor(self, name: str, tensor: Any) -> str:
        tensor = tensor.detach().cpu()
        # NumPy has no bfloat16, and slanglens takes float32 for it.
        self.tensors[name] = (tensor.float() if str(tensor.dtype) == "torch.bfloat16" else tensor).numpy()
        return self.LOAD

    def pair(self, name: str, primal: Any, gradient: Any) -> str:
        # For a gradient that was left out, slangtorch passes one unwritten element.
        if gradient is None or gradient.shape != primal.shape:
            return self.tensor(name, primal)
        return f"({self.tensor(name, primal)}, {self.tensor(name + '.grad', gradient)})"


def dimensions(size: Sequence[int]) -> str:
    return str(size[0]) if tuple(size[1:]) == (1, 1) else str(tuple(size))


class Recorder:
    def __init__(self, folder: Path, kernels: Sequence[str], skip: int, count: int) -> None:
        self.folder, self.kernels, self.wanted = folder, kernels, range(skip, skip + count)
        self.launches: Counter[tuple[Source, str]] = Counter()
        self.recorded = 0
        # PyTorch runs backward passes on threads of its own.
        self.lock = threading.Lock()
        self.loading = threading.local()

    def patch(self, slangtorch: Any) -> None:
        load, wrap = slangtorch.loadModule, slangtorch.wrapModule

        @functools.wraps(load)
        def load_module(*arguments: Any, **keywords: Any) -> Any:
            given = inspect.signature(load).bind(*arguments, **keywords)
            given.apply_defaults()
            self.loading.source = Source.from_arguments(given.arguments)
            return load(*arguments, **keywords)

        slangtorch.loadModule = load_module
        slangtorch.wrapModule = lambda module: wrap(self.watched(module, self.loading.source))

    def watched(self, module: Any, source: Source) -> ModuleType:
        """A copy of the compiled module whose kernels are recorded. slangtorch keeps the original for later loads."""
        copy = ModuleType(module.__name__)
        vars(copy).update(vars(module))
        for kernel in [name.removeprefix(FUNCTION_INFO) for name in dir(module) if name.startswith(FUNCTION_INFO)]:
            names, types, forward, backward = getattr(module, FUNCTION_INFO + kernel)()
            read = functools.partial(Arguments, module, names[2:], types)
            for symbol, target in ((kernel, kernel), (forward, kernel + ".fwd"), (backward, kernel + ".bwd")):
                if symbol and (not self.kernels or target in self.kernels):
                    setattr(copy, symbol, functools.partial(self.launch, getattr(module, symbol), source, target, read))
        return copy

    def launch(
        self, kernel: Callable[..., Any], source: Source, target: str, read: Callable[..., Arguments], *given: Any
    ) -> Any:
        block, grid, *values = given
        with self.lock:
            if self.launches[source, target] in self.wanted:
                try:
                    self.save(source, target, f"<<<{dimensions(grid)}, {dimensions(block)}>>>", read(values))
                except Exception as error:  # the user's program must go on
                    say(f"cannot record {target}: {error}")
            self.launches[source, target] += 1
        return kernel(*given)

    def save(self, source: Source, target: str, geometry: str, arguments: Arguments) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        paths = (self.folder / f"{target}-{number}.npz" for number in itertools.count(1))
        path = next(each for each in paths if not each.exists())
        write_npz(path, arguments.tensors)
        line = f"// @run {target}{geometry}({arguments.text(os.path.relpath(path, source.path.parent))})"
        launch = f"{target}{geometry}({arguments.text(str(path))})"
        text = f"{line}\n{shlex.join(['slanglens', 'run', str(source.path), launch, *source.options])}"
        path.with_suffix(".txt").write_text(text + "\n", encoding="utf-8")
        self.recorded += 1
        say(f"recorded {target} of {source.path.name}\n{text}")


def write_npz(path: Path, tensors: dict[str, Any]) -> None:
    # Imported late, as torch is. `numpy.savez` would take an argument called `file` for its own.
    import zipfile

    import numpy

    with zipfile.ZipFile(path, "x") as archive:
        for name, array in tensors.items():
            with archive.open(name + ".npy", "w", force_zip64=True) as member:
                numpy.save(member, array, allow_pickle=False)


class PatchOnImport(importlib.abc.MetaPathFinder):
    """Waits for the program's own import, since it may first set variables that torch reads."""

    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        spec = importlib.machinery.PathFinder.find_spec(name, path) if name == "slangtorch.slangtorch" else None
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_patch(module: ModuleType) -> None:
                execute(module)
                self.recorder.patch(module)

            spec.loader.exec_module = execute_and_patch  # type: ignore[method-assign]
        return spec


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="slanglens-record", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("-o", "--output", type=Path, default="recordings", metavar="DIR", help="'recordings' by default")
    add("--kernel", action="append", default=[], metavar="NAME", help="only this one, such as square or square.bwd")
    add("--skip", type=int, default=0, metavar="N", help="pass over each kernel's first N launches")
    add("--count", type=int, default=1, metavar="N", help="record N launches of each kernel; 1 by default")
    add("program", metavar="PROGRAM", help="a Python file")
    add("arguments", nargs=argparse.REMAINDER, metavar="...", help="its arguments")
    options = parser.parse_args()
    if options.skip < 0 or options.count < 1:
        parser.error("--skip must be 0 or more, and --count 1 or more")
    if not os.path.isfile(options.program):
        parser.error(f"there is no file '{options.program}'")
    return options


def main() -> None:
    options = parse_options()
    recorder = Recorder(options.output.resolve(), options.kernel, options.skip, options.count)
    sys.meta_path.insert(0, PatchOnImport(recorder))
    sys.argv = [options.program, *options.arguments]
    sys.path[0] = str(Path(options.program).resolve().parent)
    try:
        runpy.run_path(os.path.abspath(options.program), run_name="__main__")
    finally:
        if not recorder.recorded:
            say("recorded nothing; only launches of [AutoPyBindCUDA] kernels are seen, not [TorchEntryPoint] calls")


if __name__ == "__main__":
    main()
