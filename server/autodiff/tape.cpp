#include "autodiff/tape.h"

#include "autodiff/checkpoints.h"
#include "ir/analysis.h"
#include "ir/rewriter.h"

#include <algorithm>

namespace slanglens::autodiff {
namespace {

constexpr uint64_t maxTapeBytes = uint64_t{16} << 20;

/// Each thing that is saved has its own Variable, with an array dimension for each loop around it.
class Tape : public History, Rewriter {
public:
    Tape(Builder& out, const Function& function, const Outline& outline, const Needs& needs,
         std::span<const ValueId> inputs, Diagnostics& diagnostics)
        : Rewriter(out, function), outline_(outline), inputs_(inputs), diagnostics_(diagnostics),
          plan_(planRecovery(module, function, outline, needs.values)), records_(plan_.size()) {
        for (const ValueId statement : needs.passes)
            records_[statement.index].passed = declare(Module::scalarType(Scalar::Bool), statement);
        forEachInstruction(function, function.body, [&](ValueId value, const Instruction& instruction) {
            ValueId& saved = records_[value.index].saved;
            if (instruction.op == Op::Loop && outline.hasWork(value))
                saved = declare(Module::scalarType(Scalar::U32), value);
            else if (plan_[value.index] == Recovery::Kept && !outline.isTopLevel(value))
                saved = declare(instruction.type, value);
        });
        rewriteRegion(function.body);
    }

    void restore(std::span<const ValueId> statements) override {
        for (const ValueId value : statements) {
            if (plan_[value.index] == Recovery::Unneeded || outline_.isTopLevel(value))
                continue;
            out.origin = source[value].origin;
            out.phase = Phase::Recomputed;
            const ValueId restored = plan_[value.index] == Recovery::Kept
                                         ? out.load(slot(records_[value.index].saved, value))
                                     : outline_.induction(value) ? count(value)
                                                                 : compute(value);
            mapped(value) = restored;
        }
    }

    ValueId valueOf(ValueId value) override { return source[value].op == Op::Constant ? copy(value) : mapped(value); }

    ValueId wasPassed(ValueId statement) override {
        return out.load(slot(records_[statement.index].passed, statement));
    }

    ValueId tripsOf(ValueId loop) override { return out.load(slot(records_[loop.index].saved, loop)); }
    void enterTrip(ValueId loop, ValueId trip) override { records_[loop.index].trip = trip; }

private:
    struct Record {
        /// Holds the value; for a Loop, its number of trips.
        ValueId saved;
        ValueId passed;
        /// A Loop's current one.
        ValueId trip;
    };

    /// Room for one `type` each time that `place` runs.
    ValueId declare(TypeId type, ValueId place) {
        for (ValueId loop = outline_.loopAround(place); loop; loop = outline_.loopAround(loop))
            type = module.derivedType(TypeKind::Array, type, checkedCapacity(loop, module[type].size));
        bytes_ += module[type].size;
        return out.emit(Op::Variable, module.pointerTo(type), {}, unzeroedVariable);
    }

    uint32_t checkedCapacity(ValueId loop, uint64_t bytesPerTrip) {
        const ReversedLoop& reversed = outline_.loop(loop);
        const SourceRange range = module.userRange(source[loop].origin);
        if (reversed.bound == 0)
            diagnostics_.emplace_back(Code::Unsupported, range,
                                      "the backward derivative needs a bound for this loop; add '[MaxIters(n)]'");
        else if (bytes_ + reversed.capacity() * bytesPerTrip > maxTapeBytes)
            diagnostics_.emplace_back(Code::LimitExceeded, range,
                                      "the backward derivative of this loop would keep more than " +
                                          std::to_string(maxTapeBytes >> 20) +
                                          " MiB for each thread; lower its '[MaxIters]'");
        else
            return static_cast<uint32_t>(reversed.capacity());
        return 1;
    }

    ValueId slot(ValueId variable, ValueId place) {
        const ValueId loop = outline_.loopAround(place);
        return loop ? out.elementAddress(slot(variable, loop), records_[loop.index].trip) : variable;
    }

    /// Nothing differentiates this code again, so a Detach has done its job.
    ValueId compute(ValueId value) {
        const Instruction& instruction = source[value];
        return instruction.op == Op::Detach ? mapped(instruction.operands[0]) : copy(value);
    }

