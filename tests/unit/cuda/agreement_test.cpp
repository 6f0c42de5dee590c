// The emitted code against the executor, on what Slang fixtures reach only in part.

#include "base/text.h"
#include "ir/evaluate.h"
#include "kernels.h"

#include <doctest/doctest.h>

#include <cmath>
#include <random>

namespace slanglens::cuda {
namespace {

using ir::Op;
using ir::ValueId;

constexpr uint32_t edgeCount = 12;
constexpr ir::TypeId wordType = ir::Module::scalarType(Scalar::U32);

std::vector<uint64_t> edgesOf(Scalar scalar) {
    const uint64_t top = uint64_t{1} << (8 * byteSize(scalar) - 1);
    const uint64_t integers[edgeCount] = {0, 1, 2, 7, 31, 33, 64, ~0ULL, ~4ULL, top, top - 1, 0x123456789ABCDEF1};
    const double reals[edgeCount] = {0, 1, -1, 0.5, -0.3, 2.5, -7.5, 300.25, 5e9, -1e30, INFINITY, NAN};
    std::vector<uint64_t> edges(edgeCount);
    for (uint32_t index = 0; index < edgeCount; ++index)
        edges[index] = isFloat(scalar) ? encodeFloat(scalar, reals[index])
                                       : ir::encodeInteger(scalar, static_cast<int64_t>(integers[index]));
    return edges;
}

/// 0 if the type does not have that operation.
size_t arity(Op op, Scalar scalar) {
    if (opGroup(op) == ir::OpGroup::Math)
        return !isFloat(scalar) ? 0 : op == Op::Fma ? 3 : op >= Op::Atan2 ? 2 : 1;
    if (op >= Op::CountBits && op <= Op::ReverseBits)
        return scalar == Scalar::U32 || scalar == Scalar::U64 ? 1 : 0;
    const bool isBitwise = op >= Op::And && op <= Op::ShiftRight;
    const bool isLogical = (op >= Op::And && op <= Op::Not) || op == Op::Equal || op == Op::NotEqual;
    if (scalar == Scalar::Bool ? !isLogical : isFloat(scalar) && isBitwise)
        return 0;
    return op == Op::Negate || op == Op::Abs || op == Op::Not ? 1 : 2;
}

Op next(Op op) { return static_cast<Op>(static_cast<int>(op) + 1); }

template <class Body>
void forEachScalar(const Body& body) {
    for (int scalar = 0; scalar < scalarCount; ++scalar)
        body(static_cast<Scalar>(scalar));
}

/// Nested branches, loops, jumps and calls that differ by lane, with a hash of the masks that each lane saw.
class RandomFlow {
public:
    RandomFlow(TestKernel& kernel, uint32_t seed) : kernel_(kernel), random_(seed) {}

    void fill(ir::Builder& out, ValueId hash, uint32_t depth) {
        for (uint32_t count = 1 + pick(3); count > 0 && !out.isTerminated(); --count) {
            const uint32_t choice = depth == 0 ? 0 : pick(10);
            if (choice < 2)
                mix(out, hash, out.emit(Op::ActiveMask, wordType));
            else if (choice < 5)
                branch(out, hash, depth - 1);
            else if (choice < 7)
                scope(out, hash, choice == 5 ? Op::Block : Op::Loop, depth - 1);
            else if (choice < 9)
                maybeJump(out, hash);
            else
                call(out, hash, depth - 1);
        }
    }

private:
    uint32_t pick(size_t count) { return static_cast<uint32_t>(random_() % count); }

    static void mix(ir::Builder& out, ValueId hash, ValueId value) {
        const ValueId scaled = out.apply(Op::Multiply, {out.load(hash), out.integer(Scalar::U32, 1000003)});
        out.store(hash, out.apply(Op::Add, {scaled, value}));
    }

    ValueId sometimes(ir::Builder& out, ValueId hash, uint32_t oneIn) {
        mix(out, hash, out.emit(Op::LaneIndex, wordType));
        const ValueId bits = out.apply(Op::ShiftRight, {out.load(hash), out.integer(Scalar::U32, pick(20))});
        return out.apply(Op::Equal, {out.apply(Op::Remainder, {bits, out.integer(Scalar::U32, oneIn)}),
                                     out.integer(Scalar::U32, 0)});
    }

    void branch(ir::Builder& out, ValueId hash, uint32_t depth) {
        out.open(Op::If, {sometimes(out, hash, 2)});
        fill(out, hash, depth);
        out.otherwise();
        fill(out, hash, depth);
        out.close();
    }

    void scope(ir::Builder& out, ValueId hash, Op op, uint32_t depth) {
        const ValueId trips = out.variable(wordType);
        targets_.push_back(out.open(op));
        out.store(trips, out.apply(Op::Add, {out.load(trips), out.integer(Scalar::U32, 1)}));
        out.open(Op::If, {out.apply(Op::Less, {out.integer(Scalar::U32, 3), out.load(trips)})});
        out.leave(targets_.back());
        out.close();
        fill(out, hash, depth);
        out.close();
        targets_.pop_back();
    }

    void maybeJump(ir::Builder& out, ValueId hash) {
        out.open(Op::If, {sometimes(out, hash, 7)});
        if (const uint32_t target = pick(targets_.size() + 1); target < targets_.size())
            out.leave(targets_[target]);
        else if (out.function().result == wordType)
            out.emit(Op::Return, ir::Module::voidType(), {out.load(hash)});
        else if (pick(8) == 0)
            out.emit(Op::Return, ir::Module::voidType());
        out.close();
    }

