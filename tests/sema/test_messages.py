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
        ("void g(int a) {} void f() { g(1, 2); }", "'g' takes 1 argument, not 2"),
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
