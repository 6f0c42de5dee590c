// What Slang fixtures cannot reach, or cannot say about a finding.

#include "cpu/executor.h"
#include "ir/builder.h"
#include "ir/passes.h"

#include <doctest/doctest.h>

#include <cmath>
#include <cstring>

namespace slanglens::cpu {
namespace {

using ir::Op;
using ir::ValueId;

constexpr ir::TypeId wordType = ir::Module::scalarType(Scalar::U32);

/// A kernel with one parameter: a buffer of words, named "data".
struct Kernel {
    explicit Kernel(size_t count) : out(module, declare(module)) {
        memory.push_back({.name = "data", .bytes = ir::Bytes(4 * count)});
        const ir::BufferRecord record{ir::portableAddress(0, 0), count};
        std::memcpy(launch.arguments.emplace_back(sizeof record).data(), &record, sizeof record);
        thread = out.emit(Op::ThreadIndex, wordType, {word(0)});
        const ValueId block = out.emit(Op::BlockIndex, wordType, {word(0)});
        const ValueId size = out.emit(Op::BlockSize, wordType, {word(0)});
        index = out.apply(Op::Add, {out.apply(Op::Multiply, {block, size}), thread});
    }

    static ir::FunctionId declare(ir::Module& module) {
        const ir::TypeId buffer = module.derivedType(ir::TypeKind::Buffer, wordType);
        module.functions.push_back({.name = "kernel", .parameters = {{"data", buffer}}, .result = module.voidType()});
        module.entries.push_back({.name = "kernel", .function = {0}});
        return {0};
    }

    ValueId word(int64_t value) { return out.integer(Scalar::U32, value); }
    ValueId at(ValueId position) { return out.emit(Op::BufferAddress, module.pointerTo(wordType), {{0}, position}); }
    ValueId bitCast(ValueId value, Scalar to) { return out.emit(Op::BitCast, module.scalarType(to), {value}); }

    ir::LaunchResult run(uint32_t blocks, uint32_t threads) {
        launch.grid[0] = blocks;
        launch.block[0] = threads;
        REQUIRE(ir::verify(module).empty());
        return execute(module, launch, memory, options);
    }

    uint32_t operator[](size_t position) const {
        uint32_t value = 0;
        std::memcpy(&value, &memory[0].bytes[4 * position], 4);
        return value;
    }

