#include "run/array_text.h"
#include "run/runner.h"
#include "run/tensor_files.h"

#include <doctest/doctest.h>

#include <filesystem>
#include <random>

namespace slanglens::run {
namespace {

constexpr const char* source = R"(
// @run fill<<<1, 3>>>(input = [0.1, 2], output = empty(2, 2))
// @expect output = [[0, 1], [2, 3]]
[CUDAKernel]
void fill(TensorView<float> input, TensorView<int> output)
{
    uint i = cudaThreadIdx().x;
    output[i / 2, i % 2] = i * int(input[1]);
}
)";

TEST_CASE("a run writes each tensor for the viewer, with its unwritten and expected elements") {
    const auto folder =
        std::filesystem::temp_directory_path() / ("slanglens-view-" + std::to_string(std::random_device()()));
    const std::string path = (folder / "fill.slang").string();
    KeptWorkspace kept;
    const Report report = runJob({.path = path,
                                  .unsaved = {std::make_shared<SourceFile>(path, source)},
                                  .device = "cpu",
                                  .viewFolder = folder.string()},
                                 kept, [](const Stage&) {});
    const auto read = [](const std::string& file) { return printLiteral(readTensor(file, "", {})); };
    REQUIRE(report.values.size() == 2);

    const ValueReport& input = report.values[0];
    CHECK(input.literal == "[0.1, 2]");
    CHECK(read(input.files.values) == input.literal);
    CHECK(input.files.unwritten.empty());
    CHECK(input.files.expected.empty());

    const TensorFiles& output = report.values[1].files;
    CHECK(read(output.values).starts_with("[[0, 2], [4, "));
    CHECK(read(output.unwritten) == "[[false, false], [false, true]]");
    CHECK(read(output.expected) == "[[0, 1], [2, 3]]");
    std::filesystem::remove_all(folder);
}

} // namespace
} // namespace slanglens::run
