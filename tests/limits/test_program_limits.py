"""Programs at the limits of docs/limits.md and far past them, through every command that reads a program."""

import json
import os
import subprocess

import outsized
import pytest
from lsp_client import Client

MIB = 1 << 20
# The program, a size that works, a size that is refused, and words of the refusal.
SOURCE_LIMITS = [
    (outsized.file_bytes, 63 * MIB, 65 * MIB, "64 MiB"),
    (outsized.nested_includes, 199, 201, "200 deep"),
    (outsized.repeated_includes, 20_000, 20_001, "20000 includes"),
    (outsized.doubling_includes, 13, 30, "20000 includes"),
    (outsized.macro_tokens, 990_000, 1_010_000, "1000000 tokens"),
    (outsized.macro_tokens_of_a_file, 9_900_000, 10_100_000, "10000000 tokens"),
    (outsized.doubling_macro, 12, 30, "1000000 tokens"),
    (outsized.doubling_macro_argument, 12, 30, "1000000 tokens"),
    (outsized.doubling_empty_macro, 12, 30, "1000000 tokens"),
    (outsized.nested_macro_arguments, 249, 251, "250 deep"),
    (outsized.pasted_characters, 4096, 4097, "4096 characters"),
    (outsized.parentheses_in_a_condition, 240, 100_000, "250 deep"),
    (outsized.operators_in_a_condition, 60, 100_000, "250 deep"),
    (outsized.parentheses, 240, 251, "250 deep"),
    (outsized.parentheses, 1, 100_000, "250 deep"),
    (outsized.blocks, 250, 100_000, "250 deep"),
    (outsized.nested_calls, 240, 100_000, "250 deep"),
    (outsized.nested_generic_calls, 240, 100_000, "250 deep"),
    (outsized.nested_indices, 240, 100_000, "250 deep"),
    (outsized.nested_lambdas, 100, 10_000, "250 deep"),
    (outsized.nested_namespaces, 240, 100_000, "250 deep"),
    (outsized.nested_structs, 240, 10_000, "250 deep"),
    (outsized.nested_ifs, 600, 10_000, "too deep"),
    (outsized.nested_loops, 240, 10_000, "too deep"),
    (outsized.else_ifs, 1950, 2010, "2000 long"),
    (outsized.sum_terms, 1950, 2010, "2000 long"),
    (outsized.logical_terms, 1950, 100_000, "2000 long"),
    (outsized.swizzles, 1950, 100_000, "2000 long"),
    (outsized.prefix_operators, 900, 100_000, "2000 long"),
    (outsized.casts, 900, 10_000, "2000 long"),
    (outsized.conditional_operators, 900, 10_000, "2000 long"),
    (outsized.assignments, 900, 100_000, "2000 long"),
    (outsized.comparisons_that_look_generic, 1000, 100_000, "2000 long"),
]
CHECKER_LIMITS = [
    (outsized.generic_arguments, 62, 130, "128"),
    (outsized.nested_initializers, 60, 240, "128"),
    (outsized.pointer_stars, 60, 1000, "128"),
    (outsized.chain_of_imports, 390, 410, "400"),
    (outsized.chain_of_constants, 390, 410, "400"),
    (outsized.chain_of_aliases, 390, 410, "400"),
    (outsized.chain_of_bases, 99, 5000, "100 bases"),
    (outsized.doubling_aliases, 14, 60, "50000 types"),
    (outsized.local_types, 990, 20_000, "1000 types"),
    (outsized.doubling_generic_constant, 10, 28, "100000 steps"),
    (outsized.doubling_fields, 14, 60, "1048576 elements"),
    (outsized.doubling_empty_fields, 14, 40, "1048576 elements"),
    (outsized.chain_of_fields, 60, 20_000, "400"),
    (outsized.filled_elements, MIB, MIB + 1, "1048576 elements"),
]
COMPILER_LIMITS = [
    (outsized.generic_arguments, 62, 126, "64 deep"),
    (outsized.chain_of_calls, 250, 260, "256 deep"),
    (outsized.chain_of_statics, 990, 1010, "1000"),
    (outsized.instantiations, 200_000, 1 << 30, "200000 functions"),
    (outsized.compile_time_rounds, 65_536, 65_537, "65536 rounds"),
    (outsized.nested_compile_time_rounds, 100, 65_536, "4000000"),
    (outsized.value_bytes, MIB, 1024 * MIB + 4, "1 GiB"),
    (outsized.filled_rows, 1000, 100_000, "1 GiB"),
    (outsized.reinterpreted_bytes, 65_536, 65_540, "65536 bytes"),
    (outsized.differentiated_operations, 900_000, 1 << 40, "1000000 operations"),
    (outsized.kept_bytes, 8 * MIB, 17 * MIB, "16 MiB"),
]
# Work that would be endless, or grow much faster than the text, if it were done in the plain way.
WITHOUT_LIMIT = [
    (outsized.chain_of_macros, 20_000),
    (outsized.nested_conditionals, 20_000),
    (outsized.statements, 20_000),
    (outsized.branches, 5000),
    (outsized.switch_cases, 5000),
    (outsized.parameters, 5000),
    (outsized.fields, 5000),
    (outsized.enum_cases, 5000),
    (outsized.overloads, 2000),
    (outsized.extensions, 2000),
    (outsized.listed_elements, 100_000),
    (outsized.long_name, MIB),
    (outsized.lattice_of_imports, 40),
    (outsized.lattice_of_interfaces, 40),
    (outsized.doubling_constants, 60),
    (outsized.doubling_calls, 40),
    (outsized.nested_unrolled_loops, 40),
    (outsized.unrolled_rounds, 2_000_000_000),
    (outsized.order_of_derivative, 30),
]
# The program, whether `check` already refuses it, and the code.
ENDLESS = [
    (outsized.larger_self, True, "recursive-definition"),
    (outsized.larger_self_by_a_number, True, "recursive-definition"),
    (outsized.larger_conformance, True, "limit-exceeded"),
    (outsized.larger_self_by_a_pointer, False, "limit-exceeded"),
    (outsized.larger_self_in_two_ways, False, "limit-exceeded"),
    (outsized.larger_constant, True, "limit-exceeded"),
    (outsized.larger_generic_call, False, "limit-exceeded"),
    (outsized.default_that_calls_its_function, False, "limit-exceeded"),
    (outsized.field_that_builds_its_struct, False, "limit-exceeded"),
]


