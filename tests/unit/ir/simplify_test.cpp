#include "ir/builder.h"
#include "ir/evaluate.h"
#include "ir/passes.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>

namespace slanglens::ir {
namespace {

constexpr TypeId floatType = Module::scalarType(Scalar::F32);
constexpr TypeId intType = Module::scalarType(Scalar::I32);

FunctionId addFunction(Module& module, std::vector<Parameter> parameters, TypeId result) {
    return module.addFunction({.name = "f", .parameters = std::move(parameters), .result = result});
}

/// An entry `(float x, int n, float* result)`, whose body each test builds.
struct Kernel {
    Module module;
    FunctionId id = addFunction(module, {{"x", floatType}, {"n", intType}, {"result", module.pointerTo(floatType)}},
                                Module::voidType());
    Builder out{module, id};
    ValueId x{0}, n{1}, result{2};

    void repeat(ValueId count, LoopHints hints, const std::function<void(ValueId index)>& body) {
        const ValueId counter = out.variable(intType);
        const ValueId loop = out.open(Op::Loop, {}, std::bit_cast<uint64_t>(hints));
        out.open(Op::If, {out.apply(Op::LessEqual, {count, out.load(counter)})});
        out.leave(loop);
        out.close();
        body(out.load(counter));
        out.store(counter, out.apply(Op::Add, {out.load(counter), out.integer(Scalar::I32, 1)}));
        out.close();
    }

    void sumOfX(ValueId count, LoopHints hints) {
        const ValueId sum = out.variable(floatType);
        repeat(count, hints, [&](ValueId) { out.store(sum, out.apply(Op::Add, {out.load(sum), x})); });
        out.store(result, out.load(sum));
    }

