"""Each language feature gives its fixture's values, and what cannot run gets an error on the user's line."""

from pathlib import Path

import pytest

FIXTURES = sorted(Path(__file__).parent.glob("*.slang"))

# Each program is launched as `f()`, and the error belongs on the line that ends in `// here`.
CANNOT_RUN = {
    "recursion": (
        "unsupported",
        "calls itself",
        """
        interface IStep { int next(int n); }
        int walk<T : IStep>(T step, int n) { return n > 0 ? step.next(n - 1) : 0; }
        struct Down : IStep {
            int next(int n) { return walk(this, n); } // here
        }
        int f(int n) { return walk(Down(), n); }
        """,
    ),
    "inline CUDA given nothing": (
        "unsupported",
        "has no value",
        """
        void nothing() {}
        void f() { __intrinsic_asm "g($0)", nothing(); } // here
        """,
    ),
    "endless values": (
        "limit-exceeded",
        "without end",
        """
        int deeper<let N : int>() { return deeper<N + 1>() + deeper<N + 2>(); } // here
        int f() { return deeper<0>(); }
        """,
    ),
    "endless types": (
        "limit-exceeded",
        "without end",
        """
        struct Two<T> { }
        int deeper<T>(T x) { return deeper(Two<T>()); } // here
        int f() { return deeper(1); }
        """,
    ),
    "huge array": (
        "limit-exceeded",
        "1 GiB",
        """
        float last<let N : int>(int i) {
            float values[N * N] = {}; // here
            return values[i];
        }
        float f(int i) { return last<40000>(i); }
        """,
    ),
    "static assertion": (
        "static-assertion",
        "too wide",
        """
        void narrow<T>() {
            static_assert(sizeof(T) <= 4, "too wide"); // here
        }
        void f() { narrow<int>(); narrow<double>(); }
        """,
    ),
    "texture": (
        "unsupported",
        "not supported",
        """
        Texture2D<float> image;
        float f() {
            return image.Load(int3(0)); // here
        }
        """,
    ),
    "undefined function": (
        "unsupported",
        "nothing defines it",
        """
        extern int elsewhere();
        int f() {
            return elsewhere(); // here
        }
        """,
    ),
    "interface inside itself": (
        "unsupported",
        "would contain itself",
        """
        interface INode { int size(); }
        struct Link : INode { INode next; int size() { return 1; } }
        int f(Link link) { INode node = link; return node.size(); } // here
        """,
    ),
    "bytes of a tensor": (
        "unsupported",
        "as bytes",
        """
        uint f(TensorView<float> t) {
            return reinterpret<uint>(t); // here
        }
        """,
    ),
    "macro in inline CUDA": (
        "unsupported",
        "does not have",
        """
        int f(int x) {
            __intrinsic_asm "$0 + $1"; // here
        }
        """,
    ),
    "endless constants": (
        "limit-exceeded",
        "chain of more than",
        """
        struct S<let N : int> { static const float c = S<N + 1>.c + S<N + 2>.c; } // here
        float f() { return S<0>.c; }
        """,
    ),
    "a method as a kernel": (
        "unsupported",
        "make it 'static'",
        """
        struct S {
            [numthreads(1, 1, 1)] void f() { } // here
        }
        """,
    ),
    "graphics system value": (
        "unsupported",
        "SV_Position",
        """
        [numthreads(1, 1, 1)]
        void f(float4 at : SV_Position) { } // here
        """,
    ),
}


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.stem)
def test_fixture_gives_its_expected_values(slanglens, fixture):
    assert "// @expect" in fixture.read_text(encoding="utf-8")
    assert slanglens("test", fixture, "--device", "cpu").errors == []


def test_a_long_chain_of_constants(slanglens):
    chain = "".join(f"static const int c{n + 1} = c{n} + 1;\n" for n in range(100))
    source = f"static const int c0 = 1;\n{chain}// @run f()\n// @expect return = 101\nint f() {{ return c100; }}"
    assert slanglens("test", slanglens.write("chain.slang", source), "--device", "cpu").errors == []


@pytest.mark.parametrize("read", ["t[i]", "b[i]", "local[i]", "t[i] * 0"])
def test_a_read_is_checked_though_its_value_is_unused(slanglens, read):
    source = f"""
        void f(TensorView<int> t, StructuredBuffer<int> b, int i) {{
            int local[2] = {{ 1, 2 }};
            int unused = {read};
        }}
        """
    file = slanglens.write("unused.slang", source)
    for index, marks in ((1, []), (2, [(3, "out-of-bounds")])):
        assert slanglens("run", file, f"f(t = [1, 2], b = [1, 2], i = {index})", "--device", "cpu").marks == marks


@pytest.mark.parametrize("name", CANNOT_RUN)
def test_what_cannot_run_is_reported_on_the_users_line(slanglens, name):
    code, words, source = CANNOT_RUN[name]
    file = slanglens.write("kernel.slang", source)
    lines = file.read_text(encoding="utf-8").splitlines()
    line = next(number for number, text in enumerate(lines, 1) if text.endswith("// here"))
    [error] = slanglens("run", file, "f()", "--device", "cpu").errors
    assert (Path(error["file"]).name, error["line"], error["code"]) == (file.name, line, code)
    assert words in error["message"]


def test_a_long_tuple_keeps_each_element(slanglens):
    source = f"""
        // @run f()
        // @expect return = [299, 280]
        int last<each T : __BuiltinIntegerType>(expand each T all) {{ int n = 0; expand n = (each all).toInt(); return n; }}
        int2 f() {{ let t = makeTuple({", ".join(map(str, range(300)))}); return int2(last(expand each t), t._280); }}
    """
    result = slanglens("test", slanglens.write("a.slang", source), "--device", "cpu")
    assert (result.errors, result.json["runs"][0]["expectationsMet"]) == ([], 1)