    void call(ir::Builder& out, ValueId hash, uint32_t depth) {
        const ir::FunctionId callee{static_cast<uint32_t>(kernel_.module.functions.size())};
        kernel_.module.functions.push_back({.name = "callee", .parameters = {{"seed", wordType}}, .result = wordType});
        ir::Builder body(kernel_.module, callee);
        const ValueId own = body.variable(wordType);
        body.store(own, ValueId{0});
        RandomFlow(kernel_, pick(1000000)).fill(body, own, depth);
        body.emit(Op::Return, ir::Module::voidType(), {body.load(own)});
        mix(out, hash, out.call(callee, {out.load(hash)}));
    }

    TestKernel& kernel_;
    std::mt19937 random_;
    std::vector<ValueId> targets_;
};

TEST_CASE("each operation on each scalar type, at its edge values") {
    TestKernel kernel(edgeCount * edgeCount);
    const ValueId row = kernel.out.apply(Op::Divide, {kernel.thread, kernel.word(edgeCount)});
    const ValueId column = kernel.out.apply(Op::Remainder, {kernel.thread, kernel.word(edgeCount)});
    forEachScalar([&](Scalar scalar) {
        const std::vector<uint64_t> edges = edgesOf(scalar);
        const ValueId a = kernel.input(scalar, edges, row), b = kernel.input(scalar, edges, column);
        for (Op op = Op::Add; op <= Op::Fma; op = next(op)) {
            std::vector<ValueId> operands = {a, b, a};
            operands.resize(arity(op, scalar));
            if (!operands.empty())
                kernel.record(concat(opName(op), ' ', scalarName(scalar)), kernel.out.apply(op, operands));
        }
        // A GPU's own result for a NaN depends on the types.
        const ValueId number =
            kernel.out.emit(Op::Select, kernel.out.typeOf(a),
                            {kernel.out.apply(Op::Equal, {a, a}), a, kernel.out.emit(Op::Zero, kernel.out.typeOf(a))});
        forEachScalar([&](Scalar to) {
            kernel.record(concat(scalarName(scalar), " to ", scalarName(to)), kernel.out.convert(number, to));
            if (byteSize(to) == byteSize(scalar) && byteSize(to) > 1)
                kernel.record(concat(scalarName(scalar), " as ", scalarName(to)),
                              kernel.out.emit(Op::BitCast, ir::Module::scalarType(to), {a}));
        });
        for (const uint64_t bits : edges)
            kernel.record(concat(scalarName(scalar), " constant ", bits),
                          kernel.out.emit(Op::Constant, kernel.out.typeOf(a), {}, bits));
    });
    kernel.compareBackEnds();
}

TEST_CASE("each atomic and wave call on each scalar type") {
    TestKernel kernel(32);
    ir::Builder& out = kernel.out;
    forEachScalar([&](Scalar scalar) {
        const auto edge = [&](uint32_t step) {
            const ValueId scaled = out.apply(Op::Multiply, {kernel.thread, kernel.word(step)});
            return kernel.input(scalar, edgesOf(scalar),
                                out.apply(Op::Remainder, {scaled, kernel.word(edgeCount - 1)}));
        };
        const ValueId a = edge(1), b = edge(5), all = kernel.word(~0U);
        const ValueId neighbour = out.apply(Op::Xor, {kernel.thread, kernel.word(1)});
        kernel.record(concat("shuffle ", scalarName(scalar)),
                      out.emit(Op::WaveShuffle, out.typeOf(a), {all, a, neighbour}));
        kernel.record(concat("match ", scalarName(scalar)), out.emit(Op::WaveMatch, wordType, {all, a}));
        for (Op op = Op::AtomicLoad; op <= Op::AtomicCompareExchange && scalar != Scalar::Bool; op = next(op)) {
            if ((isFloat(scalar) && op >= Op::AtomicAnd && op <= Op::AtomicXor) ||
                (op == Op::AtomicIncrement && scalar != Scalar::U32))
                continue;
            const std::string label = concat(opName(op), ' ', scalarName(scalar));
            for (const ValueId cell : {kernel.column(label, scalar), out.variable(out.typeOf(a))}) {
                out.store(cell, a);
                std::vector<ValueId> operands = {cell, b, edge(3)};
                operands.resize(op == Op::AtomicLoad ? 1 : op == Op::AtomicCompareExchange ? 3 : 2);
                kernel.record(label + ", old value", out.emit(op, out.typeOf(a), operands));
                kernel.record(label + ", new value", out.load(cell));
            }
        }
    });
    kernel.compareBackEnds();
}

TEST_CASE("the active mask follows structured control flow") {
    for (uint32_t seed = 0; seed < 4; ++seed) {
        CAPTURE(seed);
        TestKernel kernel(52);
        for (uint32_t part = 0; part < 6; ++part) {
            const ValueId hash = kernel.column(concat("part ", part), Scalar::U32);
            RandomFlow(kernel, 100 * seed + part).fill(kernel.out, hash, 4);
        }
        kernel.compareBackEnds();
    }
}

} // namespace
} // namespace slanglens::cuda
