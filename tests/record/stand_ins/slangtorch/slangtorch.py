"""The shape of slangtorch 1.3. Its kernels take their arguments in the compiled module's form, and fill tensors with -1."""

from types import ModuleType, SimpleNamespace

# What slangc's bindings say of ../../kernels.slang: names, types, and the two derivatives.
KERNELS = {
    "scale": (("x", "y"), ("DiffTensorView", "DiffTensorView"), "scale_fwd_diff", "scale_bwd_diff"),
    "mix": (("layers", "tint", "turn", "isOn", "file"), ("Array", "", "", "", ""), "", ""),
}
TYPES = {"Layer": (("weights", "bias"), ("", "")), "Array_Layer_2": (("type", "size"), ("Layer", "2"))}


def overwrite(*values):
    for value in values:
        if isinstance(value, tuple):
            overwrite(*value)
        elif hasattr(value, "array"):
            value.array[...] = -1


compiled = ModuleType("compiled")
for kernel, (names, *rest) in KERNELS.items():
    info = (("__blockSize", "__gridSize", *names), *rest)
    vars(compiled).update({f"__funcinfo__{kernel}": lambda info=info: info})
    vars(compiled).update({symbol: overwrite for symbol in (kernel, *rest[1:]) if symbol})
vars(compiled).update({f"__typeinfo__{name}": lambda info=info: info for name, info in TYPES.items()})


def wrapModule(module):
    def launcher(symbol, names):
        def call(**given):
            values = [given[name] for name in names]
            return SimpleNamespace(
                launchRaw=lambda blockSize, gridSize: getattr(module, symbol)(blockSize, gridSize, *values)
            )

        return call

    wrapped = SimpleNamespace()
    for kernel, (names, _, _, backward) in KERNELS.items():
        setattr(wrapped, kernel, launcher(kernel, names))
        getattr(wrapped, kernel).bwd = launcher(backward, names)
    return wrapped


def loadModule(fileName, skipSlang=None, verbose=False, defines=None, includePaths=(), cudaFastMath=True):
    return wrapModule(compiled)
