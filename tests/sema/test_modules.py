"""Imports, parts of a module, and what they let a file see."""


def test_only_public_names_cross_modules(slanglens):
    slanglens.write(
        "shapes.slang",
        """
        module shapes;
        public struct Circle { public float radius; float cached; };
        float helper() { return 1; }
        """,
    )
    main = """
        import shapes;
        float a(Circle circle) { return circle.radius; }
        float b(Circle circle) { return circle.cached; }
        float c() { return helper(); }
    """
    assert slanglens("check", slanglens.write("main.slang", main)).marks == [(3, "not-visible"), (4, "not-visible")]


def test_an_import_is_passed_on_only_if_exported(slanglens):
    slanglens.write("shown.slang", "int shown() { return 1; }")
    slanglens.write("hidden.slang", "int hidden() { return 2; } extension int { int negated() { return -this; } }")
    slanglens.write("middle.slang", "__exported import shown; import hidden;")
    main = """
        import middle;
        int a() { return shown(); }
        int b() { return hidden(); }
        int c(int n) { return n.negated(); }
    """
    assert slanglens("check", slanglens.write("main.slang", main)).marks == [(3, "undefined-name"), (4, "no-member")]


def test_a_part_is_checked_with_its_siblings(slanglens):
    slanglens.write("whole.slang", "module whole; __include types; __include uses;")
    slanglens.write("types.slang", "implementing whole; struct Pair { int a; int b; };")
    part = slanglens.write("uses.slang", "implementing whole; int sum(Pair pair) { return pair.a + pair.b; }")
    assert slanglens("check", part).diagnostics == []
    (error,) = slanglens("check", slanglens.write("main.slang", "import whole; import uses;")).errors
    assert "import 'whole' instead" in error["message"]


def test_a_missing_import_is_the_only_error(slanglens):
    main = slanglens.write("main.slang", "import absent;\nfloat f(Thing thing) { return measure(thing); }")
    assert slanglens("check", main).marks == [(1, "import-failed")]


def test_export_defines_an_extern(slanglens):
    slanglens.write("tiles.slang", "extern static const int size = 2;\nint area() { return size * size; }")
    main = "import tiles;\nexport static const int size = 5;\nint f() { return area(); }"
    assert slanglens.run(main, "f()").values["return"] == "25"


def test_a_conformance_counts_only_where_its_extension_is_imported(slanglens):
    slanglens.write("base.slang", "interface IOne {} struct Thing {}; void use<T : IOne>(T value) {}")
    slanglens.write("link.slang", "import base; extension Thing : IOne {}")
    slanglens.write("middle.slang", "import link;")
    uses = "void a(Thing thing) { use(thing); }\nvoid b(Thing thing) { IOne boxed = thing; }"
    distant = slanglens.write("main.slang", f"import base; import middle;\n{uses}")
    assert slanglens("check", distant).marks == [(2, "not-visible"), (3, "not-visible")]
    assert slanglens("check", slanglens.write("main.slang", f"import base; import link;\n{uses}")).marks == []


def test_a_missing_include_is_the_only_error(slanglens):
    main = slanglens.write("main.slang", '#include "absent.h"\nint f() { return g() + N; }')
    assert slanglens("check", main).marks == [(1, "include-not-found")]


def test_a_broken_import_is_the_only_error(slanglens):
    main = slanglens.write("main.slang", "import ;\nint f() { return g(); }")
    assert slanglens("check", main).marks == [(1, "syntax-error")]
