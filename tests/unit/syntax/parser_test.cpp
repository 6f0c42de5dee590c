#include "base/text.h"
#include "dump.h"

#include <doctest/doctest.h>

namespace slanglens::syntax {
namespace {

using Cases = std::initializer_list<std::pair<std::string, std::string>>;

std::string between(const std::string& text, std::string_view before, std::string_view after) {
    if (!text.starts_with(before) || !text.ends_with(after))
        return text;
    return text.substr(before.size(), text.size() - before.size() - after.size());
}

std::string inBody(const std::string& code) { return concat("void f() {\n", code, "\n}\n"); }
std::string statementTree(const std::string& code) {
    return between(treeOf(inBody(code)), "(func f void (block ", "))");
}

void checkDeclarations(Cases cases) {
    for (const auto& [code, tree] : cases) {
        CHECK(treeOf(code) == tree);
        CHECK(diagnosticsOf(code) == "");
    }
}

void checkStatements(Cases cases) {
    for (const auto& [code, tree] : cases) {
        CHECK(statementTree(code) == tree);
        CHECK(diagnosticsOf(inBody(code)) == "");
    }
}

void checkExpressions(Cases cases) {
    for (const auto& [code, tree] : cases)
        checkStatements({{concat("return ", code, ";"), concat("(return ", tree, ")")}});
}

TEST_CASE("operators bind as in C") {
    checkExpressions({
        {"a + b * c - d", "(- (+ a (* b c)) d)"},
        {"a || b && c | d ^ e & f == g < h << i", "(|| a (&& b (| c (^ d (& e (== f (< g (<< h i))))))))"},
        {"a = b %= c ? d : e ? f : g", "(= a (%= b (?: c d (?: e f g))))"},
        {"-a.b++ * ~*p->q", "(* (- (++postfix (. a b))) (~ (* (-> p q))))"},
        {"a, b", "(, a b)"},
        {"f(a, b,)[i, j].x", "(. (index (call f a b) i j) x)"},
        {"x is T && y as U::V", "(&& (is x T) (as y (:: U V)))"},
        {"try no_diff f(::g)", "(try (no_diff (call f (global g))))"},
        {"(a, b)", "(tuple a b)"},
        {"{1, {}, {a,},}", "(list 1 (list) (list a))"},
        {"f(expand g(each x) + 1)", "(call f (expand (+ (call g (each x)) 1)))"},
        {"(int x) => x", "(lambda (func (param x int) (block (return x))))"},
        {"sizeof(int*)", "(call sizeof (pointer int))"},
    });
}

TEST_CASE("angle brackets are read by what surrounds them, or both ways") {
    checkExpressions({
        {"a < b", "(< a b)"},
        {"a < b && c > (d)", "(&& (< a b) (> c (paren d)))"},
        {"f(a < b, c > d)", "(call f (< a b) (> c d))"},
        {"f<T>(x)", "(call (generic f T) x)"},
        {"v.f<A<B<2 + N>>>(x)", "(call (generic (. v f) (generic A (generic B (+ 2 N)))) x)"},
        {"i < f<T>(x)", "(< i (call (generic f T) x))"},
        {"a < b > (c)", "(either (call (generic a b) c) (> (< a b) (paren c)) a)"},
        {"g(a<b, c>(d))", "(either (call g (call (generic a b c) d)) (call g (< a b) (> c (paren d))) a)"},
        {"i < n >> 1", "(< i (>> n 1))"},
        {"i < n >> (s)", "(either (> (generic i n) (paren s)) (< i (>> n (paren s))) i)"},
        {"i < n >= b", "(either (= (generic i n) b) (>= (< i n) b) i)"},
    });
    checkStatements({{"A<B<int>>x={};", "(decl (var x (generic A (generic B int)) (list)))"}});
}

TEST_CASE("casts are read by their type, or both ways") {
    checkExpressions({
        {"(T)x.y * 2", "(* (cast T (. x y)) 2)"},
        {"(float)-x", "(cast float (- x))"},
        {"(float)(x).y", "(cast float (. (paren x) y))"},
        {"(T*)&x", "(cast (pointer T) (& x))"},
        {"(int)A<T>.b", "(cast int (. (generic A T) b))"},
        {"(const int)-x", "(cast (modified int const) (- x))"},
        {"(S){1}", "(cast S (list 1))"},
        {"(a + b) - c", "(- (paren (+ a b)) c)"},
        {"sizeof(int) * 2", "(* (call sizeof int) 2)"},
        {"k * (a) - b", "(either (* k (cast a (- b))) (- (* k (paren a)) b) a)"},
        {"(f)(x)", "(either (cast f (paren x)) (call f x) f)"},
    });
}

TEST_CASE("literals get their types and values") {
    checkExpressions({
        {"2147483647", "2147483647"},
        {"2147483648", "2147483648:int64_t"},
        {"-2147483648", "-2147483648"},
        {"-2147483648LL", "(- 2147483648:int64_t)"},
        {"0xFFFFFFFF", "4294967295:uint"},
        {"0b1_01u", "5:uint"},
        {"1ull", "1:uint64_t"},
        {"0xE+1", "(+ 14 1)"},
        {"1.5e+1", "15.000000:float"},
        {".5h", "0.500000:half"},
        {"0xC.8p0lf", "12.500000:double"},
        {"1.#INF", "inf:float"},
        {"1.xx + 2.0.rrr", "(+ (. 1 xx) (. 2.000000:float rrr))"},
        {"'\\n' + '\xC3\xA9'", "(+ 10:uint 233:uint)"},
        {R"x("a\x41\101" R"q(\)")q" "\u00e9")x", "\"aAA\\)\"\xC3\xA9\""},
    });
    for (const char* bad : {"1f", "1lul", "09", "1.0q", "18446744073709551616", "''", "'ab'", "\"\\xFFF\"", "\"open"})
        CHECK(diagnosticsOf(concat("int a = ", bad, ";")).starts_with("1:9 invalid-literal"));
    CHECK(diagnosticsOf("int a = 010;") ==
          "1:9 suspicious-literal: a leading 0 makes this number octal, with the value 8");
    CHECK(diagnosticsOf("half a = 1e9h;") == "1:10 suspicious-literal: this number is too large for 'half'");
}

TEST_CASE("statements") {
    checkStatements({
        {"if (a) if (b) x; else y;", "(if a (if b (expr x) (expr y)))"},
        {"if (let x = o) {} else {}", "(if (var x +let o) (block) (block))"},
        {"[MaxIters(4)] for (int i = 0, j; i < n; ++i) ;",
         "(for (@MaxIters 4) (< i n) (++ i) (empty) (decl (var i int 0) (var j int)))"},
        {"outer: for (;;) break outer;", "(label outer (for (break outer)))"},
        {"do x; while (c); while (d) continue;", "(do c (expr x)) (while d (continue))"},
        {"switch (x) { case A::b: default: discard; }", "(switch x (case (:: A b)) (default) (discard))"},
        {"do { throw e; } catch (e: E) {} catch {}", "(catch (catch (param e E) (block (throw e)) (block)) (block))"},
        {"defer { f(); }", "(defer (block (expr (call f))))"},
        {"__target_switch { case cuda: __intrinsic_asm \"$0\", x; }", "(target (case cuda) (asm \"$0\" x))"},
        {"$for(i in Range(1, 4)) {}", "($for (var i) 1 4 (block))"},
        {"static const int a[2][3], *p;",
         "(decl (var a +static +const (index (index int 3) 2)) (var p +static +const (pointer int)))"},
        {"a * b;", "(either a (decl (var b (pointer a))) (expr (* a b)))"},
        {"T* p = q;", "(decl (var p (pointer T) q))"},
        {"no_diff f(x);", "(expr (no_diff (call f x)))"},
        {"struct S { int g() { return 1; } } s;", "(decl (struct S (func g int (block (return 1)))) (var s S))"},
    });
}

TEST_CASE("most keywords can be names") {
    for (const char* word :
         {"sample", "point",    "line", "in",    "out",    "get",    "module",  "each", "expand", "var",
          "func",   "property", "is",   "where", "linear", "shared", "payload", "ref",  "new",    "layout"})
        checkStatements({
            {concat("float ", word, " = 1;"), concat("(decl (var ", word, " float 1))")},
            {concat(word, "[0] = ", word, "(v.", word, ") * ", word, ";"),
             concat("(expr (= (index ", word, " 0) (* (call ", word, " (. v ", word, ")) ", word, ")))")},
        });
    checkDeclarations(
        {{"point f(point p, point V v[1]);", "(func f (param p point) (param v +graphics (index V 1)) point)"}});
}

TEST_CASE("declarations") {
    checkDeclarations({
        {"module m; __exported import a.b_c; __include \"x.slang\";",
         "(module m) (import a.b_c +exported) (include x.slang)"},
        {"namespace A.B { using namespace C; }", "(namespace A (namespace B (using C)))"},
        {"[A, B(1)] [[vk::binding(0)]] T t : register(t0);", "(var t (@A) (@B 1) (@vk_binding 0) T)"},
        {"struct S<T : I = X, let N : int = 2, uint M, each P> : A, B {}",
         "(struct S (type T X I) (value N int 2) (value M uint) (type P +pack) A B)"},
        {"struct { int a : 3; } x, y;", "(struct $x (var a int 3)) (var x $x) (var y $x)"},
        {"struct A {}\nA a;", "(struct A) (var a A)"},
        {"export struct S : I = T;", "(struct S +export T I)"},
        {"enum class E : uint { A = 1, [X] B, }", "(enum E +class uint (case A 1) (case B (@X)))"},
        {"typedef float F[2]; typealias G<T> = T*;", "(alias F (index float 2)) (alias G (type T) (pointer T))"},
        {"interface I { associatedtype T : A & B; __constraint T == This; }",
         "(interface I (associatedtype T (& A B)) (constraint (equals T This)))"},
        {"__generic<T> extension V<T> : I where optional T : A, B where int(T) implicit {}",
         "(extension (type T) (generic V T) I (conforms optional T A) (conforms optional T B) "
         "(converts implicit int T))"},
        {"float4 f(inout no_diff int a = 1, uint3 b : SV_X) : SV_Target;",
         "(func f (param a +in +out +no_diff int 1) (param b uint3 SV_X) float4 SV_Target)"},
        {"func g(x: int) throws E -> no_diff int;", "(func g (param x int) (no_diff int) E)"},
        {"void h<each T>(expand each T v) where nonempty(T);",
         "(func h (type T +pack) (param v (expand (each T))) void (predicate (call nonempty T)))"},
        {"S operator +=(S a); int operator()(void);", "(func operator+= (param a S) S) (func operator() int)"},
        {"struct S { __init() {} __subscript(int i) -> T { [A] get; set(T v) {} } property float p[2] { ref; } }",
         "(struct S (init __init (block)) (subscript __subscript (param i int) T (accessor get (@A)) "
         "(accessor set (param v T) (block))) (property p (index float 2) (accessor ref)))"},
        {"property x : T { set(v); }", "(property x T (accessor set (param v)))"},
        {"__first(P) x; let y : int = 1;", "(var x (call __first P)) (var y +let int 1)"},
        {"cbuffer C { int a; }; type_param T : I;", "(cbuffer C (var a int)) (type T I)"},
        {"static_assert(a, \"b\");", "(assert (call static_assert a \"b\"))"},
        {"__target_intrinsic(cuda, \"x\") void f();", "(func f (@__target_intrinsic cuda \"x\") void)"},
    });
}

struct Repair {
    std::string code;
    std::string error;
    std::string tree;
};

TEST_CASE("a mistake in a statement gets one error, and the code around it is kept") {
    for (const auto& [code, error, tree] : std::initializer_list<Repair>{
             {"int a = 1\nint b;", "2:10 syntax-error: expected ';' after '1'",
              "(decl (var a int 1)) (decl (var b int))"},
             {"g(a, (b;", "2:8 syntax-error: expected ')' before ';'", "(expr (call g a (paren b)))"},
             {"v.\nfloat y;", "2:3 syntax-error: expected the name of a member after '.'",
              "(expr (. v)) (decl (var y float))"},
             {"g(v.\nif (c) {}", "2:5 syntax-error: expected the name of a member after '.'",
              "(expr (call g (. v))) (if c (block))"},
             {"v.__slanglens_cursor\ny = 1;", "2:21 syntax-error: expected ';' after '__slanglens_cursor'",
              "(expr (. v __slanglens_cursor)) (expr (= y 1))"},
             {"x =\nfloat y = 1;", "2:4 syntax-error: expected an expression after '='",
              "(expr (= x (error))) (decl (var y float 1))"},
             {"int x = a b * c;", "2:11 syntax-error: unexpected 'b'", "(decl (var x int (error)))"},
             {"if (a b) { x; }", "2:7 syntax-error: unexpected 'b'", "(if (error) (block (expr x)))"},
             {"for int i; i; i) {}", "2:5 syntax-error: expected '(' before 'int'",
              "(for i i (block) (decl (var i int)))"},
             {"const x = 3;", "2:1 syntax-error: expected a type and a name after 'const'", "(error (var x (error)))"},
             {"const const int x;", "2:7 syntax-error: 'const' is written twice", "(decl (var x +const int))"},
             {"float x 3;", "2:9 syntax-error: unexpected '3'", "(error (var x (error)))"},
             {"x = `1;", "2:5 syntax-error: '`' cannot be used outside comments and strings", "(expr (= x 1))"},
             {"x =\u00A0y;",
              "2:4 syntax-error: the character U+00A0 is invisible, or only looks like one of Slang's; type it again",
              "(expr (= x y))"},
             {"x\u200B = 1;",
              "2:2 syntax-error: the character U+200B is invisible, or only looks like one of Slang's; type it again",
              "(expr (= x 1))"},
             {"__shared__ float s;", "2:1 syntax-error: '__shared__' is not a modifier of Slang",
              "(decl (var s float))"},
             {"cosnt float s;", "2:1 syntax-error: 'cosnt' is not a modifier; did you mean 'const'?",
              "(decl (var s float))"},
         }) {
        CHECK(diagnosticsOf(inBody(code)) == error);
        CHECK(statementTree(code) == tree);
    }
}

TEST_CASE("a mistake in a declaration or in braces gets one error, and the declarations around it are kept") {
    for (const auto& [code, error, tree] : std::initializer_list<Repair>{
             {"void f() {\n    if (a) {\n        x;\n    y;\n}\nint z;",
              "3:11 syntax-error: expected '}' to close the '{' on line 2",
              "(func f void (block (if a (block (expr x))) (expr y))) (var z int)"},
             {"namespace N {\nvoid f() {\n    x;\nvoid g() {}\n}",
              "3:7 syntax-error: expected '}' to close the '{' on line 2",
              "(namespace N (func f void (block (expr x))) (func g void (block)))"},
             {"void f() {\n    if (a)\n        x;\n        y;\n    }\n}", "2:11 syntax-error: expected '{' after ')'",
              "(func f void (block (if a (block (expr x) (expr y)))))"},
             {"void f() {\n    x;\n    }\n    y;\n}", "3:5 syntax-error: this '}' has no '{' to close",
              "(func f void (block (expr x) (expr y)))"},
             {"void f(int a int b) {}", "1:14 syntax-error: expected ',' before 'int'",
              "(func f (param a int) (param b int) void (block))"},
             {"[A\nvoid f(int a) {}", "1:3 syntax-error: expected ']' after 'A'",
              "(func f (@A) (param a int) void (block))"},
             {"int a[] = {1, 2;", "1:16 syntax-error: expected '}' to close the '{' on line 1",
              "(var a (index int) (list 1 2))"},
             {"int a[] = 1, 2};", "1:10 syntax-error: expected '{' after '='", "(var a (index int) (list 1 2))"},
             {"void f(int a, V float> b, int c);", "1:22 syntax-error: unexpected '>'",
              "(func f (param a int) (param b (error)) (param c int) void)"},
             {"area(float r) {}", "1:5 syntax-error: expected a name before '('",
              "(error area (param r float) area (block))"},
             {"int a = N\n[A]\n[B]\nvoid f();", "1:10 syntax-error: expected ';' after 'N'",
              "(var a int N) (func f (@A) (@B) void)"},
             {"import", "1:7 syntax-error: expected a name after 'import'", "(error)"},
             {"EXPORT_API void f() {}",
              "1:1 syntax-error: 'EXPORT_API' is not defined; if it is a macro, define it with #define or -D "
              "EXPORT_API=...",
              "(func f void (block))"},
             {"struct S : : {}\nint z;", "1:12 syntax-error: unexpected ':'", "(error S) (var z int)"},
         }) {
        CHECK(diagnosticsOf(code) == error);
        CHECK(treeOf(code) == tree);
    }
}

TEST_CASE("code is marked as guessed when it lacked more than a semicolon") {
    const Unit unit(source(inBody("g(1 + h(2);\ng(3)\ng(4);")), {});
    const List<Stmt> statements = statementsOf(*unit.declarations()[0]->body).statements;
    CHECK(join(statements, "", [](const Stmt* stmt) { return isGuessed(stmt->span) ? "y" : "n"; }) == "ynn");
}

TEST_CASE("a missing semicolon comes with its fix") {
    const Diagnostics found = Unit(source("void f() { g(1\n}"), {}).diagnostics();
    REQUIRE(found.size() == 1);
    REQUIRE(found[0].fixes.size() == 1);
    CHECK(found[0].fixes[0].edits[0].replacement == ");");
    CHECK(found[0].fixes[0].edits[0].range.begin == 14);
}

std::string repeated(std::string_view text, size_t times) {
    std::string out;
    while (times-- > 0)
        out += text;
    return out;
}

TEST_CASE("code that is too deep gets one refusal") {
    const size_t many = 20'000;
    for (const std::string& code : {
             concat("int a = ", repeated("(", many), "1", repeated(")", many), ";"),
             concat("int a = 1", repeated("+1", many), ";"),
             concat("int a = ", repeated("{", many), repeated("}", many), ";"),
             concat("int a = ", repeated("(T)-", many), "1;"),
             concat("int a", repeated("[1]", many), ";"),
             concat(repeated("A<", many), "B", repeated(">", many), " a;"),
             concat(repeated("struct S {", many), repeated("}", many)),
             inBody(repeated("{", many) + repeated("}", many)),
             inBody(repeated("if (a) b; else ", 3000) + ";"),
         }) {
        const Diagnostics found = Unit(source(code), {}).diagnostics();
        INFO(dump(found));
        REQUIRE(found.size() == 1);
        CHECK(found[0].code == Code::SourceLimit);
    }
    CHECK(diagnosticsOf(inBody(repeated("if (a) {", 245) + repeated("}", 245))) == "");
    CHECK(diagnosticsOf(concat("int a = 1", repeated("+1", 1900), ";")) == "");
}

TEST_CASE("a declaration's documentation is the comment above it, or else the one after it") {
    const Unit unit(source("// apart\n\n/// One.\n/// Two.\n[A]\nvoid f();\n/** Three.\n * Four.\n */\nint a;\n"
                           "int b; ///< Five.\nint c;"),
                    {});
    const auto documented = [&](size_t index) { return documentation(unit.declarations()[index]->span); };
    CHECK(documented(0) == "One.\nTwo.");
    CHECK(documented(1) == "Three.\nFour.");
    CHECK(documented(2) == "Five.");
    CHECK(documented(3) == "");
}

} // namespace
} // namespace slanglens::syntax