def name_of(value):
    return getattr(value, "__name__", None)


def edit(slanglens, text):
    """Asks the language server for its features all over the text, and gives the codes of its errors."""
    client = Client([slanglens.path, "lsp"], slanglens.folder).initialize()
    try:
        document = client.open("main.slang", text)
        codes = [found["code"] for found in document.diagnostics() if found["severity"] == 1]
        for method in ("documentSymbol", "foldingRange", "semanticTokens/full", "codeLens"):
            document.ask(method)
        document.ask("inlayHint", range=document.whole())
        for where in (len(text) // 3, len(text) // 2, text.rfind("return ") + len("return ")):
            for method in ("hover", "completion", "signatureHelp", "documentHighlight"):
                document.ask(method, where)
        return codes
    finally:
        assert client.close() in (0, 1)


def results(slanglens, program):
    """What `check`, `emit` and `run` say. On the way, the editor must agree with `check`, and `fmt` must end well."""
    files = program if isinstance(program, dict) else {"main.slang": program}
    for name, text in files.items():
        (slanglens.folder / name).write_text(text)
    checked = slanglens("check", "main.slang")
    assert bool(edit(slanglens, files["main.slang"])) == bool(checked.errors)
    assert {error["code"] for error in slanglens("fmt", "--check", "main.slang").errors} <= {"unformatted"}
    emitted = slanglens("emit", "main.slang", "--entry", "f", "-o", "main.cu")
    return checked, emitted, slanglens("run", "main.slang", "f()", "--device", "cpu", "--time-limit", 600)


def assert_works(slanglens, program):
    checked, emitted, ran = results(slanglens, program)
    assert checked.errors == emitted.errors == ran.errors == []
    assert ran.values == {"return": "1"}


def assert_refused(slanglens, program, is_refused_by_check, code, words=""):
    checked, emitted, ran = results(slanglens, program)
    assert bool(checked.errors) == is_refused_by_check
    for result in [checked] * is_refused_by_check + [emitted, ran]:
        assert result.errors[0]["code"] == code
        assert words in result.errors[0]["message"]
        assert result.errors[0]["line"] > 0
        assert len(result.errors) <= 100


@pytest.mark.parametrize(("make", "within", "past", "words"), SOURCE_LIMITS, ids=name_of)
def test_a_limit_on_source_text(slanglens, make, within, past, words):
    assert_works(slanglens, make(within))
    assert_refused(slanglens, make(past), True, "source-limit", words)


@pytest.mark.parametrize(("make", "within", "past", "words"), CHECKER_LIMITS, ids=name_of)
def test_a_limit_of_the_checker(slanglens, make, within, past, words):
    assert_works(slanglens, make(within))
    assert_refused(slanglens, make(past), True, "limit-exceeded", words)


@pytest.mark.parametrize(("make", "within", "past", "words"), COMPILER_LIMITS, ids=name_of)
def test_a_limit_of_the_compiler(slanglens, make, within, past, words):
    assert_works(slanglens, make(within))
    assert_refused(slanglens, make(past), False, "limit-exceeded", words)


@pytest.mark.parametrize(("make", "size"), WITHOUT_LIMIT, ids=name_of)
def test_a_large_program_works(slanglens, make, size):
    assert_works(slanglens, make(size))


@pytest.mark.parametrize(("make", "is_refused_by_check", "code"), ENDLESS, ids=name_of)
def test_an_endless_program_is_refused(slanglens, make, is_refused_by_check, code):
    assert_refused(slanglens, make(), is_refused_by_check, code)


@pytest.mark.parametrize(
    ("mistakes", "reported"),
    [("#error no\n" * 100_000, 201), ("void f() {\n" + "f(;\n" * 10_000 + "}", 50)],
    ids=["preprocessor", "syntax"],
)
def test_a_flood_of_errors_is_cut_off(slanglens, mistakes, reported):
    slanglens.write("main.slang", mistakes)
    assert len(slanglens("check", "main.slang").errors) == reported


@pytest.mark.parametrize("command", ["check", "emit"])
def test_too_little_memory_is_an_error(slanglens, command):
    slanglens.write("main.slang", "".join(f"float f{n}(float x) {{ return sin(x) * {n}; }}\n" for n in range(200_000)))
    capped = ["prlimit", f"--as={200 * MIB}", os.environ.get("SLANGLENS", "build/slanglens")]
    done = subprocess.run([*capped, command, slanglens.folder / "main.slang", "--format", "json"], capture_output=True)
    [error] = json.loads(done.stdout)["diagnostics"]
    assert (done.returncode, error["message"]) == (1, "there is not enough memory to go on")
