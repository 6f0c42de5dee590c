#include "autodiff/differentiator.h"
#include "autodiff/gradcheck.h"
#include "ir/analysis.h"
#include "ir/rewriter.h"

namespace slanglens::autodiff {
namespace {

constexpr TypeId uintType = Module::scalarType(Scalar::U32);
constexpr TypeId doubleType = Module::scalarType(Scalar::F64);

ValueId elementOf(Builder& out, GlobalId buffer, ValueId index) {
    const TypeId element = out.module()[out.module()[buffer].type].element;
    return out.emit(Op::BufferAddress, out.module().pointerTo(element), {out.load(out.globalAddress(buffer)), index});
}

ValueId multiplyAdd(Builder& out, ValueId a, ValueId b, ValueId c) {
    return out.apply(Op::Add, {out.apply(Op::Multiply, {a, b}), c});
}

ValueId threadNumber(Builder& out) {
    ValueId number = out.integer(Scalar::U32, 0);
    for (const auto& [size, index] : {std::pair{Op::GridSize, Op::BlockIndex}, {Op::BlockSize, Op::ThreadIndex}})
        for (int axis = 2; axis >= 0; --axis) {
            const ValueId constant = out.integer(Scalar::U32, axis);
            number =
                multiplyAdd(out, number, out.emit(size, uintType, {constant}), out.emit(index, uintType, {constant}));
        }
    return number;
}

/// `double hold(double)`, which records or replays the thread's next value.
FunctionId addHoldFunction(Module& module, const HeldValues& held) {
    const GlobalId counter = module.addGlobal({"$heldCount", uintType, Storage::Private});
    const FunctionId hold =
        module.addFunction({.name = "hold", .parameters = {{"value", doubleType}}, .result = doubleType});
    Builder out(module, hold);
    const ValueId value{0};
    const ValueId position = out.load(out.globalAddress(counter));
    const ValueId count = out.apply(Op::Add, {position, out.integer(Scalar::U32, 1)});
    out.store(out.globalAddress(counter), count);
    const ValueId perThread = out.load(out.globalAddress(held.perThread));
    out.emit(Op::AtomicMax, uintType, {elementOf(out, held.needed, out.integer(Scalar::U32, 0)), count});
    out.open(Op::If, {out.apply(Op::Less, {position, perThread})});
    const ValueId slot = elementOf(out, held.log, multiplyAdd(out, threadNumber(out), perThread, position));
    out.open(Op::If, {out.load(out.globalAddress(held.isReplay))});
    out.emit(Op::Return, Module::voidType(), {out.load(slot)});
    out.close();
    out.store(slot, value);
    out.close();
    out.emit(Op::Return, Module::voidType(), {value});
    return hold;
}

class Holder : public Rewriter {
public:
    Holder(Builder& out, const Function& source, FunctionId hold) : Rewriter(out, source), hold_(hold) {}

private:
    ValueId rewrite(ValueId value, const Instruction& instruction) override {
        if (instruction.op == Op::Parameter && instruction.immediate >= out.function().parameters.size())
            return out.emit(Op::Zero, instruction.type); // where a pointer-like parameter keeps derivatives
        if (instruction.op == Op::Detach && instruction.operands.size() == 2)
            return movedWith(held(mapped(instruction.operands[0])), mapped(instruction.operands[1]));
        if (instruction.op == Op::Detach)
            return held(mapped(instruction.operands[0]));
        if (instruction.op == Op::BitCast)
            return out.emit(Op::BitCast, instruction.type, {held(mapped(instruction.operands[0]))});
        return copy(value);
    }

    ValueId held(ValueId value) {
        const ValueId variable = out.spill(value);
        forEachFloat(out, {variable}, [&](const std::vector<ValueId>& parts) {
            const ValueId kept = out.call(hold_, {out.convert(out.load(parts[0]), Scalar::F64)});
            out.store(parts[0], out.convert(kept, module[out.pointeeOf(parts[0])].scalar));
        });
        return out.load(variable);
    }

    /// `value`, changed by as much as `other` has changed since the recorded run.
    ValueId movedWith(ValueId value, ValueId other) {
        const ValueId result = out.spill(value);
        forEachFloat(out, {result, out.spill(other), out.spill(held(other))}, [&](const std::vector<ValueId>& parts) {
            const ValueId change = out.apply(Op::Subtract, {out.load(parts[1]), out.load(parts[2])});
            out.store(parts[0], out.apply(Op::Add, {out.load(parts[0]), change}));
        });
        return out.load(result);
    }

    FunctionId hold_;
};

} // namespace

HeldValues holdDetached(Module& module, FunctionId function) {
    const HeldValues held{
        .log = module.addGlobal({"$held", module.derivedType(TypeKind::Buffer, doubleType), Storage::Uniform}),
        .perThread = module.addGlobal({"$heldPerThread", uintType, Storage::Uniform}),
        .isReplay = module.addGlobal({"$replay", Module::scalarType(Scalar::Bool), Storage::Uniform}),
        .needed = module.addGlobal({"$heldNeeded", module.derivedType(TypeKind::Buffer, uintType), Storage::Uniform}),
    };
    // A custom derivative answers for all that its function does.
    if (module[function].customForward || module[function].customBackward)
        return held;
    const Options options;
    Differentiator differentiator(module, options);
    const Function prepared =
        module[differentiator.prepared(differentiator.substituted(function), Purpose::Differences)];
    const FunctionId hold = addHoldFunction(module, held);
    Builder out(module, function);
    Holder(out, prepared, hold).rewriteRegion(prepared.body);
    return held;
}

} // namespace slanglens::autodiff
