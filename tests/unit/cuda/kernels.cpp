#include "kernels.h"

#include "cpu/executor.h"
#include "cuda/execute.h"
#include "ir/passes.h"

#include <doctest/doctest.h>

#include <cmath>
#include <cstring>
#include <ostream>

namespace slanglens::cuda {
namespace {

constexpr ir::ValueId inputs{0};
constexpr ir::ValueId results{1};

ir::FunctionId addKernel(ir::Module& module) {
    const ir::TypeId words = module.pointerTo(ir::Module::scalarType(Scalar::U64));
    module.functions.push_back(
        {.name = "test", .parameters = {{"inputs", words}, {"results", words}}, .result = ir::Module::voidType()});
    module.entries.push_back({.name = "test", .function = {0}});
    return {0};
}

ir::Bytes bytesOf(std::span<const uint64_t> words) {
    return {std::as_bytes(words).begin(), std::as_bytes(words).end()};
}

/// Devices round the maths functions differently, and keep different bits of a NaN.
bool agree(Scalar scalar, uint64_t a, uint64_t b) {
    if (a == b || !isFloat(scalar))
        return a == b;
    const double x = decodeFloat(scalar, a), y = decodeFloat(scalar, b);
    const double tolerance = scalar == Scalar::F64   ? 1e-14
                             : scalar == Scalar::F32 ? 2e-6
                             : scalar == Scalar::F16 ? 1e-3
                                                     : 8e-3;
    return (std::isnan(x) && std::isnan(y)) || (std::isfinite(x) && std::abs(x - y) <= tolerance * std::abs(x));
}

} // namespace

TestKernel::TestKernel(uint32_t threads) : out(module, addKernel(module)), threads_(threads) {
    thread = out.emit(ir::Op::ThreadIndex, ir::Module::scalarType(Scalar::U32), {word(0)});
}

ir::ValueId TestKernel::addressOf(ir::ValueId words, uint32_t start, ir::ValueId index, Scalar scalar) {
    const ir::ValueId address =
        out.emit(ir::Op::Offset, out.typeOf(words), {words, out.apply(ir::Op::Add, {word(start), index})});
    return out.emit(ir::Op::BitCast, module.pointerTo(ir::Module::scalarType(scalar)), {address});
}

ir::ValueId TestKernel::input(Scalar scalar, const std::vector<uint64_t>& values, ir::ValueId index) {
    const auto start = static_cast<uint32_t>(inputs_.size());
    inputs_.insert(inputs_.end(), values.begin(), values.end());
    return out.load(addressOf(inputs, start, index, scalar));
}

ir::ValueId TestKernel::column(std::string label, Scalar scalar) {
    columns_.push_back({std::move(label), scalar});
    return addressOf(results, static_cast<uint32_t>(columns_.size() - 1) * threads_, thread, scalar);
}

void TestKernel::record(std::string label, ir::ValueId value) {
    out.store(column(std::move(label), module[out.typeOf(value)].scalar), value);
}

void TestKernel::compareBackEnds() {
    REQUIRE(ir::verify(module) == "");
    ir::Launch launch{.block = {threads_, 1, 1}};
    for (const size_t allocation : {0, 1})
        launch.arguments.push_back(bytesOf(std::array{ir::portableAddress(allocation, 0)}));
    ir::Memory onCpu = {{"inputs", bytesOf(inputs_)}, {"results", ir::Bytes(8 * columns_.size() * threads_)}};
    ir::Memory onGpu = onCpu;
    for (const Diagnostic& finding : cpu::execute(module, launch, onCpu, {.sanitize = false}).findings)
        FAIL(finding.message);
    for (const Diagnostic& finding : execute(module, build(module, {}), launch, onGpu, {}).findings)
        FAIL(finding.message);

    for (size_t column = 0; column < columns_.size(); ++column) {
        uint64_t cpu = 0, gpu = 0;
        uint32_t index = 0;
        for (; index < threads_ && agree(columns_[column].scalar, cpu, gpu); ++index) {
            std::memcpy(&cpu, &onCpu[1].bytes[8 * (column * threads_ + index)], 8);
            std::memcpy(&gpu, &onGpu[1].bytes[8 * (column * threads_ + index)], 8);
        }
        CHECK_MESSAGE(agree(columns_[column].scalar, cpu, gpu), columns_[column].label, " in thread ", index - 1, ": ",
                      cpu, " and ", gpu);
    }
}

} // namespace slanglens::cuda