    const Function& simplified() {
        module.entries.push_back({.name = "f", .function = id});
        REQUIRE(verify(module) == "");
        simplify(module);
        REQUIRE(verify(module) == "");
        return module[module.entries[0].function];
    }
};

size_t count(const Function& function, Op op) {
    return std::ranges::count(function.instructions, op, &Instruction::op);
}

uint64_t evaluated(Op op, Scalar result, Scalar type, std::vector<uint64_t> operands) {
    return evaluate(op, result, type, operands).value();
}

TEST_CASE_FIXTURE(Kernel, "a vector filled by a small loop becomes plain values") {
    const ValueId vector = out.variable(module.derivedType(TypeKind::Vector, floatType, 3));
    repeat(out.integer(Scalar::I32, 3), {}, [&](ValueId index) {
        out.store(out.elementAddress(vector, index), out.apply(Op::Multiply, {x, out.convert(index, Scalar::F32)}));
    });
    out.store(result, out.extract(out.load(vector), 2));
    simplified();
    CHECK(print(module) == "entry f = f#0\n"
                           "function f#0 : void\n"
                           "  %0 = parameter 0 : float\n"
                           "  %1 = parameter 1 : int\n"
                           "  %2 = parameter 2 : float*\n"
                           "  %3 = constant 2 : float\n"
                           "  %4 = multiply %0 %3 : float\n"
                           "  store %2 %4\n");
}

TEST_CASE_FIXTURE(Kernel, "a long loop is unrolled only when asked") {
    sumOfX(out.integer(Scalar::I32, 100), {});
    sumOfX(out.integer(Scalar::I32, 100), {.unroll = 1});
    const Function& function = simplified();
    CHECK(count(function, Op::Loop) == 1);
    CHECK(count(function, Op::Add) == 102);
}

TEST_CASE_FIXTURE(Kernel, "a loop that may never end stays, though nothing reads its results") {
    repeat(n, {}, [](ValueId) {});
    repeat(n, {.maxIterations = 4}, [](ValueId) {});
    CHECK(count(simplified(), Op::Loop) == 1);
}

TEST_CASE_FIXTURE(Kernel, "a store before a break is not overwritten by one after it") {
    const ValueId value = out.variable(floatType);
    const ValueId block = out.open(Op::Block);
    out.store(value, x);
    out.open(Op::If, {out.apply(Op::Less, {n, out.integer(Scalar::I32, 0)})});
    out.leave(block);
    out.close();
    out.store(value, out.real(Scalar::F32, 2));
    out.close();
    out.store(result, out.load(value));
    const Function& function = simplified();
    CHECK(count(function, Op::Store) == 3);
    CHECK(count(function, Op::Load) == 1);
}

TEST_CASE_FIXTURE(Kernel, "floating-point results and the making of a NaN are left alone") {
    const ValueId zero = out.real(Scalar::F32, 0);
    out.store(result, out.apply(Op::Add, {x, zero}));
    out.store(result, out.apply(Op::Multiply, {x, zero}));
    out.store(result, out.apply(Op::Divide, {zero, zero}));
    const Function& function = simplified();
    CHECK(count(function, Op::Add) + count(function, Op::Multiply) + count(function, Op::Divide) == 3);
}

TEST_CASE_FIXTURE(Kernel, "a constant index past an array's end is kept for the checks") {
    const ValueId array = out.variable(module.derivedType(TypeKind::Array, floatType, 2));
    out.store(result, out.load(out.elementAddress(array, out.integer(Scalar::I32, 2))));
    CHECK(count(simplified(), Op::ElementAddress) == 1);
}

TEST_CASE_FIXTURE(Kernel, "a copy of an array is made only if the original changes before the copy is read") {
    const ValueId array = out.variable(module.derivedType(TypeKind::Array, floatType, 1000));
    const ValueId copy = out.variable(out.pointeeOf(array));
    out.store(out.elementAddress(array, n), x);
    out.store(copy, out.load(array));
    size_t variables = 1;
    SUBCASE("unchanged") {}
    SUBCASE("changed") {
        out.store(out.elementAddress(array, n), out.real(Scalar::F32, 2));
        variables = 2;
    }
    out.store(result, out.load(out.elementAddress(copy, n)));
    CHECK(count(simplified(), Op::Variable) == variables);
}

TEST_CASE_FIXTURE(Kernel, "an inlined instruction remembers its call") {
    const auto file = std::make_shared<SourceFile>("a.slang", "sin(x)");
    const FunctionId callee = addFunction(module, {{"x", floatType}}, floatType);
    module[callee].origin = module.addOrigin({.isLibrary = true});
    Builder body(module, callee);
    body.emit(Op::Return, Module::voidType(), {body.apply(Op::Sin, {ValueId{0}})});
    out.origin = module.addOrigin({.range = {file, 0, 6}});
    out.store(result, out.call(callee, {x}));
    const auto& instructions = simplified().instructions;
    const auto sine = std::ranges::find(instructions, Op::Sin, &Instruction::op);
    REQUIRE(sine != instructions.end());
    CHECK(module.userRange(sine->origin).text() == "sin(x)");
    CHECK(module.functions.size() == 1);
}

TEST_CASE_FIXTURE(Kernel, "verify finds a value outside its region, and types that do not fit") {
    out.open(Op::Block);
    const ValueId inner = out.apply(Op::Negate, {x});
    out.close();
    out.store(result, inner);
    out.store(result, n);
    CHECK(verify(module) == "f: %5 (store) uses a value that is not visible\n"
                            "f: %6 (store) has types that do not fit\n");
}

TEST_CASE("constants evaluate as on the device") {
    using enum Scalar;
    CHECK(evaluated(Op::Divide, I32, I32, {0x80000000, 0xffffffff}) == 0x80000000);
    CHECK(evaluated(Op::Remainder, U32, U32, {7, 0}) == 0);
    CHECK(evaluated(Op::ShiftRight, I8, I8, {0x80, 9}) == 0xc0);
    CHECK(evaluated(Op::Less, Bool, I16, {0xffff, 0}) == 1);
    CHECK(evaluated(Op::LeadingZeros, U32, U32, {1}) == 31);
    CHECK(evaluated(Op::Convert, I32, F32, {encodeFloat(F32, 1e20)}) == 0x7fffffff);
    CHECK(evaluated(Op::Convert, U64, F32, {encodeFloat(F32, -3)}) == 0);
    CHECK(evaluated(Op::Convert, I32, F32, {encodeFloat(F32, NAN)}) == 0);
    CHECK(evaluated(Op::Add, F16, F16, {encodeFloat(F16, 2048), encodeFloat(F16, 1)}) == encodeFloat(F16, 2048));
    CHECK(!evaluate(Op::Exp, F32, F32, std::vector<uint64_t>{0}));
}

} // namespace
} // namespace slanglens::ir