    ir::Module module;
    ir::Builder out;
    ir::Memory memory;
    ir::Launch launch;
    ir::LaunchOptions options;
    ValueId thread;
    ValueId index;
};

std::string onlyMessage(const ir::LaunchResult& result) {
    REQUIRE(result.findings.size() == 1);
    return result.findings[0].message;
}

TEST_CASE("a checked index names the buffer, the first thread and the count") {
    Kernel kernel(5);
    kernel.out.store(kernel.at(kernel.index), kernel.word(7));
    ir::addChecks(kernel.module);
    CHECK(onlyMessage(kernel.run(2, 4)) ==
          "index 5 is outside 'data', which has 5 elements, in thread 1 of block 1 (3 times on this line)");
    CHECK(kernel[4] == 7);
}

TEST_CASE("an unchecked pointer cannot leave its allocation") {
    Kernel kernel(4);
    kernel.options.sanitize = false;
    const ValueId before = kernel.out.apply(
        Op::Subtract, {kernel.out.convert(kernel.index, Scalar::I32), kernel.out.integer(Scalar::I32, 1)});
    kernel.out.store(kernel.at(before), kernel.index);
    CHECK(onlyMessage(kernel.run(1, 6)) ==
          "thread 0 of block 0 writes 4 bytes at offset -4 of 'data', which has 16 bytes (2 times on this line)");
    CHECK(kernel[3] == 4);
}

TEST_CASE("a pointer made from any number reads zero") {
    Kernel kernel(1024);
    ir::Builder& out = kernel.out;
    const ValueId scrambled =
        out.apply(Op::Multiply, {out.convert(kernel.index, Scalar::U64), out.integer(Scalar::U64, 0x1E3779B97F4A7C15)});
    const ValueId pointer = out.emit(Op::Convert, kernel.module.pointerTo(wordType), {scrambled});
    out.store(kernel.at(kernel.index), out.apply(Op::Add, {out.load(pointer), kernel.word(1)}));
    CHECK(onlyMessage(kernel.run(1, 1024)) ==
          "thread 0 of block 0 reads through a null pointer (1024 times on this line)");
    CHECK(kernel[1023] == 1);
}

TEST_CASE("16-bit floats convert as the reference does") {
    for (const Scalar scalar : {Scalar::F16, Scalar::BF16}) {
        // Each value, and the point halfway to the next, goes to the type and back.
        Kernel kernel(1 << 17);
        ir::Builder& out = kernel.out;
        const auto numberAt = [&](int64_t extra) {
            const ValueId bits =
                out.apply(Op::ShiftRight, {out.apply(Op::Add, {kernel.index, kernel.word(extra)}), kernel.word(1)});
            const ValueId number = out.convert(kernel.bitCast(out.convert(bits, Scalar::U16), scalar), Scalar::F32);
            return out.apply(Op::Multiply, {number, out.real(Scalar::F32, 0.5)});
        };
        const ValueId narrow = out.convert(out.apply(Op::Add, {numberAt(0), numberAt(1)}), scalar);
        out.store(kernel.at(kernel.index), out.convert(kernel.bitCast(narrow, Scalar::U16), Scalar::U32));
        kernel.options.sanitize = false;
        kernel.run(512, 256);
        size_t wrong = 0;
        for (uint32_t index = 0; index < (1 << 17) - 1; ++index) {
            const double exact = decodeFloat(scalar, index / 2) / 2 + decodeFloat(scalar, (index + 1) / 2) / 2;
            wrong += std::isnan(exact) ? !std::isnan(decodeFloat(scalar, kernel[index]))
                                       : kernel[index] != encodeFloat(scalar, exact);
        }
        CHECK(wrong == 0);
    }
}

TEST_CASE("atomics lose nothing when blocks run in parallel") {
    Kernel kernel(3);
    kernel.options.sanitize = false;
    const ValueId bin = kernel.out.apply(Op::Remainder, {kernel.index, kernel.word(3)});
    kernel.out.emit(Op::AtomicAdd, wordType, {kernel.at(bin), kernel.word(1)});
    CHECK(kernel.run(3000, 100).findings.empty());
    CHECK(kernel[0] == 100000);
    CHECK(kernel[2] == 100000);
}

TEST_CASE("a race names both threads, the element and both values") {
    Kernel kernel(2);
    kernel.out.store(kernel.at(kernel.word(1)), kernel.out.apply(Op::Add, {kernel.index, kernel.word(5)}));
    const ir::LaunchResult result = kernel.run(2, 1);
    CHECK(onlyMessage(result) == "thread 0 of block 1 writes 6 to 'data[1]' while thread 0 of block 0 writes 5 to it; "
                                 "blocks run in any order");
    CHECK(result.findings[0].notes.size() == 1);
}

TEST_CASE("an endless loop stops at the deadline") {
    Kernel kernel(1);
    kernel.out.open(Op::Loop);
    kernel.out.close();
    kernel.options.deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(20);
    const ir::LaunchResult result = kernel.run(1000, 32);
    REQUIRE(result.findings.size() == 1);
    CHECK(result.findings[0].code == Code::TimeLimit);
}

TEST_CASE("a block that CUDA would not launch is refused") {
    Kernel kernel(1);
    CHECK(onlyMessage(kernel.run(1, 1025)) == "a block has from 1 to 1024 threads, but this one is 1025 x 1 x 1");
}

} // namespace
} // namespace slanglens::cpu
