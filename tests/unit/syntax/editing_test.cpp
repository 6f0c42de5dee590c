#include "base/text.h"
#include "dump.h"
#include "syntax/format.h"
#include "syntax/lexer.h"

#include <doctest/doctest.h>
#include <random>

namespace slanglens::syntax {
namespace {

const std::string sample = R"(#include "shared.h"
#define SQUARE(x) ((x) * (x))
#define GETTER(name) int name() { return 1; }

/// A pair.
struct Pair<T> : IPair {
    T first, second;
    GETTER(one)
    property T sum {
        get { return first + second; }
    }
    int size() { return 2; }
};

namespace Maths {
float norm(float3 v, int n = 2) {
    float total = 0; // so far
    for (int i = 0; i < 3; ++i) {
#if SHARED
        total += SQUARE(v[i]);
#else
        total += (T)-v[i];
#endif
    }
    return sqrt(total);
}
}

#undef SQUARE
#pragma what
static const int table[] = {1, 2, 010};

[CUDAKernel]
void kernel(TensorView<float> data) {
    let twice = (float x) => { return x * 2; };
    if (data.size(0) > 1)
        data[0] = twice(SQUARE);
    else {
        printf("%d", __LINE__);
    }
}
)";

const ParseOptions options{{}, [](std::string_view, const SourceFile&, std::string&) {
                               return source("#define SHARED 1\nint shared() { return 0; }", "shared.h");
                           }};

std::string edited(std::string text, std::string_view from, std::string_view to) {
    return text.replace(text.find(from), from.size(), to);
}

std::string everythingIn(const Unit& unit, uint32_t offset) {
    std::string text = concat(dump(unit.declarations(), true), '\n', dump(unit.diagnostics()), '\n',
                              unit.declarationsIn(offset, offset).size(), unit.bodyAt(offset) ? " in a body" : "");
    for (const Decl* decl : unit.declarations())
        append(text, '\n', spell(decl->span));
    for (const SourceRange& range : unit.inactiveRanges())
        append(text, ' ', range.begin, '-', range.end);
    for (const MacroInfo& macro : unit.macrosAt(offset))
        append(text, ' ', macro.name, macro.range.begin);
    return text;
}

/// Deletes, inserts or moves a little text.
std::string mutated(std::string text, std::mt19937& random) {
    constexpr std::string_view insertions[] = {"{", "}",  "(",  ")",      ";",  "\n", " ",  "x",  "v.", "\"",
                                               "<", "/*", "//", "SQUARE", "\\", "#",  "\t", "{}", "=",  "\n#endif\n"};
    const size_t at = random() % text.size();
    switch (random() % 3) {
    case 0: return text.erase(at, 1 + random() % 6);
    case 1: return text.insert(at, insertions[random() % std::size(insertions)]);
    default: return text.insert(at, text.substr(random() % text.size(), random() % 30));
    }
}

TEST_CASE("an edit in a body replaces that body alone") {
    Unit unit(source(sample), options);
    const Body* body = unit.bodyAt(sample.find("sqrt"));
    const Decl* kernel = unit.declarations().back();
    const Stmt* kernelTree = &statementsOf(*kernel->body);
    for (const char* replacement : {"cbrt(2 * ", "if (a) {\n        g(", "\n#define Z\nz("}) {
        const Change change = unit.update(source(edited(edited(sample, "__LINE__", "1"), "sqrt(", replacement)));
        CHECK(!change.declarations);
        CHECK(change.bodies.at(0) == body);
        CHECK(unit.declarations().back() == kernel);
        CHECK(locate(kernel->nameSpan).text() == "kernel");
        CHECK((&statementsOf(*kernel->body) == kernelTree || change.bodies.size() == 2));
        kernelTree = &statementsOf(*kernel->body);
    }
}

TEST_CASE("an edit reads nothing far from it") {
    const std::string text = concat(sample.substr(0, sample.find("[CUDAKernel]")), "void last() {\n    pad();\n}\n");
    const std::pair<const char*, const char*> edits[] = {
        {"total = 0", "total = 1 + 1"},        {"total = 0;", "if (a) {"},       {"total = 0", "total = \"open"},
        {"total = 0", "total = SQUARE(,)"},    {"pad();", "while (a) { pad();"}, {"int n = 2", "int n"},
        {"void last", "int added;\nvoid last"}};
    int reads = 0;
    Unit unit(source(text), {{}, [&](std::string_view path, const SourceFile& from, std::string& problem) {
                                 ++reads;
                                 return options.findInclude(path, from, problem);
                             }});
    for (const auto& [from, to] : edits) {
        INFO(to);
        for (const std::string& version : {edited(text, from, to), text}) {
            unit.update(source(version));
            CHECK(everythingIn(unit, 0) == everythingIn(Unit(source(version), options), 0));
        }
        CHECK(reads == 1);
    }
}

TEST_CASE("an edit of a comment changes no tree") {
    Unit unit(source(sample), options);
    for (const char* comment : {"so far", "A pair"}) {
        const Change change = unit.update(source(edited(sample, comment, "other words")));
        CHECK(!change.declarations);
        CHECK(change.bodies.empty());
    }
}

TEST_CASE("an edit of a declaration keeps the trees of the others") {
    Unit unit(source(sample), options);
    const Decl* kernel = unit.declarations().back();
    CHECK(unit.update(source(edited(sample, "int n = 2", "uint n"))).declarations);
    CHECK(unit.declarations().back() == kernel);
}

TEST_CASE("after any edits, a unit equals one parsed afresh") {
    std::mt19937 random(1);
    Unit unit(source(sample), options);
    // With __LINE__ in it, a file is read whole whenever its lines move.
    const std::string plain =
        concat(edited(sample, "__LINE__", "1"), "void a() {\n}\nint b;\nvoid c() {\n    a();\n}\n");
    std::string text;
    for (int step = 0; step < 3000; ++step) {
        text = step % 4 != 0 ? mutated(text, random) : step < 400 ? sample : plain;
        unit.update(source(text));
        const auto offset = static_cast<uint32_t>(random() % text.size());
        INFO(text);
        REQUIRE(everythingIn(unit, offset) == everythingIn(Unit(source(text), options), offset));
    }
}

TEST_CASE("a new version of a file has the lines of one read afresh") {
    std::mt19937 random(3);
    const auto scribble = [&](size_t length) {
        std::string text;
        while (text.size() < length)
            text += "a\r\n"[random() % 3];
        return text;
    };
    const auto startsOf = [](const SourceFile& file) {
        std::string starts;
        for (uint32_t line = 0; line < file.lineCount(); ++line)
            append(starts, file.lineStart(line), ' ');
        return starts;
    };
    CHECK(startsOf(SourceFile("", "a\r\nb\rc\n\r")) == "0 3 5 7 8 ");
    for (int step = 0; step < 2000; ++step) {
        const SourceFile earlier("", scribble(random() % 8));
        std::string text = earlier.text();
        text.replace(random() % (text.size() + 1), random() % 3, scribble(random() % 3));
        REQUIRE(startsOf(SourceFile(earlier, text)) == startsOf(SourceFile("", text)));
    }
}

TEST_CASE("a file cut off after any token still parses to its end") {
    for (const Token& token : lexWithComments(sample)) {
        const Unit unit(source(sample.substr(0, token.end)), options);
        if (token.begin > sample.find("[CUDAKernel]") && token.end + 1 < sample.size()) {
            CHECK(hasErrors(unit.diagnostics()));
            CHECK(unit.declarations()[2]->name == "Maths");
        }
    }
}

TEST_CASE("the formatter sets indentation and spacing") {
    const std::string tidy = R"(namespace A {
struct S {
    [mutating]
    void f(int x,
           float* y) {
        if (x < 1 && y)
            for (int i = 0; i < 3; ++i)
                x += a * b - (int)-c;
        else if (x) // why
            x = g<int>(a, b) ? -1 : 2;
        else
        {
            x = 1 +
                2;
        }
        switch (x) {
        case 1:
            break;
        }
#if A
        while (a) {
#else
        while (b) {
#endif
            int m[] = {
                1,  2,
                30, 4
            };
        }
    }
};
}
)";
    std::string untidy;
    for (const char c : tidy)
        if (c != ' ' || !untidy.ends_with('\n'))
            untidy += c;
    for (const auto& [from, to] : {std::pair{"x < 1 && y", "x<1&&y"},
                                   {"if (", "if( "},
                                   {" += a * b - ", "+=a*b-"},
                                   {"(a, b) ? -1 : 2;", "(a ,b)?- 1:2 ;  "},
                                   {"(x) {", "(x){"}})
        untidy = edited(untidy, from, to);
    CHECK(format(untidy) == tidy);
    CHECK(format(sample) == sample);
}

