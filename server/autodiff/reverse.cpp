#include "autodiff/reverse.h"

#include "autodiff/rules.h"
#include "autodiff/tape.h"
#include "ir/analysis.h"

namespace slanglens::autodiff {
namespace {

/// Each active value has a Variable in which its adjoint is summed. Most become plain values when simplified.
class ReverseSweep {
public:
    ReverseSweep(Builder& out, const ActiveFunction& active, const Outline& outline, History& history)
        : out_(out), active_(active), function_(active.function), outline_(outline), history_(history),
          adjoints_(function_.instructions.size()) {}

    std::vector<ValueId> emit(ValueId outputAdjoints) {
        outputAdjoints_ = outputAdjoints;
        reverse(function_.body, 0);
        std::vector<ValueId> results(function_.parameters.size());
        for (size_t index = 0; index < results.size(); ++index)
            if (adjoints_[index])
                results[index] = out_.load(adjoints_[index]);
        return results;
    }

private:
    /// What comes after a possible exit is reversed first, if it was reached. The first `header` statements were.
    void reverse(std::span<const ValueId> statements, size_t header) {
        while (!statements.empty() && !outline_.hasWork(statements.back()))
            statements = statements.first(statements.size() - 1);
        size_t end = header;
        while (end < statements.size() && !outline_.mayExit(statements[end++])) {
        }
        history_.restore(statements.first(end));
        for (const ValueId value : statements.first(end))
            declareAdjoint(value);
        if (end < statements.size()) {
            out_.open(Op::If, {wasPassed(statements[end - 1])});
            reverse(statements.subspan(end), 0);
            out_.close();
        }
        while (end-- > 0)
            if (outline_.hasWork(statements[end]))
                reverseStatement(statements[end]);
    }

    void workOn(ValueId value) {
        out_.origin = function_[value].origin;
        out_.phase = Phase::Adjoint;
    }

    void declareAdjoint(ValueId value) {
        const Instruction& instruction = function_[value];
        if (!active_.isActive(value) || instruction.type == Module::voidType() || narrowsAddress(instruction.op))
            return;
        workOn(value);
        adjoints_[value.index] =
            derivativeVariable(out_, instruction.op == Op::Variable ? pointeeOf(value) : instruction.type);
    }

    ValueId wasPassed(ValueId statement) {
        workOn(statement);
        if (!outline_.exitsOnCondition(statement))
            return history_.wasPassed(statement);
        return out_.apply(Op::Not, {history_.valueOf(function_[statement].operands[0])});
    }

    void reverseStatement(ValueId value) {
        const Instruction& instruction = function_[value];
        const auto& operands = instruction.operands;
        const ValueId adjoint = adjoints_[value.index];
        workOn(value);
        switch (instruction.op) {
        case Op::Block: return reverse(instruction.regions[0], 0);
        case Op::If: return branch(operands[0], [&](size_t side) { reverse(instruction.regions[side], 0); });
        case Op::Loop: return reverseLoop(value);
        case Op::Call: return reverseCall(instruction, adjoint);
        case Op::Return: return addTo(operands[0], out_.spill(outputAdjoints_));
        case Op::Load: return reverseLoad(operands[0], adjoint);
        case Op::Store: {
            const ValueId shadow = shadowOf(operands[0]);
            addTo(operands[1], shadow);
            return out_.store(shadow, orZeroDerivative(out_, {}, pointeeOf(operands[0])));
        }
        case Op::Extract:
            return addToPart(
                function_[operands[0]].type, adjoints_[operands[0].index], instruction.type, adjoint,
                [&](ValueId whole) { return out_.memberAddress(whole, static_cast<uint32_t>(instruction.immediate)); });
        case Op::Construct:
            for (uint32_t member = 0; member < operands.size(); ++member)
                addTo(operands[member], out_.memberAddress(adjoint, member));
            return;
        case Op::Detach: return addTo(operands[1], adjoint);
        default: break;
        }
        if (instruction.op == Op::Select && isAggregate(out_.module()[instruction.type]))
            return branch(operands[0], [&](size_t side) { addTo(operands[1 + side], adjoint); });
        reverseScalar(value, instruction);
    }

    void branch(ValueId condition, const std::function<void(size_t side)>& emitSide) {
        out_.open(Op::If, {history_.valueOf(condition)});
        emitSide(0);
        out_.otherwise();
        emitSide(1);
        out_.close();
    }

    void reverseLoop(ValueId value) {
        const ReversedLoop& loop = outline_.loop(value);
        const auto bound = static_cast<uint32_t>(loop.bound ? loop.capacity() : 0);
        emitCountdown(out_, history_.tripsOf(value), bound, [&](ValueId trip) {
            history_.enterTrip(value, trip);
            reverse(function_[value].regions[0], loop.header);
        });
    }

