#include "autodiff/prepare.h"

#include "autodiff/companions.h"
#include "ir/analysis.h"
#include "ir/rewriter.h"
#include "ir/simplify.h"

namespace slanglens::autodiff {
namespace {

/// A larger function through which no derivative flows is called, not copied.
constexpr size_t maxPlainInlineSize = 2000;
constexpr size_t maxPreparedSize = 1'000'000;

class Preparer : public Rewriter {
public:
    Preparer(Differentiator& differentiator, Builder& out, const Function& source, Purpose purpose,
             bool derivesAllCallees)
        : Rewriter(out, source), differentiator_(differentiator), companions_(out, source), purpose_(purpose),
          derivesAllCallees_(derivesAllCallees) {}

private:
    ValueId rewrite(ValueId value, const Instruction& instruction) override {
        if (instruction.op == Op::Call)
            return call(instruction);
        const auto& operands = instruction.operands;
        if (instruction.op == Op::Return && !operands.empty() && !source.isResultDifferentiable)
            return out.emit(Op::Return, instruction.type, {detach(mapped(operands[0]))});
        const ValueId result = copy(value);
        if (instruction.regions.empty())
            companions_.follow(value, mappedOperands(instruction));
        if (hasNoDerivative(instruction))
            return detach(result);
        // What each call gives such an argument is summed by the type's `dadd`, though the call is inlined.
        const bool isTerm =
            instruction.op == Op::Parameter && purpose_ == Purpose::Backward && module[instruction.type].holdsOwnSums;
        return isTerm ? out.emit(Op::Detach, instruction.type, {result, result}) : result;
    }

    bool hasNoDerivative(const Instruction& instruction) const {
        switch (instruction.op) {
        case Op::Parameter: return !source.parameters[instruction.immediate].isDifferentiable;
        case Op::Extract: return !carries(source[instruction.operands[0]].type, instruction);
        case Op::Load: return holdsNoDerivative(instruction.operands[0]);
        default: return false;
        }
    }

    bool carries(TypeId aggregate, const Instruction& access) const {
        return carriesDerivative(module, aggregate, static_cast<uint32_t>(access.immediate));
    }

    /// It is in a `no_diff` parameter, or in a field that the Differential leaves out.
    bool holdsNoDerivative(ValueId address) const {
        for (; narrowsAddress(source[address].op); address = source[address].operands[0]) {
            const TypeId whole = module[source[source[address].operands[0]].type].element;
            if (source[address].op == Op::MemberAddress && !carries(whole, source[address]))
                return true;
        }
        return source[address].op == Op::Parameter && hasNoDerivative(source[address]);
    }

    ValueId detach(ValueId value) {
        const bool matters = value && purpose_ != Purpose::Plain && holdsDerivative(module[out.typeOf(value)]);
        return matters ? out.emit(Op::Detach, out.typeOf(value), {value}) : value;
    }

    ValueId call(const Instruction& instruction) {
        if (purpose_ == Purpose::Plain)
            return inlineCopy(instruction, calleeOf(instruction), Purpose::Plain, mappedOperands(instruction));
        const FunctionId callee = differentiator_.substituted(calleeOf(instruction));
        if ((purpose_ != Purpose::Backward && differentiator_.customDerivative(callee, Mode::Forward)) ||
            (purpose_ != Purpose::Forward && differentiator_.customDerivative(callee, Mode::Backward)))
            return callCustom(instruction, callee);
        if (module[callee].derivativeOf && module[callee].mode == Mode::Backward)
            differentiator_.report(Code::Unsupported, instruction.origin ? instruction.origin : module[callee].origin,
                                   "a call of 'bwd_diff' cannot be differentiated again");
        return callFromBody(instruction, callee, passesDerivatives(callee) ? purpose_ : Purpose::Plain);
    }

    bool passesDerivatives(FunctionId id) const {
        const Function& callee = module[id];
        if (callee.derivativeOf || callee.customForward || callee.customBackward)
            return callee.mode == Mode::Forward;
        return callee.differentiability == Differentiability::None
                   ? derivesAllCallees_
                   : callee.differentiability == Differentiability::Derived;
    }

