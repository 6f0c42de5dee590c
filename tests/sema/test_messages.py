"""What the checker says, and that one mistake gives one error."""

import pytest


def only_error(slanglens, source):
    (error,) = slanglens("check", slanglens.write("main.slang", source)).errors
    return error


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("float f(float radius) { return raduis; }", "'raduis' is not defined; did you mean 'radius'?"),
        ("float f(float3 v) { return lenght(v); }", "'lenght' is not defined; did you mean 'length'?"),
        (
            "uint f(TensorView<float> t) { return t.sise(0); }",
            "'TensorView<float>' has no member 'sise'; did you mean 'size'?",
        ),
        (
            "float3 f(float3x3 m, float3 v) { return m * v; }",
            "'*' does not apply to 'float3x3' and 'float3'; for a matrix product, use mul(a, b)",
        ),
        (
            "struct S { int n; void f() { n = 1; } };",
            "'n' cannot be assigned to: the method is not [mutating]",
        ),
        ("void g(float2 v) {} void f(float3 v) { g(v); }", "'g' expects 'float2' here, but this is 'float3'"),
        ("float f(float x) { float = x; return twice * 2; }", "expected a name after 'float'"),
        ("float f(float x) { let = x; return twice * 2; }", "expected a name after 'let'"),
        ("float f(quantity, float b) { return quantity * b; }", "'quantity' is not defined"),
        ("void f(Particle a) {} void g(Particle a, Particle b) {}", "'Particle' is not defined"),
        ("struct S { struct __init {}; }; static S s = S(1);", "the constructor of 'S' takes 0 arguments, not 1"),
        ("void g(int a) {} void f() { g(1, 2); }", "'g' takes 1 argument, not 2"),
        ("void f(int a) { a & 1; }", "this value is not used; is an '=' missing?"),
        (
            "uint f(double x) { return asuint(x); }",
            "'asuint' takes no 'double'; convert it first, or use bit_cast for all 64 bits",
        ),
        (
            "[Differentiable] float f(float x) { return max(x, {}); }",
            "a list in braces has no type here; write one, as in float2(1, 2)",
        ),
        ("int f(int a) { return a > 0 ? a += 1 : 2; }", "an assignment between '?' and ':' needs parentheses"),
        (
            "struct S : IDifferentiable { const float a; };",
            "'a' cannot be constant, since derivatives of 'S' are summed in it",
        ),
        ("void f(out inout float x) {}", "write 'out' or 'inout', not both"),
        ("void f(float a, float b) { a < b >= 0 ? a : b; }", "this value is not used; is an '=' missing?"),
        ("void f() { int n = float3; }", "'float3' is a type, not a value"),
    ],
)
def test_message(slanglens, source, message):
    assert only_error(slanglens, source)["message"] == message


def test_an_undefined_macro_is_one_error_that_says_how_to_define_it(slanglens):
    source = """
        float first(float values[NUM_CHANNELS]) { return values[0]; }
        float last(float values[NUM_CHANNELS]) { return values[NUM_CHANNELS - 1] + first(values); }
    """
    error = only_error(slanglens, source)
    assert error["line"] == 1
    assert "-DNUM_CHANNELS=VALUE" in error["message"]
    assert slanglens("check", "main.slang", "-DNUM_CHANNELS=3").diagnostics == []


def test_an_unknown_type_has_no_follow_on_errors(slanglens):
    source = """
        struct Ray { Pointt origin; };
        float reach(Ray ray) { let moved = ray.origin + 1; return length(moved.xyz); }
    """
    assert only_error(slanglens, source)["code"] == "undefined-name"


@pytest.mark.parametrize(
    ("source", "code"),
    [
        ("struct Node { Node next; };", "recursive-definition"),
        ("struct Grows<T> { Grows<Grows<T>> inner; };", "recursive-definition"),
        ("struct Named = value.Part; Named value;", "recursive-definition"),
        ("struct L<each P> { __packBranch(P, int, L<P>) next; }; uniform L<int> list;", "recursive-definition"),
        ("typealias Loop = Loop;", "recursive-definition"),
        ("static const int a = b; static const int b = a;", "recursive-definition"),
        ("interface IA : IB {} interface IB : IA {}", "recursive-definition"),
        (
            "struct Up<let N : int> { static const int top = Up<N + 1>.top; }; void f() { int a[Up<0>.top]; }",
            "limit-exceeded",
        ),
    ],
)
def test_endless_definitions_are_refused(slanglens, source, code):
    assert only_error(slanglens, source)["code"] == code


@pytest.mark.parametrize(
    "source",
    [
        "associatedtype A; A make();",
        "struct Box<T> { extension<H : IArithmetic> H {} }; float f(float x) { return sqrt(x); }",
    ],
)
def test_a_misplaced_declaration_is_one_error(slanglens, source):
    assert only_error(slanglens, source)["code"] == "invalid-declaration"


def test_a_list_for_a_struct_without_end_is_refused(slanglens):
    source = "struct Tree { Tree left; Tree right; }; static Tree root = { 1, 2 };"
    assert {error["code"] for error in slanglens("check", slanglens.write("main.slang", source)).errors} == {
        "recursive-definition"
    }


def chain(count, form):
    return "\n".join(form.replace("THIS", str(n + 1)).replace("LAST", str(n)) for n in range(count))


