// The features that lead from one place to others.

#include "ide/hierarchy.h"
#include "ide/references.h"
#include "ide/rename.h"
#include "ide/structure.h"
#include "unit/ide/fixture.h"

namespace slanglens::ide::test {
namespace {

std::string defined(Fixture& at) { return show(definition(at.view(), at.offset)); }
std::string typeDefined(Fixture& at) { return show(typeDefinition(at.view(), at.offset)); }
std::string used(Fixture& at) { return show(references(at.session, at.path, at.offset, false)); }
std::string highlighted(Fixture& at) { return show(highlights(at.session, at.path, at.offset)); }
std::string implemented(Fixture& at) { return show(implementations(at.session, at.path, at.offset)); }
std::string renamed(Fixture& at) { return applied(rename(at.session, at.path, at.offset, "fresh")); }

std::string showSymbols(const std::vector<Symbol>& symbols) {
    return join(symbols, " ", [](const Symbol& symbol) {
        return symbol.name + (symbol.children.empty() ? "" : concat('{', showSymbols(symbol.children), '}'));
    });
}
std::string outlined(Fixture& at) { return showSymbols(documentSymbols(at.view(), at.whole())); }
std::string searched(Fixture& at) { return showSymbols(SymbolIndex().search(at.session, "bx", 2)); }
std::string above(Fixture& at) { return showSymbols(supertypes(at.view(), at.offset)); }
std::string below(Fixture& at) { return showSymbols(subtypes(at.session, at.path, at.offset)); }

std::string showCalls(const std::vector<Calls>& calls) {
    return join(calls, "; ", [](const Calls& entry) { return concat(entry.function.name, " at ", show(entry.sites)); });
}
std::string callers(Fixture& at) { return showCalls(incomingCalls(at.session, at.path, at.offset)); }
std::string callees(Fixture& at) { return showCalls(outgoingCalls(at.view(), at.offset)); }

std::string folded(Fixture& at) {
    return join(folds(at.session, at.path), " ",
                [](const Fold& fold) { return concat(fold.firstLine + 1, '-', fold.lastLine + 1); });
}

std::string widened(Fixture& at) {
    const std::vector<SourceRange> ranges = enclosingRanges(at.view(), at.offset);
    return join(std::span(ranges).subspan(1), " | ", [](const SourceRange& range) { return range.text(); });
}

} // namespace

TEST_CASE("definition") {
    check(defined, "int f(int a) { { int a = 1; } return a$0; }", "1:11 a");
    check(defined, "int g(int);\nint f() { return $0g(1); }\nint g(int a) { return a; }", "3:5 g");
    check(defined, "int g(int a) { return 1; }\nint g(float a) { return 2; }\nint f() { return $0g(1.0); }", "2:5 g");
    check(defined, "struct S { int a; }\nS f() { return $0S(1); }", "1:8 S");
    check(defined, "import a;\nint f() { return $0g(); }\n//- a.slang\nint g() { return 1; }", "a.slang:1:5 g");
    check(defined, "import $0a;\n//- a.slang\n", "a.slang:1:1");
    check(defined, "#include \"a$0.h\"\n//- a.h\n", "a.h:1:1");
    check(defined, "#define N 1\n#undef N\n#define N 2\nint a[$0N];", "3:9 N");
    check(defined, "void f(float2 v) { v.$0x; }", "nowhere");
    check(typeDefined, "struct S {}\nvoid f(S all[2]) { $0all; }", "1:8 S");
}

TEST_CASE("references and highlights") {
    check(used,
          "int $0g() { return 1; }\nint f(int g) { return g; }\n//- b.slang\nimport main;\nint h() { return g(); }\n"
          "//- c.slang\nint g() { return g(); }",
          "b.slang:2:18 g");
    check(used, "struct $0S { int a; }\nS f() { return S(1); }", "2:1 S, 2:16 S");
    check(highlighted, "#define TWICE(x) x + x\nint f(int $0a) { return TWICE(a); }\nint g(int a) { return a; }",
          "2:11 a, 2:29 a");
}

TEST_CASE("implementations and hierarchies") {
    const std::string types =
        "struct A : I { int f() { return 1; } }\nstruct B { int f() { return 2; } }\nextension B : I {}\n"
        "struct C { int f() { return 3; } }\n";
    check(implemented, "interface $0I { int f(); }\n" + types, "2:8 A, 3:8 B");
    check(implemented, "interface I { int $0f(); }\n" + types, "2:20 f, 3:16 f");
    check(below, "interface $0I {}\n//- b.slang\nimport main;\ninterface J : I {}\nstruct S : J {}", "J");
    check(above, "interface I {}\ninterface J<T> {}\nstruct $0S : I {}\nextension S : J<int> {}", "I J");
    check(callers, "int $0g() { return 1; }\nint f() { return g() + g(); }", "f at 2:18 g, 2:24 g");
    check(callees, "int g() { return 1; }\nint $0f() { return abs(g()); }", "g at 2:22 g");
}

TEST_CASE("rename changes a function in two files, and not a local of the same name") {
    check(
        renamed,
        "int $0g() { return 1; }\nint f() { int g = 2; return g; }\n//- b.slang\nimport main;\nint h() { return g(); }",
        "int fresh() { return 1; }\nint f() { int g = 2; return g; }\n//- b.slang\nimport main;\nint h() { return "
        "fresh(); }");
}

TEST_CASE("rename keeps together what must have one name") {
    check(renamed, "int g(int);\nint $0g(int a) { return a; }\nint g(float a) { return 1; }",
          "int fresh(int);\nint fresh(int a) { return a; }\nint g(float a) { return 1; }");
    check(renamed, "interface I { int f(); }\nstruct A : I { int $0f() { return 1; } }\nint g(I i) { return i.f(); }",
          "interface I { int fresh(); }\nstruct A : I { int fresh() { return 1; } }\nint g(I i) { return i.fresh(); }");
    check(renamed, "struct $0S { __init() {} }\ntypealias T = S;\nvoid f() { S(); T(); }",
          "struct fresh { __init() {} }\ntypealias T = fresh;\nvoid f() { fresh(); T(); }");
    check(
        renamed,
        "void $0b(inout DifferentialPair<float> x, float d) {}\n[BackwardDerivative(b)] float f(float x) { return x; }",
        "void fresh(inout DifferentialPair<float> x, float d) {}\n[BackwardDerivative(fresh)] float f(float x) { "
        "return x; }");
}

TEST_CASE("rename reaches @run and @expect lines") {
    check(renamed, "// @run f(x = 1)\nvoid $0f(inout int x) {}", "// @run fresh(x = 1)\nvoid fresh(inout int x) {}");
    check(renamed,
          "// @run f(s = {x = 1}, x = 2)\n// @expect x = 2\nvoid f(S s, inout int $0x) {}\nstruct S { int x; }",
          "// @run f(s = {x = 1}, fresh = 2)\n// @expect fresh = 2\nvoid f(S s, inout int fresh) {}\nstruct S { int x; "
          "}");
}

TEST_CASE("rename reaches the bodies of macros") {
    check(renamed, "#define CALL g() + g()\nint $0g() { return 1; }\nint f() { return CALL; }",
          "#define CALL fresh() + fresh()\nint fresh() { return 1; }\nint f() { return CALL; }");
    check(renamed, "#define UNUSED g()\n#define OTHER(g) g\nvoid $0g() {}",
          "#define UNUSED fresh()\n#define OTHER(g) g\nvoid fresh() {}");
    check(renamed, "#define A(s) s.a\nstruct S { int $0a; }\nint f(S s) { return A(s); }",
          "#define A(s) s.fresh\nstruct S { int fresh; }\nint f(S s) { return A(s); }");
    check(renamed, "#define X x\nint f(int $0x) { return X; }\nint g(int x) { return X; }",
          "refused: the macro at /slanglens-fixture/main.slang:1 may mean something else by this name, so it cannot be "
          "renamed safely");
    check(renamed, "#define GET(a) a##1\nstatic int $0x1;\nint f() { return GET(x); }",
          "refused: a macro used at /slanglens-fixture/main.slang:3 puts this name together, so it cannot be renamed "
          "safely");
    check(
        renamed, "#include \"a.h\"\nint f(int $0x) { return X; }\n//- a.h\n#define X x",
        "refused: the macro at /slanglens-fixture/a.h:1 spells this name for other files too, so it cannot be renamed "
        "safely");
}

TEST_CASE("rename reaches code that #if leaves out, where the name can mean nothing else") {
    check(renamed, "int f(float2 v) {\n#if 0\nint x = v.x;\n#else\nint $0x;\n#endif\n}\n#if 0\nint x;\n#endif",
          "int f(float2 v) {\n#if 0\nint fresh = v.x;\n#else\nint fresh;\n#endif\n}\n#if 0\nint x;\n#endif");
    check(renamed, "void $0g() {}\n//- b.slang\nimport main;\n#ifdef A\nvoid h() { g(); }\n#endif",
          "void fresh() {}\n//- b.slang\nimport main;\n#ifdef A\nvoid h() { fresh(); }\n#endif");
    check(renamed, "void $0g() {}\n//- unrelated.slang\n#if 0\nvoid g() {}\n#endif", "void fresh() {}\n");
    for (const char* marked : {"void $0g(int) {} void g(float) {}\n#if 0\nvoid h() { g(1); }\n#endif",
                               "struct S { int $0a; }\n#if 0\nint h(T t) { return t.a; }\n#endif",
                               "void $0g() {}\n#if 0\nvoid h(int fresh) { g(); }\n#endif"})
        check(renamed, marked,
              "refused: the code that '#if' leaves out at /slanglens-fixture/main.slang:3 may mean something else by "
              "this "
              "name, so it cannot be renamed safely");
}

TEST_CASE("rename refuses what would change the program") {
    check(renamed, "float f() { return $0sin(1.0); }", "refused: the name 'sin' is the library's");
    check(renamed, "struct S { $0__init() {} }", "refused: there is no name here that can be renamed");
    check(renamed, "void f() { $0return; }", "refused: there is no name here that can be renamed");
    check(renamed, "static int $0a;\nint f(int fresh) { return a + fresh; }",
          "refused: 'fresh' would change what a name means in /slanglens-fixture/main.slang");
    Fixture at("int $0a;\nint fresh;");
    const SourcePointer before = at.session.text(at.path);
    for (const char* name : {"fresh", "1x", "", "a b"})
        CHECK_THROWS_AS(rename(at.session, at.path, at.offset, name), Refusal);
    CHECK_EQ(at.session.text(at.path), before);
}

TEST_CASE("symbols") {
    check(outlined,
          "import a;\nnamespace N { struct S { int a; void f() { int local; } } }\nenum E { A }\nextension N.S {}",
          "N{S{a f}} E{A} extension N.S");
    check(searched, "struct BoundingBox { int box; }\n//- b.slang\nvoid bxdf() {}\nvoid other() {}", "bxdf box");
}

TEST_CASE("folding and selection") {
    check(folded, "// a\n// b\nvoid f()\n{\n#if 1\n    f();\n#else\n    f();\n#endif\n}\nvoid g() {}",
          "1-2 3-9 5-6 7-8");
    check(widened, "int x;\nint f(int a) { return 1 + a$0 * 2; }",
          "int f(int a) { return 1 + a * 2; } | { return 1 + a * 2; } | return 1 + a * 2; | 1 + a * 2 | a * 2 | a");
}

} // namespace slanglens::ide::test
