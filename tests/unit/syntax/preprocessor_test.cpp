#include "base/text.h"
#include "dump.h"
#include "syntax/outline.h"
#include "syntax/preprocessor.h"

#include <doctest/doctest.h>
#include <map>

namespace slanglens::syntax {
namespace {

ParseOptions withFiles(std::map<std::string, std::string, std::less<>> files) {
    return {{{"GIVEN", "4 + 4"}}, [files = std::move(files)](std::string_view path, const SourceFile&, std::string&) {
                const auto found = files.find(path);
                return found == files.end() ? nullptr : source(found->second, found->first);
            }};
}

std::string expanded(std::string text, const ParseOptions& options = {}) {
    Record record{.files = {source(std::move(text))}};
    return join(preprocess(record, options), " ", [](const Token& token) { return spelling(token); });
}

TEST_CASE("macros expand as in C") {
    CHECK(expanded("#define A B + A\n#define B A\nA") == "A + A");
    CHECK(expanded("#define F(x, y) y x\nF((a, b), F(1,\n2)) F") == "2 1 ( a , b ) F");
    CHECK(expanded("#define F (x)\n#define G() 1\nF G()") == "( x ) 1");
    CHECK(expanded("#define F(x) [x]\n#define G F\nG(1)") == "[ 1 ]");
    CHECK(expanded("#define S(x) #x\n#define A 1\nS(A  +\"q\")") == R"("A +\"q\"")");
    CHECK(expanded("#define J(a, b) a##b\n#define K(a, b) J(a, b)\n#define A 1\nJ(x, A) K(x, A) J(, y) J(z,)") ==
          "xA x1 y z");
    CHECK(expanded("#define V(a, ...) a(__VA_ARGS__)\n#define W(r...) r\nV(f) V(f, 1, 2) W(3, 4)") ==
          "f ( ) f ( 1 , 2 ) 3 , 4");
    CHECK(expanded("#define A 1\n#undef A\nA GIVEN __SLANG__", withFiles({})) == "A 4 + 4 1");
    CHECK(expanded("#define L __LINE__\nL __FILE__\n#line 40 \"b\"\nL __FILE__") == R"(2 "test.slang" 40 "b")");
}

TEST_CASE("a file reads the same however it was saved") {
    const std::string clean = expanded("#define A one two\nA // c\nthree");
    CHECK(expanded("\xEF\xBB\xBF#define A one \\\r\n two\r\nA // \xE9\r\nthree\r\n") == clean);
    CHECK(expanded("#define A o\\\nne /*\n*/ two\rA // c \\\n more\rthree") == clean);
}

TEST_CASE("conditions choose one branch") {
    CHECK(expanded(
              "#if 0\n#bad ' \n#if 1\na\n#endif\n#elif 2 * 3 == 6 && !defined(X)\nb\n#elif 1\nc\n#else\nd\n#endif") ==
          "b");
    CHECK(expanded("#define X\n#ifdef X\na\n#endif\n#ifndef X\nb\n#endif\n#if defined X || 1 / 0\nc\n#endif") == "a c");
    const Unit unit(source("#if 0\nint a;\n#else\nint b;\n#endif\n#if 0\n#endif\n"), {});
    REQUIRE(unit.inactiveRanges().size() == 1);
    CHECK(unit.inactiveRanges()[0].text() == "int a;\n");
}

TEST_CASE("includes") {
    const ParseOptions options = withFiles({{"d/once.h", "#pragma once\nint once;"},
                                            {"many.h", "int many;\n"},
                                            {"loop.h", "#include \"loop.h\""},
                                            {"bad.h", "\nint a = ;"}});
    const Unit unit(source("#include \"d\\once.h\"\n#include <d/once.h>\n#include \"many.h\"\n#include \"many.h\""),
                    options);
    CHECK(dump(unit.declarations()) == "(var once int) (var many int) (var many int)");
    CHECK(unit.includedFiles().size() == 2);
    CHECK(unit.includes()[1].range.text() == "<d/once.h>");
    CHECK(Unit(source("#include \"loop.h\""), options).diagnostics().at(0).code == Code::IncludeCycle);
    CHECK(Unit(source("#include \"bad.h\""), options).diagnostics().at(0).range.file->path() == "bad.h");
    CHECK(diagnosticsOf("#include \"no.h\"\nITS_MACRO(1)") ==
          "1:10 include-not-found: cannot find a file 'no.h' to include");
}

TEST_CASE("each mistake in a directive gets one diagnostic") {
    for (const auto& [code, found] : std::initializer_list<std::pair<const char*, std::string>>{
             {"#defien A", "1:2 invalid-directive: '#defien' is not a directive; did you mean 'define'?"},
             {"#if (1\n#endif", "1:2 invalid-directive: expected ')' before the end of the line"},
             {"#if 1\n", "2:1 invalid-directive: expected '#endif' for the '#if' on line 1"},
             {"#endif", "1:2 invalid-directive: this '#endif' has no '#if'"},
             {"#define F(a, a)", "1:14 invalid-directive: the macro has two parameters named 'a'"},
             {"#define F(a) a\nint x = F(1, 2);", "2:9 invalid-macro-use: the macro 'F' takes 1 argument, not 2"},
             {"#error don't", "1:2 error-directive: #error don't"},
             {"#warning mind", "1:2 warning-directive: #warning mind"},
             {"#define A\n#define A", "2:9 macro-redefined: the macro 'A' is already defined"},
             {"#if A\n#endif", "1:5 undefined-macro: 'A' is not defined, so it counts as 0"},
             {"#define A \\\n", "1:11 syntax-error: no line follows for this '\\' to continue"},
             {"// a \\\n", ""},
             {"#pragma what", "1:9 ignored-text: '#pragma what' has no effect"},
             {"int a; /* b", "1:8 ignored-text: this comment has no closing '*/'"},
             {"#define B int 5;\nB", "1:15 syntax-error: unexpected '5'"},
         })
        CHECK(diagnosticsOf(code) == found);
}

TEST_CASE("#language gives the version") {
    CHECK(Unit(source("#language slang 2026"), {}).languageVersion() == 2026);
    CHECK(Unit(source("#lang 2025"), {}).languageVersion() == 2025);
    CHECK(Unit(source(""), {}).languageVersion() == 0);
}

TEST_CASE("#pragma warning sets the level of later code") {
    const Unit unit(source("int a;\n#pragma warning(push)\n#pragma warning(disable: 1 7; error: 2)\nint b;\n"
                           "#include \"c.h\"\n#pragma warning(pop)\n#pragma warning(suppress: 7)\nint d;\nint e;"),
                    withFiles({{"c.h", "int c;"}}));
    const std::string levels = join(unit.declarations(), "", [](const Decl* decl) {
        return warningLevel(decl->span, 7) == WarningLevel::Disabled ? "-" : "+";
    });
    CHECK(levels == "+---+");
    CHECK(warningLevel(unit.declarations()[1]->span, 2) == WarningLevel::Error);
    CHECK(diagnosticsOf("#pragma warning(disable: 15205)\n#if A\n#endif") == "");
}

TEST_CASE("tokens from a macro lie at its use, and arguments at themselves") {
    const std::string text = "#define V(name) int name = 1;\nV(a)\n#undef V\n";
    const Unit unit(source(text), {});
    const Decl& variable = *unit.declarations()[0];
    CHECK(locate(variable.nameSpan).text() == "a");
    CHECK(locate(variable.value->span).text() == "V");
    CHECK(locateInMacro(variable.value->span).text() == "1");
    CHECK(spell(variable.span) == "int a = 1");
    CHECK(unit.findMacro(Name("V"), 31)->definition == "#define V(name) int name = 1;");
    CHECK(!unit.findMacro(Name("V"), text.size()));
    CHECK(unit.macrosAt(31).size() == unit.macrosAt(text.size()).size() + 1);
}

TEST_CASE("runaway macros and includes get one refusal") {
    std::string doubling = "#define M0 1 +\n";
    std::string pasting = "#define J(a) a##a\n#define K(a) J(a)\nint b = ";
    std::string nested = "#define F(a) a\nint a = ";
    for (int i = 1; i <= 30; ++i)
        append(doubling, "#define M", i, " M", i - 1, " M", i - 1, "\n");
    for (int i = 0; i < 300; ++i) {
        pasting += i < 40 ? "K(" : "";
        nested += "F(";
    }
    const ParseOptions endless{{}, [](std::string_view, const SourceFile& from, std::string& problem) {
                                   return source("#include \"x\"", from.path() + "x");
                               }};
    for (const std::string& code : {concat(doubling, "int a = M30 1;"), concat(pasting, "x", std::string(40, ')'), ";"),
                                    concat(nested, "1", std::string(300, ')'), ";"), std::string("#include \"x\""),
                                    std::string((64 << 20) + 1, 'x')}) {
        const Diagnostics found = Unit(source(code), endless).diagnostics();
        INFO(dump(found));
        REQUIRE(found.size() == 1);
        CHECK(found[0].code == Code::SourceLimit);
    }
}

TEST_CASE("a library's text is expanded, split and parsed range by range") {
    Diagnostics found;
    const SourcePointer file = source(expandMacros(
        source("#define TWO(m, a) m int a; m float b;\n/// Doc.\nTWO(static, x)\nvoid f() { g(); }\n"), found));
    CHECK(file->text() == "\n/// Doc.\nstatic int x;\nstatic float b;\nvoid f() { g(); }\n");
    const std::vector<OutlineEntry> entries = outline(file, found);
    CHECK(found.empty());
    REQUIRE(entries.size() == 3);
    CHECK(dump(parseRange(file, entries[2].begin, entries[2].end), true) == dump(entries[2].declarations, true));
}

} // namespace
} // namespace slanglens::syntax