    /// An `out` or `inout` argument that passes no derivative goes through a temporary.
    ValueId callFromBody(const Instruction& call, FunctionId callee, Purpose purpose) {
        std::vector<ValueId> arguments = mappedOperands(call);
        for (size_t index = 0; index < arguments.size(); ++index) {
            const Parameter& parameter = module[callee].parameters[index];
            const bool isCopied = parameter.direction == Direction::Out || parameter.direction == Direction::InOut;
            const bool stops = purpose == Purpose::Plain || !parameter.isDifferentiable;
            if (isCopied && holdsDerivative(module[out.pointeeOf(arguments[index])]) &&
                (stops || holdsNoDerivative(call.operands[index])))
                arguments[index] = out.spill(detach(out.load(arguments[index])));
            else if (purpose == Purpose::Plain)
                arguments[index] = detach(arguments[index]);
        }
        const ValueId result = inlineCopy(call, callee, purpose, arguments);
        for (size_t index = 0; index < arguments.size(); ++index) {
            const ValueId original = mapped(call.operands[index]);
            const Direction direction = module[callee].parameters[index].direction;
            if (direction != Direction::In && arguments[index] != original)
                storeWithoutDerivative(original, out.load(arguments[index]), direction == Direction::InOut);
        }
        return purpose == Purpose::Plain ? detach(result) : result;
    }

    /// As in slangc, an `inout` argument comes out of such a call with the derivative that it went in with.
    void storeWithoutDerivative(ValueId address, ValueId value, bool isInOut) {
        out.store(address,
                  isInOut ? out.emit(Op::Detach, out.typeOf(value), {value, out.load(address)}) : detach(value));
    }

    ValueId inlineCopy(const Instruction& call, FunctionId callee, Purpose purpose, std::vector<ValueId> arguments) {
        const FunctionId copy = differentiator_.prepared(callee, purpose);
        companions_.appendArguments(call, module[callee].parameters, arguments);
        const bool isLarge = module[copy].isNoInline || module[copy].instructions.size() > maxPlainInlineSize;
        if (purpose == Purpose::Plain && isLarge && !module.isLibrary(module[copy].origin))
            return out.call(copy, std::move(arguments));
        const OriginId origin = out.origin ? out.origin : source.origin;
        if (!differentiator_.isFinished(copy))
            differentiator_.report(Code::Unsupported, origin, "this derivative calls itself, and recursion cannot run");
        else if (out.function().instructions.size() + module[copy].instructions.size() > maxPreparedSize)
            differentiator_.report(Code::LimitExceeded, source.origin,
                                   "'" + source.name + "' is too large to differentiate: with its calls expanded it " +
                                       "has over " + std::to_string(maxPreparedSize) + " operations");
        else
            return emitInline(out, module[copy], arguments);
        return out.emit(Op::Zero, module[copy].result);
    }

    ValueId callCustom(const Instruction& call, FunctionId callee) {
        const FunctionId flat = differentiator_.customCallee(callee);
        const std::vector<Slot>& slots = differentiator_.signatureOf(callee).slots();
        std::vector<ValueId> inputs;
        for (size_t index = 0; index < slots.size(); ++index) {
            if (!slots[index].isInput())
                continue;
            const ValueId operand = call.operands[index];
            const ValueId input = slots[index].isOutput() ? out.load(mapped(operand)) : mapped(operand);
            const bool stops =
                slots[index].kind != Slot::Differentiable || (slots[index].isOutput() && holdsNoDerivative(operand));
            inputs.push_back(stops ? detach(input) : input);
        }
        companions_.appendArguments(call, module[callee].parameters, inputs);
        const ValueId outputs = out.call(flat, std::move(inputs));
        for (size_t index = 0; index < slots.size(); ++index) {
            if (!slots[index].isOutput())
                continue;
            const Slot& slot = slots[index];
            const ValueId output = out.extract(outputs, slot.output);
            if (slot.isResult)
                return slot.kind == Slot::Differentiable ? output : detach(output);
            if (slot.kind == Slot::Differentiable)
                out.store(mapped(call.operands[index]), output);
            else
                storeWithoutDerivative(mapped(call.operands[index]), output, slot.isInput());
        }
        return {};
    }

    Differentiator& differentiator_;
    Companions companions_;
    Purpose purpose_;
    bool derivesAllCallees_;
};

} // namespace

void emitPrepared(Differentiator& differentiator, Builder& out, const Function& source, Purpose purpose,
                  bool derivesAllCallees) {
    Preparer(differentiator, out, source, purpose, derivesAllCallees).rewriteRegion(source.body);
    if (!source.prefersRecompute && !source.prefersCheckpoint)
        return;
    for (Instruction& instruction : out.function().instructions)
        if (instruction.retention == Retention::Cheapest)
            instruction.retention = source.prefersRecompute ? Retention::Recompute : Retention::Checkpoint;
}

} // namespace slanglens::autodiff