    void reverseLoad(ValueId address, ValueId adjoint) {
        ValueId outermost = address;
        for (ValueId whole = address; function_[whole].op != Op::Variable;) {
            whole = function_[whole].operands[0];
            if (out_.module()[pointeeOf(whole)].dadd)
                outermost = whole;
        }
        addToPart(pointeeOf(outermost), shadowOf(outermost), pointeeOf(address), adjoint,
                  [&](ValueId whole) { return samePart(address, outermost, whole); });
    }

    void reverseCall(const Instruction& call, ValueId adjoint) {
        const CustomCall& custom = *active_.customCall(call);
        std::vector<ValueId> inputs;
        for (const ValueId operand : call.operands)
            inputs.push_back(history_.valueOf(operand));
        const std::vector<ValueId> results =
            custom.signature.callBackward(out_, custom.backward, inputs, adjoint ? out_.load(adjoint) : adjoint);
        for (size_t position = 0; position < results.size(); ++position)
            if (results[position])
                addTo(call.operands[position], out_.spill(results[position]));
    }

    void reverseScalar(ValueId value, const Instruction& instruction) {
        const ValueId seed = out_.load(adjoints_[value.index]);
        for (size_t position = 0; position < instruction.operands.size(); ++position) {
            if (!active_.involves(instruction, position))
                continue;
            const ValueId operand = instruction.operands[position];
            const ValueId term =
                applyRule(out_, function_, value, position, seed, [&](ValueId of) { return history_.valueOf(of); });
            const ValueId sum = adjoints_[operand.index];
            const ValueId converted = out_.convert(term, out_.module()[function_[operand].type].scalar);
            out_.store(sum, out_.apply(Op::Add, {out_.load(sum), converted}));
        }
    }

    TypeId pointeeOf(ValueId address) const { return out_.module()[function_[address].type].element; }

    /// The same part of the Variable's adjoint as `address` is of the Variable.
    ValueId shadowOf(ValueId address) {
        const ValueId variable = baseAddress(function_, address);
        return samePart(address, variable, adjoints_[variable.index]);
    }

    /// Narrows `shadow` as `address` narrows `whole`.
    ValueId samePart(ValueId address, ValueId whole, ValueId shadow) {
        if (address == whole)
            return shadow;
        const Instruction& instruction = function_[address];
        const ValueId outer = samePart(instruction.operands[0], whole, shadow);
        return instruction.op == Op::MemberAddress
                   ? out_.memberAddress(outer, static_cast<uint32_t>(instruction.immediate))
                   : out_.elementAddress(outer, history_.valueOf(instruction.operands[1]));
    }

    void addTo(ValueId value, ValueId from) {
        if (active_.isActive(value) && adjoints_[value.index] && function_[value].op != Op::Variable)
            addDerivative(out_, function_[value].type, adjoints_[value.index], from);
    }

    /// Adds `from` to the part of `sum` that `narrow` picks. A type's own `dadd` takes a whole derivative.
    void addToPart(TypeId whole, ValueId sum, TypeId part, ValueId from,
                   const std::function<ValueId(ValueId)>& narrow) {
        if (whole == part || !out_.module()[whole].dadd)
            return addDerivative(out_, part, narrow(sum), from);
        const ValueId term = derivativeVariable(out_, whole);
        out_.store(narrow(term), out_.load(from));
        addDerivative(out_, whole, sum, term);
    }

    Builder& out_;
    const ActiveFunction& active_;
    const Function& function_;
    const Outline& outline_;
    History& history_;
    std::vector<ValueId> adjoints_;
    ValueId outputAdjoints_;
};

/// Notes what a trial sweep asks for.
struct Rehearsal : History {
    Rehearsal(Builder& out, const Function& function) : out(out), function(function) {}

    void restore(std::span<const ValueId>) override {}
    void enterTrip(ValueId, ValueId) override {}
    ValueId tripsOf(ValueId) override { return out.integer(Scalar::U32, 0); }

    ValueId valueOf(ValueId value) override {
        needs.values.push_back(value);
        return out.emit(Op::Zero, function[value].type);
    }

    ValueId wasPassed(ValueId statement) override {
        needs.passes.push_back(statement);
        return out.integer(Scalar::Bool, 0);
    }

    Builder& out;
    const Function& function;
    Needs needs;
};

Needs rehearse(Module& module, const ActiveFunction& active, const Outline& outline) {
    Builder scratch(module, module.addFunction({}));
    Rehearsal rehearsal(scratch, active.function);
    ReverseSweep(scratch, active, outline, rehearsal)
        .emit(scratch.emit(Op::Zero, derivativeType(module, active.function.result)));
    module.functions.pop_back();
    return std::move(rehearsal.needs);
}

} // namespace

std::vector<ValueId> emitReverseMode(Builder& out, const ActiveFunction& active, std::span<const ValueId> inputs,
                                     ValueId outputAdjoints, Diagnostics& diagnostics) {
    const Outline outline(out.module(), active);
    const Needs needs = rehearse(out.module(), active, outline);
    const auto history = emitForwardSweep(out, active.function, outline, needs, inputs, diagnostics);
    return ReverseSweep(out, active, outline, *history).emit(outputAdjoints);
}

} // namespace slanglens::autodiff