@pytest.mark.parametrize(
    ("source", "limit"),
    [
        ("struct P<A, B> {}; typealias T0 = int;" + chain(16, "typealias TTHIS = P<TLAST, TLAST>;"), "50000 types"),
        ("struct S0 { int n; };" + chain(500, "struct STHIS { SLAST s; };"), "400 deep"),
        ("void f() {" + chain(1100, "typedef int TTHIS;") + "T1100 last; }", "1000 types"),
        ("struct S0 {};" + chain(150, "struct STHIS : SLAST {};"), "100 bases"),
        ("struct S0 {};" + chain(40, "struct STHIS { SLAST a, b; };") + "static S40 s = {};", "1048576 elements"),
        (
            "struct T<let N : int> { static const int v = N > (1 << 28) ? 1 : T<2 * N>.v + T<2 * N + 1>.v; };"
            "static int n = T<1>.v;",
            "100000 steps",
        ),
    ],
    ids=["size", "fields", "locals", "bases", "filling", "steps"],
)
def test_a_limit_is_one_error_that_names_it(slanglens, source, limit):
    error = only_error(slanglens, source)
    assert error["code"] == "limit-exceeded"
    assert limit in error["message"]


def test_a_constant_is_worked_out_once_for_each_argument(slanglens):
    source = """
        struct Fibonacci<let N : int> { static const int v = N < 2 ? N : Fibonacci<N - 1>.v + Fibonacci<N - 2>.v; };
        static_assert(Fibonacci<45>.v == 1134903170, "wrong");
        static_assert(Fibonacci<45>.v == 0, "right");
    """
    assert "right" in only_error(slanglens, source)["message"]


def test_nested_lists_are_tried_once_for_each_constructor(slanglens):
    structs = "struct S0 { __init(float v) {} };" + chain(40, "struct STHIS { __init(SLAST v) {} };")
    source = f"{structs} static S40 s = {'{' * 41}7{'}' * 41};"
    assert slanglens("check", slanglens.write("main.slang", source)).diagnostics == []


def test_shapes_are_permuted_joined_and_reduced(slanglens):
    source = """
        struct Tile<let each D : int> { static int digits() { int n = 0; expand n = 10 * n + each D; return n; } };
        int turned<let each D : int>(Tile<D> tile) { return Tile<__shapePermute(D, (1, 2, 0))>.digits(); }
        int4 f()
        {
            return int4(turned(Tile<2, 3, 4>()), Tile<__shapeSwap((2, 3, 4), 0, 2)>.digits(),
                Tile<__shapeConcat((2, 3), (2, 4), 1)>.digits(), Tile<__shapeReduce((2, 3), 0)>.digits());
        }
        int misfit() { return turned(Tile<2, 3>()); }
    """
    assert slanglens.run(source, "f()").values["return"].strip("[]").split() == ["342", "432", "27", "13"]
    assert slanglens.run(source, "misfit()").errors


def test_a_result_that_cannot_be_worked_out_is_an_error(slanglens):
    source = """
        struct Tile<let each D : int> {};
        Tile<__shapeReduce(D, 2)> flat<let each D : int>(Tile<D> tile) { return {}; }
        void f() { flat(Tile<4, 4>()); }
    """
    assert only_error(slanglens, source)["code"] == "generic-arguments"


def test_a_misspelled_accessor_is_one_error(slanglens):
    source = """
        interface ICells { __subscript(int i) -> float { get; sett; } }
        struct Cells : ICells { __subscript(int i) -> float { get { return 0; } } };
    """
    assert only_error(slanglens, source)["code"] == "syntax-error"


def test_deeply_nested_initializer_lists_fill_their_structs(slanglens):
    depth = 60
    structs = "struct S0 { float v; };" + "".join(f"struct S{n + 1} {{ S{n} v; }};" for n in range(depth))
    value = "{" * (depth + 1) + "7" + "}" * (depth + 1)
    source = f"{structs} float f() {{ S{depth} s = {value}; return s{'.v' * (depth + 1)}; }}"
    assert float(slanglens.run(source, "f()").values["return"]) == 7


def test_a_recursive_constant_that_ends_is_worked_out(slanglens):
    source = """
        struct Factorial<let N : int> { static const int value = N <= 1 ? 1 : N * Factorial<N - 1>.value; };
        int f() { int cells[Factorial<4>.value]; return countof(cells); }
    """
    assert slanglens.run(source, "f()").values["return"] == "24"


def test_a_custom_derivative_may_convert_its_arguments(slanglens):
    source = """
        [BackwardDerivative(backward)] float scaled(float x, int times) { return x * times; }
        int backward(inout DifferentialPair<float> x, uint times, double gradient)
        {
            x = diffPair(x.p, float(gradient) * times * 10);
            return 0;
        }
        float f() { var x = diffPair(1.0); bwd_diff(scaled)(x, 3, 2.0); return x.d; }
    """
    assert float(slanglens.run(source, "f()").values["return"]) == 60


@pytest.mark.parametrize(("condition", "value"), [("true", 6), ("false", 0)])
def test_a_declaration_under_an_if_outlives_it(slanglens, condition, value):
    source = "float f(bool b, float x) { if (b) const float twice = 2 * x; return twice; }"
    assert float(slanglens.run(source, f"f(b = {condition}, x = 3)").values["return"]) == value


@pytest.mark.parametrize(
    "use", ["true ? expand each empty : 1", "__dispatch_kernel(k, expand each empty, uint3(1u))()"]
)
def test_an_empty_pack_is_not_one_value(slanglens, use):
    source = f"[CUDAKernel] void k() {{}} void f(Tuple<> empty) {{ {use}; }}"
    assert only_error(slanglens, source)["code"] == "type-mismatch"


def test_the_library_s_own_attributes_do_nothing_for_users(slanglens):
    source = """
        [__legacy] void old() {}
        [__transparent] struct Box { float __value; };
        float f(Box box) { old(); return box + 1; }
    """
    assert only_error(slanglens, source)["code"] == "invalid-operands"