TEST_CASE("the formatter follows the options and the file's line endings") {
    const std::string code = "void f() {\ng(a,\nb);\n\n\n\n\n/* c\n * d */\n}";
    CHECK(format(code, {.tabSize = 2}) == "void f() {\n  g(a,\n    b);\n\n\n  /* c\n   * d */\n}\n");
    CHECK(format(code, {.useTabs = true}) == "void f() {\n\tg(a,\n\t  b);\n\n\n\t/* c\n\t * d */\n}\n");
    CHECK(format("\xEF\xBB\xBFint a;\r\nint b;") == "\xEF\xBB\xBFint a;\r\nint b;\r\n");
    CHECK(format("#define S(x) #x\nlet s=S(a+b);\n") == "#define S(x) #x\nlet s = S(a+b);\n");
    CHECK(format("").empty());
}

std::string tokensOf(std::string_view text) {
    std::string tokens;
    Lexer lexer(text);
    for (Token token = lexer.next(); !token.is(TokenKind::End); token = lexer.next())
        append(tokens, token.startsLine ? '\n' : ' ', spelling(token));
    return tokens;
}

TEST_CASE("formatting keeps the tokens of any text, and a second run changes nothing") {
    std::mt19937 random(2);
    std::string text;
    for (int step = 0; step < 600; ++step) {
        text = mutated(step % 6 == 0 ? sample : text, random);
        const FormatOptions style{.tabSize = 2, .useTabs = step % 2 == 0};
        const std::string formatted = format(text, style);
        INFO(text);
        REQUIRE(tokensOf(formatted) == tokensOf(text));
        REQUIRE(format(formatted, style) == formatted);
    }
}

} // namespace
} // namespace slanglens::syntax
