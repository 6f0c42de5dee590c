#pragma once

#include "ir/ir.h"

namespace slanglens::ir {

/// Appends instructions to a function. The module may grow meanwhile.
class Builder {
public:
    /// Starts the body, with its Parameter instructions; parameter `i` is ValueId{i}.
    Builder(Module& module, FunctionId function);

    /// Given to each new instruction.
    OriginId origin;
    Phase phase = Phase::Primal;
    Retention retention = Retention::Cheapest;
    /// Takes those three from an instruction.
    void imitate(const Instruction& instruction);

    Module& module() const { return module_; }
    Function& function() const { return function_; }
    TypeId typeOf(ValueId value) const { return function()[value].type; }
    TypeId pointeeOf(ValueId pointer) const { return module_[typeOf(pointer)].element; }

    ValueId emit(Op op, TypeId type, std::vector<ValueId> operands = {}, uint64_t immediate = 0);
    /// An Arithmetic, Math or Comparison instruction, whose type follows from its operands.
    ValueId apply(Op op, std::vector<ValueId> operands);
    ValueId integer(Scalar scalar, int64_t value);
    ValueId real(Scalar scalar, double value);
    /// The value itself if it has that type already.
    ValueId convert(ValueId value, Scalar scalar);
    ValueId extract(ValueId aggregate, uint32_t member);
    ValueId variable(TypeId type) { return emit(Op::Variable, module_.pointerTo(type)); }
    /// A new Variable that holds the value.
    ValueId spill(ValueId value);
    ValueId globalAddress(GlobalId global);
    ValueId memberAddress(ValueId pointer, uint32_t member);
    ValueId elementAddress(ValueId pointer, ValueId index);
    ValueId load(ValueId pointer) { return emit(Op::Load, pointeeOf(pointer), {pointer}); }
    void store(ValueId pointer, ValueId value) { emit(Op::Store, Module::voidType(), {pointer, value}); }
    ValueId call(FunctionId callee, std::vector<ValueId> arguments);
    void leave(ValueId target) { emit(Op::Break, Module::voidType(), {}, target.index); }

    /// Appends a Block, Loop or If, and goes on inside its first region until close().
    ValueId open(Op op, std::vector<ValueId> operands = {}, uint64_t immediate = 0);
    /// Goes on in the second region of the open If.
    void otherwise() { ++open_.back().region; }
    void close() { open_.pop_back(); }
    /// The current region ends in a Break or Return, so what is emitted now is dropped.
    bool isTerminated() const;
    Region& currentRegion() const;

private:
    struct OpenRegion {
        ValueId owner;
        uint32_t region;
    };

    Module& module_;
    Function& function_;
    std::vector<OpenRegion> open_;
};

} // namespace slanglens::ir
