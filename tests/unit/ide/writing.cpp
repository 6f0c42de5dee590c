// The features that help while typing.

#include "ide/actions.h"
#include "ide/attributes.h"
#include "ide/completion.h"
#include "ide/diagnostics.h"
#include "ide/highlighting.h"
#include "ide/hints.h"
#include "ide/results.h"
#include "ide/runnables.h"
#include "ide/signatures.h"
#include "ide/source_text.h"
#include "unit/ide/fixture.h"

#include <algorithm>

namespace slanglens::ide::test {
namespace {

std::string hovered(Fixture& at) {
    const std::optional<Hover> found = hover(at.view(), at.offset);
    return found
               ? concat(found->description.code, found->description.text.empty() ? "" : " | ", found->description.text)
               : "";
}

/// Those that start with what is typed.
std::string completed(Fixture& at) {
    const SourceRange word = wordAt(at.session.text(at.path), at.offset);
    std::vector<std::string> names;
    for (const Candidate& candidate : complete(at.session, at.path, at.offset, Trigger::Request).candidates)
        if (candidate.name.starts_with(word.text()))
            names.push_back(candidate.name);
    std::ranges::sort(names);
    return join(names, " ", [](const std::string& name) { return name; });
}

/// The active signature, with its active parameter in brackets, and how many others there are.
std::string signature(Fixture& at) {
    const SignatureHelp help = signatureHelp(at.session, at.path, at.offset);
    if (help.signatures.empty())
        return "";
    const Signature& active = help.signatures[help.activeSignature];
    std::string label = active.label;
    if (help.activeParameter < active.parameters.size()) {
        label.insert(active.parameters[help.activeParameter].second, "]");
        label.insert(active.parameters[help.activeParameter].first, "[");
    }
    return help.signatures.size() > 1 ? concat(label, " +", help.signatures.size() - 1) : label;
}

std::string hinted(Fixture& at) {
    std::vector<TextEdit> edits;
    for (const Hint& hint : inlayHints(at.view(), 0, at.whole().end, {}))
        edits.push_back({{at.view().file, hint.offset, hint.offset}, concat('`', hint.label, '`')});
    return applied(edits);
}

std::string diagnosed(Fixture& at) {
    return join(diagnostics(at.session, at.path), "; ", [](const Diagnostic& found) {
        const std::string origin = found.message.starts_with("in ") ? " from " + show(found.notes[0].range) : "";
        return concat(show(found.range), ' ', codeInfo(found.code).name, origin);
    });
}

/// The text after the first fix, which must check.
std::string fixed(Fixture& at) {
    const SourcePointer file = at.session.text(at.path);
    SymbolIndex symbols;
    const auto fixes = quickFixes(at.session, symbols, {file, at.offset, at.offset}, diagnostics(at.session, at.path));
    if (fixes.empty())
        return "";
    at.session.edit(at.path, applyEdits(*file, fixes[0].edits));
    return applied(fixes[0].edits) + diagnosed(at);
}

std::string titles(const std::vector<Runnable>& found) {
    return join(found, ", ", [](const Runnable& runnable) { return runnable.fullTitle; });
}
std::string lenses(Fixture& at) { return titles(runnables(at.view(), at.whole())); }
std::string runnableHere(Fixture& at) { return titles(runnablesAt(at.view(), at.offset)); }

std::string coloured(Fixture& at) {
    const Map<Kind, std::string_view> names{{Kind::Struct, "struct"},     {Kind::Field, "field"},
                                            {Kind::Function, "function"}, {Kind::Macro, "macro"},
                                            {Kind::Variable, "variable"}, {Kind::Parameter, "parameter"}};
    return join(highlight(at.session, at.whole()), " ", [&](const Highlight& token) {
        return concat(SourceRange{at.whole().file, token.begin, token.end}.text(), ':', names.at(token.kind),
                      token.isDeclaration ? "!" : "", token.isLibrary ? "*" : "");
    });
}

} // namespace

TEST_CASE("hover shows the declaration and its comment") {
    check(hovered, "void f() { float3 v = 1; v$0; }", "float3 v");
    check(hovered, "void f() { let $0v = float2(1, 2); }", "float2 v");
    check(hovered, "void f(float3 v) { v.x$0y; }", "float2 xy");
    check(hovered,
          "/// Twice.\n// @run g(x = 1)\n[ForceInline]\nint g(int x) { return 2 * x; }\nint y() { return $0g(1); }",
          "int g(int x) | Twice.");
    check(hovered, "/** One.\n * Two. */\nstruct $0S {}", "struct S | One.\nTwo.");
    check(hovered, "struct S {\n    int $0a; ///< How many.\n}", "int a | How many.");
    check(hovered, "// Of f.\nvoid f(int $0a) {}", "int a");
    check(hovered, "T same<T>(T x) { return x; }\nint f() { return sa$0me(1); }", "int same<int>(int x)");
    check(hovered, "void f() { $0 }", "");
}

TEST_CASE("hover on macros and attributes") {
    check(hovered, "#define N 4\nint a[$0N];", "#define N 4");
    check(hovered, "#define TWICE(x) ((x) + (x))\nint f(int a) { return TWICE($0a); }", "int a");
    check(hovered, "#define CALL(x) g(x)\nint g(int);\nint f() { return CA$0LL(1); }", "#define CALL(x) g(x)");
    check(hovered, "[Force$0Inline]\nvoid f() {}", "[ForceInline] | Inlines every call of the function.");
}

TEST_CASE("hover shows derivatives, and how a tensor is used") {
    check(hovered, "[Differentiable]\nfloat $0f(float x, int n) { return x * n; }",
          "float f(float x, int n)\n"
          "DifferentialPair<float> fwd_diff(f)(DifferentialPair<float> x, int n)\n"
          "void bwd_diff(f)(inout DifferentialPair<float> x, int n, float resultGradient)");
    check(hovered, "[CUDAKernel] void k(TensorView<float> $0t) { t[0, 1] += 1; }",
          "TensorView<float> t | 2D, read and written");
}

TEST_CASE("hover names the equivalents in other languages") {
    for (const char* marked :
         {"void f() { cudaThread$0Idx(); }", "group$0shared int x;", "[CUDA$0Kernel] void f() {}"}) {
        Fixture at(marked);
        CHECK_MESSAGE(hovered(at).find("`. OpenCL: `") != std::string::npos, marked);
    }
}

TEST_CASE("hover works beside a broken function") {
    check(hovered, "void f() {\n    int a = ;\n\nvoid g(float b) {\n    b$0;\n}\n", "float b");
}

TEST_CASE("completion of members") {
    check(completed, "struct S { int zeta; void zap() {} }\nvoid f(S s) { s.$0 }", "zap zeta");
    check(completed, "struct S { int a; }\nvoid f(S s) {\n    s.$0\n    float y = 1;\n}", "a");
    check(completed, "struct S { int a; }\nvoid f(S s) {\n    if (s.$0\n}", "a");
    check(completed, "enum E { A, B }\nE f() { return E::$0; }", "A B");
    check(completed, "void f(float2 v) { v.y$0; }", "y");
    check(completed, "void f(TensorView<float> t) { t.str$0 }", "stride");
    check(completed, "void f(TensorView<int> t) { t.InterlockedXo$0 }", "InterlockedXor");
    check(completed, "void f(TensorView<float> t) { t.InterlockedXo$0 }", "");
}

TEST_CASE("completion of names in scope") {
    check(completed, "#define qq1 1\nint qq2;\nvoid f(int qq3) { int qq4; qq$0; int qq5; }", "qq1 qq2 qq3 qq4");
    check(completed, "void f() { cudaThreadI$0 }", "cudaThreadIdx");
    check(completed, "void f() { retu$0 }", "return");
    check(completed, "struct Thing {}\nvoid f(Thin$0 t) {}", "Thing");
    check(completed, "struct Thing {}\nThin$0", "Thing");
    check(completed, "groupsh$0", "groupshared");
    check(completed, "[CUDAK$0]\nvoid f() {}", "CUDAKernel");
    check(completed, "void f() { /* retu$0 */ }", "");
    check(completed, "void f() { float x = 1.$0 }", "");
}

TEST_CASE("completion gives the likeliest of many names, and says that there are more") {
    std::string many;
    for (int n = 0; n < 1000; ++n)
        append(many, "static int aqq", n, ", qq", n, ";\n");
    Fixture at(many + "void f(int aqq) { qq9$0; }");
    const Completions some = complete(at.session, at.path, at.offset - 1, Trigger::Request);
    CHECK(some.isPartial);
    CHECK_LT(some.candidates.size(), 150);
    CHECK_EQ(std::ranges::count(some.candidates, "aqq", &Candidate::name), 1);
    CHECK_EQ(std::ranges::count(some.candidates, "aqq0", &Candidate::name), 0);
    CHECK(completed(at).starts_with("qq9 qq90 qq900"));
}

TEST_CASE("completion can be asked twice, and leaves no trace") {
    Fixture at("struct S { int a; }\nvoid f(S s) { s.a$0 = 1; }");
    const SourcePointer before = at.session.text(at.path);
    CHECK_EQ(completed(at), "a");
    CHECK_EQ(completed(at), "a");
    CHECK_EQ(at.session.text(at.path), before);
    CHECK_EQ(diagnosed(at), "");
}

TEST_CASE("the checker knows every attribute that completion offers") {
    for (const AttributeHelp& attribute : attributeHelp()) {
        Fixture at(concat('[', attribute.name, "] void f() {}"));
        CHECK_MESSAGE(diagnosed(at).find("unknown-attribute") == std::string::npos, std::string(attribute.name));
    }
}

TEST_CASE("signature help") {
    const std::string g = "int g(int a, float2 b) { return a; }\n";
    check(signature, g + "void f() { g($0); }", "int g([int a], float2 b)");
    check(signature, g + "void f() { g(1, $0); }", "int g(int a, [float2 b])");
    check(signature, g + "void f() {\n    int x = abs(g(1, $0\n}", "int g(int a, [float2 b])");
    check(signature, g + "void f() { g(1, vector<float, 2>(1, 2)$0); }", "int g(int a, [float2 b])");
    check(signature, g + "void f() { g(1, 2)$0; }", "");
    check(signature, g + "int g(int a) { return a; }\nvoid f() { g(1$0); }", "int g([int a]) +1");
    check(signature, "struct S { int a; float b; }\nvoid f() { S(1, $0); }", "S(int a, [float b])");
    check(signature, "struct S<T> { void put(T x) {} }\nvoid f(S<half> s) { s.put($0); }", "void put([half x])");
    Fixture library("void f() { lerp(1.0, $0); }");
    CHECK_NE(signature(library).find("lerp"), std::string::npos);
}

TEST_CASE("inlay hints") {
    check(hinted, "void f() { let a = 1.5; int b = 2; }", "void f() { let a`: float` = 1.5; int b = 2; }");
    check(hinted, "void g(int n, float w, int k = 3) {}\nvoid f(int m) { g(m, -2); }",
          "void g(int n, float w, int k = 3) {}\nvoid f(int m) { g(m, `w:`-2); }");
    check(hinted, "[CUDAKernel] void k(TensorView<int> a, TensorView<int> b) { b[0] = a[0, 0]; }",
          "[CUDAKernel] void k(TensorView<int> a`2D, read`, TensorView<int> b`1D, written`) { b[0] = a[0, 0]; }");
}

TEST_CASE("names are coloured by what they mean") {
    check(coloured, "#define ONE g()\nint g();\nstruct S { float a; }\nvoid f(S s) { float b = sin(s.a) + ONE; }",
          "g:function! S:struct! a:field! f:function! S:struct s:parameter! b:variable! sin:function* s:parameter "
          "a:field ONE:macro");
}

TEST_CASE("an error in another file is shown on the directive that leads to it") {
    check(diagnosed, "import a;\n//- a.slang\nimport b;\n//- b.slang\nint f() { return x; }",
          "1:8 a undefined-name from b.slang:1:18 x");
    check(diagnosed, "#include \"a.h\"\n//- a.h\nint f() { return x; }", "1:10 \"a.h\" undefined-name from a.h:1:18 x");
    check(diagnosed, "import a;\n//- a.slang\n#warning only for its own reader\n", "");
}

TEST_CASE("an included file is checked through the file that includes it") {
    const std::string includer =
        "struct S { int a; }\n#include \"part.slang\"\nint g() { return y; }\n//- part.slang\n";
    check(diagnosed, includer + "int f(S s) { return s.a; }$0", "");
    check(diagnosed, includer + "int f(S s) { return s.b; }$0", "part.slang:1:23 b no-member");
    Fixture at(includer + "int f(S s) { return s.a$0; }");
    diagnosed(at);
    CHECK_EQ(hovered(at), "int a");
    CHECK_EQ(completed(at), "a");
}

TEST_CASE("quick fixes") {
    const std::string module =
        "//- lib/my-math.slang\nmodule my_math;\npublic int twice(int x) { return 2 * x; }\nint hidden() { return 1; }";
    check(fixed, "int f() { return $0twice(1); }\n" + module, "import lib.my_math;\nint f() { return twice(1); }\n");
    check(fixed, "// Notice.\n\nmodule m;\nint f() { return $0twice(1); }\n" + module,
          "// Notice.\n\nmodule m;\nimport lib.my_math;\nint f() { return twice(1); }\n");
    check(fixed, "int f() { return $0hidden(); }\n" + module, "");
    check(fixed, "  #if $0N\n  #endif\n", "  // slanglens: ignore undefined-macro\n  #if N\n  #endif\n");
}

TEST_CASE("completion in launches") {
    const std::string code =
        "\nuniform float gain;\nnamespace n { [Differentiable] float f(float x, int y) { return x; } }";
    check(completed, "// @r$0" + code, "run");
    check(completed, "// @run $0" + code, "n.f");
    check(completed, "// @run n.$0" + code, "f");
    check(completed, "// @run n.f.$0" + code, "bwd fwd");
    check(completed, "// @run n.f($0" + code, "gain x y");
    check(completed, "// @run n.f(x = [1, 2],\n//   $0" + code, "gain y");
    check(completed, "// @run n.f(x = ra$0)" + code, "rand randint randn");
    check(completed, "// @run n.f(x = ones(4).$0)" + code, "reshape transpose");
    check(completed, "// @run n.f(x = 1.$0)" + code, "");
    check(completed, "// @run n.f(x = load(\"a,$0\"))" + code, "");
    check(completed, "// @run n.f<<<(1, $0" + code, "");
    check(completed, "// @run nothing($0" + code, "");
    check(completed, "// @run n.f(x = 1)\n// @expect $0" + code, "gain return x y");
    check(completed, "// @run n.f.bwd(x = 1)\n// @expect x.$0" + code, "grad");
    check(completed, "// @run n.f(x = 1)\n// @expect x = z$0" + code, "zeros");
}

TEST_CASE("names in launches") {
    const std::string code = "\ncbuffer C { float gain; }\nfloat f(float x) { return gain * x; }$0";
    check(diagnosed, "// @run f(x = 1, gain = 2)\n// @expect return = 2" + code, "");
    check(diagnosed, "// @run g()" + code, "1:9 g invalid-launch");
    check(diagnosed, "// @run f.bwd()" + code, "1:9 f.bwd invalid-launch");
    check(diagnosed, "// @run f<<<1, 1>>>()" + code, "1:9 f invalid-launch");
    check(diagnosed, "// @run f(y = 1)\n// @expect z.grad = 1" + code, "1:11 y invalid-launch; 2:12 z invalid-launch");
}

TEST_CASE("a run on a GPU can be repeated on the CPU") {
    Fixture at("// @run f()\nint f() { return 1; }$0");
    Results results;
    results.start(7, at.view(), {runnables(at.view(), at.whole()).front()});
    results.finish(7, {.anchor = runnables(at.view(), at.whole()).front().range, .device = "cuda:0 (a GPU)"});
    const std::vector<Repeat> offers = results.repeats(at.session.workspace.files(), 0);
    REQUIRE(offers.size() == 1);
    CHECK(offers[0].device == "cpu");
    CHECK(results.orderOf(*at.view().file, offers[0].number).runnable.commentLine == 0);
    CHECK(results.repeats(at.session.workspace.files(), 1).empty());
}

TEST_CASE("what can be run") {
    const std::string plain = "// @run f(x = 1)\nint f(int x) { return x$0; }\n";
    const std::string kernel = "[CUDAKernel] [Differentiable]\nvoid k(DiffTensorView t) { t[0] = 2 * t[1]; }\n";
    check(lenses, plain + kernel, "Run f as on line 1, Run k, Run k.fwd, Run k.bwd, Check gradients of k");
    check(lenses, "// @run k.bwd\n" + kernel,
          "Run k.bwd as on line 1, Check gradients of k.bwd as on line 1, Run k, Run k.fwd, Run k.bwd, Check gradients "
          "of k");
    check(lenses, "[numthreads(1, 1, 1)] void main() {}", "Run main");
    check(runnableHere, plain + kernel, "Run f as on line 1, Run f");
    check(runnableHere, "int x;$0\n" + kernel, "");
}

} // namespace slanglens::ide::test
