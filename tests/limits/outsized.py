"""Programs that grow along one line. Each takes a size, and gives `int f()`, which returns 1.

A program is the text of main.slang, or a dictionary of files.
"""


def returning(expression, before=""):
    return f"{before}\nint f() {{ return {expression}; }}\n"


def doing(statements, before=""):
    return f"{before}\nint f() {{ int x = 1; {statements} return x; }}\n"


def lines(n, pattern):
    """The pattern for each i from 1 to n, in which @ is i and ` is i - 1."""
    return "".join(pattern.replace("@", str(i)).replace("`", str(i - 1)) + "\n" for i in range(1, n + 1))


def nested(n, opening, core, closing):
    return opening * n + core + closing * n


# The preprocessor


def file_bytes(n):
    half = "/*" + " " * (n // 2) + "*/\n"
    return {"half.h": half, "main.slang": returning(1, half + '#include "half.h"')}


def nested_includes(n):
    files = {f"h{i}.h": f'#include "h{i - 1}.h"\n' for i in range(2, n + 1)}
    return {**files, "h1.h": returning(1), "main.slang": f'#include "h{n}.h"\n'}


def repeated_includes(n):
    return {"empty.h": "", "main.slang": returning(1, '#include "empty.h"\n' * n)}


def doubling_includes(n):
    files = {f"h{i}.h": f'#include "h{i - 1}.h"\n' * 2 for i in range(1, n + 1)}
    return {**files, "h0.h": "", "main.slang": returning(1, f'#include "h{n}.h"')}


def doubling_macro(n):
    return doing(f"M{n}", "#define M0 ;\n" + lines(n, "#define M@ M` M`"))


def doubling_macro_argument(n):
    return doing(nested(n, "TWICE(", ";", ")"), "#define TWICE(x) x x")


def doubling_empty_macro(n):
    return doing(f"M{n}", "#define M0\n" + lines(n, "#define M@ M` M`"))


def macro_tokens(n, uses=1):
    # Each E is handled twice: put in place, and expanded.
    return doing("ALL " * uses, "#define E\n#define ALL" + " E" * (n // 2))


def macro_tokens_of_a_file(n):
    return macro_tokens(10_000, n // 10_000)


def nested_macro_arguments(n):
    return returning(nested(n, "SAME(", "1", ")"), "#define SAME(x) x")


def chain_of_macros(n):
    return returning(f"M{n}", "#define M0 1\n" + lines(n, "#define M@ M`"))


def pasted_characters(n):
    name = "a" * (n - 1)
    return returning(f"JOIN({name}, b)", f"#define JOIN(x, y) x##y\nstatic const int {name}b = 1;")


def nested_conditionals(n):
    return nested(n, "#if 1\n", returning(1), "#endif\n")


def parentheses_in_a_condition(n):
    return f"#if {nested(n, '(', '1', ')')}\n{returning(1)}#endif\n"


def operators_in_a_condition(n):
    return f"#if {'!!' * n}1\n{returning(1)}#endif\n"


# Syntax


def parentheses(n):
    return returning(nested(n, "(", "1", ")"))


def blocks(n):
    return doing(nested(n, "{", "x = 1;", "}"))


def nested_ifs(n):
    return doing("if (x > 0) " * n + "x = 1;")


def nested_loops(n):
    return doing(lines(n, "for (int i@ = 0; i@ < x; ++i@)") + "x = 1;")


def nested_unrolled_loops(n):
    return doing(lines(n, "[ForceUnroll] for (int i@ = 0; i@ < 2; ++i@)") + "if (x > 0) return x;")


def else_ifs(n):
    return doing(lines(n, "if (x == -@) x = 0; else") + "x = 1;")


def sum_terms(n):
    return returning("1" + " + 0" * n)


def logical_terms(n):
    return doing("if (x < 0" + " || x < 0" * n + ") x = 0;")


def prefix_operators(n):
    return returning("~~" * n + "1")


def casts(n):
    return returning("(int)" * n + "1")


def conditional_operators(n):
    return doing("x = " + "x < 0 ? 0 : " * n + "1;")


def assignments(n):
    return doing("x = " * n + "1;")


def swizzles(n):
    return returning("int2(1)" + ".yx" * n + ".x")


def nested_calls(n):
    return returning(nested(n, "max(0, ", "1", ")"))


def nested_generic_calls(n):
    return returning(nested(n, "same(", "1", ")"), "T same<T>(T t) { return t; }\nfloat same(float t) { return t; }")


def nested_indices(n):
    return doing("int a[2] = {1, 1}; x = " + nested(n, "a[", "0", "]") + ";")


def nested_lambdas(n):
    return doing(lines(n, "let g@ = () => {") + "return 1;" + "".join(f"}}; return g{n - i}();" for i in range(n)))


def nested_namespaces(n):
    return returning("N::" * n + "one", nested(n, "namespace N {", "static const int one = 1;", "}"))


def nested_structs(n):
    return returning(1, lines(n, "struct S@ {") + "}" * n)


def nested_initializers(n):
    return doing(f"int a{'[1]' * n} = {nested(n, '{', '1', '}')}; x = a{'[0]' * n};")


def pointer_stars(n):
    return doing(f"int{' *' * n} p = nullptr;")


def comparisons_that_look_generic(n):
    return doing("bool b = x" + " < x" * n + ";")


def statements(n):
    return doing("x = x * x;\n" * n)


def branches(n):
    return doing(lines(n, "int v@ = x; if (v@ < 0) return 0;"))


def switch_cases(n):
    return doing("switch (x) {" + lines(n, "case -@: x = 0; break;") + "}")


def parameters(n):
    return returning(f"g({'0, ' * n}1)", f"int g({lines(n, 'int p@,')} int last) {{ return last; }}")


def long_name(n):
    return returning("a" * n, f"static const int {'a' * n} = 1;")


# Checking


def generic_arguments(n):
    return doing(nested(n, "Box<", "int", " >") + " box;", "struct Box<T> { T t; }")


def chain_of_imports(n):
    files = {f"m{i}.slang": f"__exported import m{i - 1};\n" for i in range(2, n + 1)}
    return {**files, "m1.slang": "public static const int one = 1;", "main.slang": returning("one", f"import m{n};")}


def lattice_of_imports(n):
    both = "__exported import a{0};\n__exported import b{0};\n"
    files = {f"{side}{i}.slang": both.format(i - 1) for i in range(1, n + 1) for side in "ab"}
    bottom = {"a0.slang": "public static const int one = 1;", "b0.slang": ""}
    return {**files, **bottom, "main.slang": returning("one", both.format(n))}


def chain_of_constants(n):
    # The last comes first, so that each needs the next.
    constants = lines(n, "static const int c` = c@;") + f"static const int c{n} = 1;"
    return returning("c0", constants)


def doubling_constants(n):
    return returning(f"c{n}", "static const int c0 = 1;\n" + lines(n, "static const int c@ = c` * c`;"))


def doubling_generic_constant(n):
    value = f"N >= {1 << n} ? 1 : S<2 * N>.c * S<2 * N + 1>.c"
    return returning("S<1>.c", f"struct S<let N : int> {{ static const int c = {value}; }}")


def local_types(n):
    return doing(lines(n, "typedef int T@;") + f"x = T{n}(1);")


def chain_of_aliases(n):
    return returning("T0(1)", lines(n, "typedef T@ T`;") + f"typedef int T{n};")


def doubling_aliases(n):
    aliases = "struct Pair<A, B> {}\ntypealias T0 = int;\n" + lines(n, "typealias T@ = Pair<T`, T`>;")
    return doing(f"T{n} pair;", aliases)


def chain_of_bases(n):
    structs = "struct S0 { static const int one = 1; }\n" + lines(n, "struct S@ : S` {}")
    return returning(f"S{n}.one", structs)


def lattice_of_interfaces(n):
    interfaces = lines(n, "interface A@ : A`, B` {}\ninterface B@ : A`, B` {}")
    return returning(
        "get(S())",
        f"interface A0 {{ int one(); }}\ninterface B0 {{}}\n{interfaces}"
        f"struct S : A{n} {{ int one() {{ return 1; }} }}\nint get<T : A{n}>(T t) {{ return t.one(); }}",
    )


def chain_of_fields(n):
    return doing(f"S{n} s = {{}};", "struct S0 { int i; }\n" + lines(n, "struct S@ { S` s; }"))


def doubling_fields(n):
    return doing(f"S{n} s = {{}};", "struct S0 { int i; }\n" + lines(n, "struct S@ { S` a; S` b; }"))


def doubling_empty_fields(n):
    return doing(f"S{n} s = {{}};", "struct S0 {}\n" + lines(n, "struct S@ { S` a; S` b; }"))


def fields(n):
    return doing("S s = {}; x += s.m1;", f"struct S {{ {lines(n, 'int m@;')} }}")


def enum_cases(n):
    return returning(f"int(E.c{n}) / {n}", f"enum E {{ c0, {lines(n, 'c@,')} }}")


def overloads(n):
    return returning("g(S1())", lines(n, "struct S@ {} int g(S@ s) { return @; }"))


def extensions(n):
    return returning("S().g1()", "struct S {}\n" + lines(n, "extension S { int g@() { return @; } }"))


def filled_elements(n):
    return doing(f"int a[{n}] = {{1}}; x = a[x - 1];")


def filled_rows(n):
    return doing(f"int a[{n}][{n}] = {{}}; x += a[x][x];")


def listed_elements(n):
    return doing("x = table[x];", f"static const int table[] = {{{'1, ' * n}}};")


def larger_self():
    return doing("S<int> s;", "struct S<T> { T t; S<S<T>> larger; }")


def larger_self_by_a_number():
    return doing("S<0> s;", "struct S<let N : int> { S<N + 1> larger; }")


def larger_self_by_a_pointer():
    return doing("S<int> s = {};", "struct S<T> { S<S<T>>* larger; }")


def larger_self_in_two_ways():
    return doing("S<int> s = {};", "struct S<T> { S<T[1]>* left; S<T[2]>* right; }")


def larger_constant():
    return returning("S<0>.c", "struct S<let N : int> { static const int c = S<N + 1>.c + S<N + 2>.c; }")


def larger_conformance():
    extension = "extension<T> Box<T> : I where Box<Box<T>> : I {}"
    return returning("1", f"interface I {{}}\nstruct Box<T> {{}}\n{extension}\nstruct U<T : I> {{}}\nU<Box<int>> u;")


# Compiling


def chain_of_calls(n):
    return returning(f"g{n}()", "int g0() { return 1; }\n" + lines(n, "int g@() { return g`(); }"))


def chain_of_statics(n):
    return returning(f"s{n}", "static int s0 = 1;\n" + lines(n, "static int s@ = s`;"))


def doubling_calls(n):
    functions = lines(n, "[ForceInline] int g@(int x) { return x > 0 ? g`(x) : g`(-x); }")
    return returning(f"g{n}(1)", "int g0(int x) { return x; }\n" + functions)


def larger_generic_call():
    return returning("g<int>()", "struct Box<T> {}\nint g<T>() { return g<Box<T>>(); }")


def default_that_calls_its_function():
    return returning("g()", "int g(int x = g()) { return x; }")


def field_that_builds_its_struct():
    return returning("S().n", "struct S { int n = S().n; }")


def instantiations(n):
    """The largest power of two that is at most n."""
    depth = n.bit_length() - 2
    functions = lines(depth, "int g@<let N : int>() { return g`<2 * N>() * g`<2 * N + 1>(); }")
    return returning(f"g{depth}<0>()", "int g0<let N : int>() { return 1; }\n" + functions)


def compile_time_rounds(n):
    return doing(f"$for (i in Range(0, {n})) {{ x = 1; }}")


def nested_compile_time_rounds(n):
    return doing(f"$for (i in Range(0, {n})) {{ $for (j in Range(0, {n})) {{ x = 1; }} }}")


def unrolled_rounds(n):
    return doing(f"[ForceUnroll] for (int i = 0; i < {n}; ++i) {{ if (x > 0) break; x = 0; }}")


def value_bytes(n):
    return doing(f"int a[{n // 4}]; a[x] = 1; x = a[x];")


def reinterpreted_bytes(n):
    arrays = f"struct F {{ float a[{n // 4}]; }}\nstruct I {{ int a[{n // 4}]; }}"
    return doing("F from = {}; x += reinterpret<I>(from).a[x];", arrays)


def differentiated(before):
    return doing("var p = diffPair(1.0); bwd_diff(g)(p, 1.0); x = int(p.d);", before)


def differentiated_operations(n):
    # g0 has about 256.
    depth = (n // 512).bit_length()
    functions = lines(depth, "[Differentiable] float g@(float x) { return g`(g`(x)); }")
    leaf = "[Differentiable] float g0(float x) { " + "x += (x - 1) * (x - 1); " * 32 + "return x; }\n"
    return differentiated(f"{leaf}{functions}[Differentiable] float g(float x) {{ return g{depth}(x); }}")


def kept_bytes(n):
    # A round keeps x and y.
    loop = f"[MaxIters({n // 8})] for (float y = x; y < 0; y = y * y) x = x * y;"
    return differentiated(f"[Differentiable] float g(float x) {{ {loop} return x; }}")


def order_of_derivative(n):
    step = "[Differentiable] float g@(float x) { return fwd_diff(g`)(diffPair(x, 1.0)).d; }"
    return returning(f"int(g{n}(0))", "[Differentiable] float g0(float x) { return exp(x); }\n" + lines(n, step))
