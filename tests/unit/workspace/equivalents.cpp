#include "workspace/equivalents.h"

#include "base/text.h"
#include "workspace/workspace.h"

#include <doctest/doctest.h>

namespace slanglens::workspace {
namespace {

Diagnostics diagnose(const std::string& text) {
    const std::string path = "/slanglens-fixture/main.slang";
    Workspace workspace;
    workspace.files().setBuffer(path, text);
    return workspace.diagnostics(path);
}

/// The one error's fix must give `mended`, which must check.
void checkFix(std::string text, const std::string& mended) {
    INFO(text);
    const Diagnostics found = diagnose(text);
    REQUIRE_EQ(found.size(), 1);
    REQUIRE_EQ(found[0].fixes.size(), 1);
    const TextEdit& edit = found[0].fixes[0].edits.at(0);
    CHECK_EQ(text.replace(edit.range.begin, edit.range.end - edit.range.begin, edit.replacement), mended);
    CHECK_FALSE(hasErrors(diagnose(mended)));
}

} // namespace

TEST_CASE("a word of another language gets a fix") {
    checkFix("uint f() { return threadIdx.x; }", "uint f() { return cudaThreadIdx().x; }");
    checkFix("uint f() { return 2 * get_global_id(1); }",
             "uint f() { return 2 * (cudaBlockIdx() * cudaBlockDim() + cudaThreadIdx()).y; }");
    checkFix("void f() { __syncthreads(); }", "void f() { GroupMemoryBarrierWithGroupSync(); }");
    checkFix("void f() { barrier(CLK_LOCAL_MEM_FENCE); }", "void f() { GroupMemoryBarrierWithGroupSync(); }");
    checkFix("__shared__ float tile[8];", "static groupshared float tile[8];");
    checkFix("void f() { __shared__ float tile[8]; }", "void f() { static groupshared float tile[8]; }");
    checkFix("__global__ void f() {}", "[CUDAKernel] void f() {}");
}

TEST_CASE("where the arguments differ there is advice and no fix") {
    const Diagnostics found = diagnose("void f(int* p) { atomicAdd(p, 1); }");
    REQUIRE_EQ(found.size(), 1);
    CHECK_EQ(found[0].message, "'atomicAdd' is CUDA; in Slang, an atomic sum is 'InterlockedAdd(...)'");
    CHECK(found[0].fixes.empty());
}

TEST_CASE("the documentation shows the table") {
    std::string problem;
    const SourcePointer page = readSource("docs/equivalents.md", problem);
    REQUIRE_MESSAGE(page, problem);
    std::string text = page->text();
    std::erase(text, '`');
    for (const Equivalent& row : equivalents())
        for (const std::string& line :
             {concat("| ", row.meaning, " | ", row.slang, " | ", join(row.others, " | ", std::identity()), " |\n"),
              concat("| ", row.slang, " | ", row.onExecutor, " |\n")})
            CHECK_MESSAGE(text.find(line) != std::string::npos, line);
}

} // namespace slanglens::workspace
