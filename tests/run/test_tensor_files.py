"""Tensors in and out: files as NumPy writes them, and text as NumPy prints it."""

import json
import resource
import signal
import struct

import numpy as np
import pytest

TYPES = {
    "bool": "bool",
    "int8": "int8_t",
    "uint8": "uint8_t",
    "int16": "int16_t",
    "uint16": "uint16_t",
    "int32": "int",
    "uint32": "uint",
    "int64": "int64_t",
    "uint64": "uint64_t",
    "float16": "half",
    "float32": "float",
    "float64": "double",
}
KEEP = "[CUDAKernel] void keep(TensorView<float> t) {}"
DATA = np.arange(24, dtype=np.float32).reshape(2, 3, 4)


def write_safetensors(path, **arrays):
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for name, array in arrays.items():
        header[name] = {"dtype": "F32", "shape": array.shape, "data_offsets": [len(data), len(data) + array.nbytes]}
        data += array.tobytes()
    text = json.dumps(header).encode()
    path.write_bytes(struct.pack("<Q", len(text)) + text + data)


def write_version(version):
    def write(path):
        with path.open("wb") as file:
            np.lib.format.write_array(file, DATA, version)

    return write


WRITERS = {
    "plain.npy": lambda path: np.save(path, DATA),
    "fortran.npy": lambda path: np.save(path, np.asfortranarray(DATA)),
    "big-endian.npy": lambda path: np.save(path, DATA.astype(">f4")),
    "version 2.npy": write_version((2, 0)),
    "versión 3.npy": write_version((3, 0)),
    "stored.npz": lambda path: np.savez(path, other=DATA + 1, t=DATA),
    "compressed.npz": lambda path: np.savez_compressed(path, other=DATA + 1, t=np.asfortranarray(DATA)),
    "model.safetensors": lambda path: write_safetensors(path, other=DATA + 1, t=DATA),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_form_gives_the_same_tensor(slanglens, name):
    WRITERS[name](slanglens.folder / name)
    assert slanglens.run(KEEP, f'keep(t = load("{name}"))', "--save", "out").diagnostics == []
    np.testing.assert_array_equal(np.load(slanglens.folder / "out/t.npy"), DATA, strict=True)


@pytest.mark.parametrize("name", ["plain.npy", "compressed.npz", "model.safetensors"])
def test_a_file_cut_short_is_refused(slanglens, name):
    WRITERS[name](slanglens.folder / name)
    whole = (slanglens.folder / name).read_bytes()
    lengths = [*range(0, len(whole), 13), len(whole) - 7]
    for length in lengths:
        (slanglens.folder / str(length)).write_bytes(whole[:length])
    launches = "".join(f'// @run keep(t = load("{length}"))\n' for length in lengths)
    marks = slanglens.run(launches + KEEP, command="test").marks
    assert [code for _, code in marks] == ["unreadable-file"] * len(lengths)


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.zeros(2), "'t' holds float (float32), but 'x.npy' holds float64"),
        (np.zeros(2, np.int32), "'t' holds float (float32), but 'x.npy' holds int32"),
        (np.array([{}]), "its elements are of type '|O'"),
        (np.zeros(2, np.complex64), "its elements are of type '<c8'"),
        (np.zeros(2, [("a", "f4")]), "it holds records"),
    ],
)
def test_other_element_types_are_refused_before_the_launch(slanglens, array, message):
    np.save(slanglens.folder / "x.npy", array)
    result = slanglens.run(KEEP, 'keep(t = load("x.npy"))')
    assert message in result.errors[0]["message"] and "runs" not in result.json


def test_paths_in_comments_are_relative_to_the_file(slanglens):
    slanglens.write("sub/a.slang", f'// @run keep(t = load("x.npy"))\n// @expect t = load("wide.npy")\n{KEEP}')
    np.save(slanglens.folder / "sub/x.npy", np.float32([0.1]))
    np.save(slanglens.folder / "sub/wide.npy", np.float64([0.1]))
    np.save(slanglens.folder / "x.npy", np.float32([2]))
    assert slanglens("test", "--device", "cpu").json["runs"][0]["expectationsMet"] == 1
    assert slanglens("run", "sub/a.slang", 'keep(t = load("x.npy"))', "--device", "cpu").values == {"t": "[2.]"}