    ValueId count(ValueId load) {
        const Induction& induction = *outline_.induction(load);
        const ValueId loop = outline_.loopAround(load);
        const ValueId trip = out.convert(records_[loop.index].trip, module[source[load].type].scalar);
        const ValueId first =
            induction.inputs.size() > 1 ? valueOf(induction.inputs[1]) : out.emit(Op::Zero, source[load].type);
        return out.apply(induction.op, {first, out.apply(Op::Multiply, {trip, valueOf(induction.inputs[0])})});
    }

    ValueId rewrite(ValueId value, const Instruction& instruction) override {
        if (instruction.op == Op::Parameter)
            return inputs_[instruction.immediate];
        if (instruction.op == Op::Return)
            return {};
        markPassed(value, false);
        const bool isReversedLoop = instruction.op == Op::Loop && outline_.hasWork(value);
        const ValueId result = isReversedLoop ? recordLoop(value, instruction) : compute(value);
        mapped(value) = result;
        markPassed(value, true);
        if (!isInHeader_)
            save(value);
        return result;
    }

    void markPassed(ValueId statement, bool isPassed) {
        if (const ValueId flag = records_[statement.index].passed)
            out.store(slot(flag, statement), out.integer(Scalar::Bool, isPassed));
    }

    void save(ValueId value) {
        if (plan_[value.index] == Recovery::Kept && !outline_.isTopLevel(value))
            out.store(slot(records_[value.index].saved, value), mapped(value));
    }

    ValueId recordLoop(ValueId value, const Instruction& instruction) {
        const ReversedLoop& loop = outline_.loop(value);
        const std::span body = instruction.regions[0];
        const ValueId counter = out.variable(Module::scalarType(Scalar::U32));
        out.store(slot(records_[value.index].saved, value), out.load(counter));
        mapped(value) = out.open(Op::Loop, {}, instruction.immediate);
        isInHeader_ = true;
        rewriteRegion(body.first(loop.header));
        isInHeader_ = false;
        out.imitate(instruction);
        const ValueId number = beginTrip(value, counter);
        for (const ValueId statement : body.first(loop.header))
            save(statement);
        rewriteRegion(body.subspan(loop.header, loop.test - loop.header));
        out.imitate(instruction);
        checkBound(number, loop.bound);
        rewriteRegion(body.subspan(loop.test));
        out.close();
        return mapped(value);
    }

    /// Gives the number of the trip. Those past the bound all use the last slot.
    ValueId beginTrip(ValueId value, ValueId counter) {
        const ReversedLoop& loop = outline_.loop(value);
        const ValueId one = out.integer(Scalar::U32, 1);
        const ValueId number = out.load(counter);
        out.store(counter, out.apply(Op::Add, {number, one}));
        const ValueId last = out.integer(Scalar::U32, static_cast<int64_t>(loop.capacity() - 1));
        const ValueId trip = loop.bound ? out.apply(Op::Min, {number, last}) : number;
        out.store(slot(records_[value.index].saved, value), out.apply(Op::Add, {trip, one}));
        enterTrip(value, trip);
        return number;
    }

    void checkBound(ValueId number, uint32_t bound) {
        if (bound == 0)
            return;
        const ValueId limit = out.integer(Scalar::U32, bound);
        out.open(Op::If, {out.apply(Op::Equal, {number, limit})});
        out.emit(Op::Fault, Module::voidType(), {limit}, static_cast<uint64_t>(FaultKind::MaxIters));
        out.close();
    }

    const Outline& outline_;
    std::span<const ValueId> inputs_;
    Diagnostics& diagnostics_;
    std::vector<Recovery> plan_;
    std::vector<Record> records_;
    uint64_t bytes_ = 0;
    bool isInHeader_ = false;
};

} // namespace

std::unique_ptr<History> emitForwardSweep(Builder& out, const Function& function, const Outline& outline,
                                          const Needs& needs, std::span<const ValueId> inputs,
                                          Diagnostics& diagnostics) {
    return std::make_unique<Tape>(out, function, outline, needs, inputs, diagnostics);
}

} // namespace slanglens::autodiff
