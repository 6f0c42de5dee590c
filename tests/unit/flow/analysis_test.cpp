#include "base/text.h"
#include "flow/flow.h"
#include "syntax/unit.h"

#include <doctest/doctest.h>
#include <random>
#include <utility>

using namespace slanglens;

namespace {

/// One file that is edited and checked as an editor would.
class Document {
public:
    explicit Document(std::string text)
        : text_(std::move(text)), unit_(source(), {}),
          program_(
              sema::makeProgram(unit_, [](const syntax::Decl&, const syntax::Unit&, std::string&) { return nullptr; })),
          analysis(*program_) {}

    void editBody(std::string_view from, std::string_view to) {
        text_.replace(text_.find(from), from.size(), to);
        const syntax::Change change = unit_.update(source());
        REQUIRE_FALSE(change.declarations);
        for (const syntax::Body* body : change.bodies)
            sema::forgetBody(*program_, *body);
    }

    /// Each finding as "line:code ".
    std::string check() {
        REQUIRE(sema::check(*program_, sema::mainModule(*program_)).empty());
        std::string found;
        for (const Diagnostic& diagnostic : analysis.check(sema::mainModule(*program_)))
            found += std::to_string(diagnostic.range.start().line + 1) + ":" +
                     std::string(codeInfo(diagnostic.code).name) + " ";
        return found;
    }

    /// The text after the fix of the only finding.
    std::string fixed() {
        check();
        const Diagnostics diagnostics = analysis.check(sema::mainModule(*program_));
        REQUIRE(diagnostics.size() == 1);
        REQUIRE(diagnostics[0].fixes.size() == 1);
        const TextEdit& edit = diagnostics[0].fixes[0].edits.at(0);
        return std::string(text_).replace(edit.range.begin, edit.range.end - edit.range.begin, edit.replacement);
    }

    sema::Decl* lastFunction() { return sema::functionsOf(sema::mainModule(*program_)).back(); }

private:
    SourcePointer source() const { return std::make_shared<const SourceFile>("a.slang", text_); }

    std::string text_;
    syntax::Unit unit_;
    sema::ProgramPointer program_;

public:
    flow::Analysis analysis;
};

} // namespace

TEST_CASE("an edit analyses its own body again, and a caller only if the summary changed") {
    Document document("uint index() { return cudaBlockIdx().x; }\n"
                      "int other() { if (index() > 0) return 1; }\n"
                      "[CUDAKernel] void kernel() { if (index() > 0) GroupMemoryBarrierWithGroupSync(); }\n");
    CHECK(document.check() == "2:missing-return ");
    CHECK(document.analysis.analysedBodyCount() == 3);
    document.check();
    CHECK(document.analysis.analysedBodyCount() == 3);

    document.editBody("().x;", "().y;\n");
    CHECK(document.check() == "3:missing-return ");
    CHECK(document.analysis.analysedBodyCount() == 4);

    document.editBody("cudaBlockIdx", "cudaThreadIdx");
    CHECK(document.check() == "3:missing-return 4:divergent-barrier ");
    CHECK(document.analysis.analysedBodyCount() == 6);
}

TEST_CASE("after any edits of bodies, the findings are those of a fresh analysis") {
    constexpr int functions = 6;
    constexpr std::string_view statements[] = {"t[0] = 1;",
                                               "t[0, 0] = 1;",
                                               "GroupMemoryBarrierWithGroupSync();",
                                               "n = cudaThreadIdx().x;",
                                               "TorchTensor<float>.alloc(1);",
                                               "",
                                               ""};
    std::mt19937 random(1);
    const auto makeBody = [&](int function) {
        std::string body = concat("/*", function, "*/");
        for (int part = 0; part < 2; ++part) {
            // Most calls go to earlier functions, so that cycles come and go.
            const size_t callee = random() % 8 == 0 ? random() % functions : random() % (function + 1);
            const bool calls = random() % 2 == 0 && (callee != static_cast<size_t>(function) || random() % 8 == 0);
            append(body, random() % 3 == 0 ? "\nif (n > 0) {" : "\n{",
                   calls ? concat("n = f", callee, "(t, 0);") : statements[random() % std::size(statements)], '}');
        }
        return body;
    };
    std::vector<std::string> bodies;
    for (int function = 0; function < functions; ++function)
        bodies.push_back(makeBody(function));
    const auto wholeText = [&] {
        std::string text;
        for (int function = 0; function < functions; ++function)
            append(text, "uint f", function, "(TensorView<float> t, uint n) {", bodies[function], "return n; }\n",
                   "[CUDAKernel] void k", function, "(TensorView<float> t) { f", function, "(t, 0); }\n");
        return text;
    };
    Document document(wholeText());
    for (int step = 0; step < 300; ++step) {
        for (size_t edits = 1 + random() % 2; edits > 0; --edits) {
            const auto function = static_cast<int>(random() % functions);
            const std::string old = std::exchange(bodies[function], makeBody(function));
            document.editBody(old, bodies[function]);
        }
        INFO(wholeText());
        REQUIRE(document.check() == Document(wholeText()).check());
    }
}

TEST_CASE("a tensor's rank, reads and writes are found through calls and fields") {
    Document document(R"(
        struct Layer {
            TensorView<float> weights;
            DiffTensorView bias;
            float at(uint i) { return weights[i, 0] + bias.primal[i]; }
        };
        void clear(TensorView<float3> t) { t[uint3(0)].x = 0; }
        void kernel(Layer layer, int count, TensorView<float3> cleared, TensorView<float> summed, TensorView<int> idle) {
            clear(cleared);
            summed[0] += layer.at(0);
        })");
    std::string uses;
    for (const flow::TensorUse& use : document.analysis.tensorUses(document.lastFunction())) {
        uses += (use.fields.empty() ? use.parameter : use.fields.back())->name.text();
        uses += ":" + std::to_string(use.rank) + (use.isRead ? "r" : "") + (use.isWritten ? "w " : " ");
    }
    CHECK(uses == "weights:2r bias:1r cleared:3w summed:1rw idle:0 ");
}

TEST_CASE("each fix mends its finding") {
    const std::pair<const char*, const char*> cases[] = {
        {"void f(TensorView<int> t, uint i) { if ((i) > t.size(0)) return; t[i] = 1; }", "(i) >= t.size(0)"},
        {"void f(TensorView<int> t, uint i) { if (t.size(0) >= i) t[i] = 1; }", "t.size(0) > i"},
        {"float3 f(float x) { return (x, 1.0, 2.0); }", "float3(x, 1.0, 2.0)"},
        {"[Differentiable] float f(float x) { return x * floor(x); }", "x * no_diff floor(x)"},
        {"groupshared float s; [Differentiable] void f(float x) { s = x + 1; }", "s = detach(x + 1)"},
        {"[CUDAKernel] [Differentiable] void f(float x, DiffTensorView t) { t[0] = t[1]; }", "(no_diff float x"},
    };
    for (const auto& [text, mended] : cases) {
        const std::string fixed = Document(text).fixed();
        CHECK_MESSAGE(fixed.find(mended) != std::string::npos, fixed);
        CHECK(Document(fixed).check() == "");
    }
}