def test_one_file_binds_all_arguments(slanglens):
    source = """
        struct Model { DiffTensorView weights; float scale; }
        [CUDAKernel] [Differentiable]
        void apply(Model model, DiffTensorView y, int n) { y[0] = model.weights[n] * model.scale; }
    """
    arrays = {"model.weights": [1, 2], "model.scale": 3, "y": [0], "y.grad": [10]}
    np.savez(slanglens.folder / "all.npz", n=np.int32(0), **{name: np.float32(value) for name, value in arrays.items()})
    values = slanglens.run(source, 'apply.bwd(load("all.npz"), n = 1)').values
    assert (values["y"], values["model.weights.grad"]) == ("[6.]", "[ 0. 30.]")


def test_buffers_of_bytes_and_structs_take_raw_files(slanglens):
    source = """
        struct Pair { float a; float b; }
        RWByteAddressBuffer raw;
        StructuredBuffer<Pair> pairs;
        StructuredBuffer<float2x2> matrices;
        [numthreads(1, 1, 1)] void f() { raw.Store<float>(4, pairs[1].a + matrices[0][1][1]); }
    """
    np.save(slanglens.folder / "x.npy", np.float32([1, 2, 3, 4]))
    values = slanglens.run(source, 'f(raw = load("x.npy"), pairs = load("x.npy"), matrices = load("x.npy"))').values
    assert (values["raw"], values["pairs.b"]) == ("[1. 7. 3. 4.]", "[2. 4.]")


def test_a_failed_save_leaves_the_old_file(slanglens):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    old = slanglens.write("out/t.npy", "old")
    words = ["run", slanglens.write("a.slang", KEEP), "keep(t = ones(1000))", "--save", "out", "--device", "cpu"]
    assert slanglens(*words, preexec_fn=limit_file_size).errors[0]["code"] == "unwritable-file"
    assert list(old.parent.iterdir()) == [old] and old.read_text() == "old"


def arrays_of(dtype):
    random = np.random.default_rng(1)
    for shape in [(), (0,), (3,), (40,), (2, 30), (2, 2, 3), (1001,), (40, 40), (11, 10, 10), (2, 1, 2, 1, 2)]:
        yield np.asarray(random.integers(0, 2 if dtype == "bool" else 120, shape), dtype)
        if dtype.startswith("int"):
            yield np.asarray(random.integers(-120, 120, shape), dtype)
        if dtype.startswith("float"):
            for scale in [1, 1e-6, 900] + [1e7, 1e30] * (dtype != "float16"):
                yield np.asarray(random.standard_normal(shape) * scale, dtype)
            yield np.asarray(random.integers(1, 80, shape) / 8, dtype)
    if dtype.startswith("float"):
        for values in [[np.nan, 1.5], [-np.inf, 1], [np.nan], [0.0, -0.0], [1e-5, 1, np.inf], [0.1, 0.25]]:
            yield np.array(values, dtype)


@pytest.mark.parametrize("dtype", TYPES)
def test_tensors_print_as_numpy_prints_them(slanglens, dtype):
    arrays = {f"t{index}": array for index, array in enumerate(arrays_of(dtype))}
    np.savez(slanglens.folder / "all.npz", **arrays)
    parameters = ", ".join(f"TensorView<{TYPES[dtype]}> {name}" for name in arrays)
    result = slanglens.run(f"[CUDAKernel] void f({parameters}) {{}}", 'f(load("all.npz"))', "--save", "out")
    for name, array in arrays.items():
        assert result.values[name] == str(array[()])
        np.testing.assert_array_equal(np.load(slanglens.folder / f"out/{name}.npy"), array, strict=True)
