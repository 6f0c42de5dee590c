#include "base/text.h"
#include "ir/builder.h"
#include "ir/faults.h"
#include "ir/passes.h"

#include <algorithm>

namespace slanglens::ir {
namespace {

constexpr TypeId uintType = Module::scalarType(Scalar::U32);

struct Fault {
    uint64_t immediate = 0;
    std::vector<ValueId> operands;
};

/// One thing that must hold for an access, and the fault to raise if it does not.
struct Condition {
    ValueId holds;
    Fault fault;
    /// If there is such a value and it is false, `otherFault` is raised instead.
    ValueId isFirstFault;
    Fault otherFault;
};

bool isIndexing(Op op) { return op == Op::ElementAddress || op == Op::TensorAddress || op == Op::BufferAddress; }
bool extendsAddress(Op op) { return op == Op::MemberAddress || op == Op::ElementAddress; }

/// Copies a function, checking each address where it is used, so that a finding is on the line of the access.
class Checker {
public:
    Checker(Module& module, FunctionId function)
        : module_(module), source_(module[function]), out_(module, function), copies_(source_.instructions.size()) {}

    void run() { copy(source_.body); }

private:
    struct Guarded {
        ValueId pointer;
        ValueId guard;
        SourceRange range;
    };

    void copy(const Region& region) {
        const size_t visible = guarded_.size();
        for (const ValueId value : region)
            copy(value);
        guarded_.resize(visible);
    }

    void copy(ValueId value) {
        const Instruction& instruction = source_[value];
        if (instruction.op == Op::Parameter) {
            copies_[value.index] = {static_cast<uint32_t>(instruction.immediate)};
            return;
        }
        out_.origin = instruction.origin;
        out_.phase = instruction.phase;
        std::vector<ValueId> operands;
        for (const ValueId operand : instruction.operands)
            operands.push_back(checkedOperand(operand, instruction, operands.empty()));
        if (instruction.regions.empty()) {
            const uint64_t immediate =
                instruction.op == Op::Break ? copies_[instruction.immediate].index : instruction.immediate;
            copies_[value.index] = out_.emit(instruction.op, instruction.type, std::move(operands), immediate);
            return;
        }
        copies_[value.index] = out_.open(instruction.op, std::move(operands), instruction.immediate);
        copy(instruction.regions[0]);
        if (instruction.op == Op::If) {
            out_.otherwise();
            copy(instruction.regions[1]);
        }
        out_.close();
    }

    ValueId checkedOperand(ValueId operand, const Instruction& user, bool isFirst) {
        const Op op = source_[operand].op;
        const bool onlyComputes = extendsAddress(user.op) || opGroup(user.op) == OpGroup::Comparison;
        if (onlyComputes || !(isIndexing(op) || extendsAddress(op)))
            return copies_[operand.index];
        const bool accesses = user.op == Op::Load || user.op == Op::Store || user.op == Op::UseOnce ||
                              opGroup(user.op) == OpGroup::Atomic;
        return guard(operand, accesses && isFirst);
    }

    /// A pointer that is kept rather than accessed may be to the start of a row.
    ValueId guard(ValueId pointer, bool isAccess) {
        const SourceRange range = module_.userRange(out_.origin);
        for (auto known = guarded_.rbegin(); known != guarded_.rend() && shareLine(known->range, range); ++known)
            if (known->pointer == pointer)
                return known->guard;
        conditions_.clear();
        requireValid(pointer, isAccess);
        if (conditions_.empty())
            return copies_[pointer.index];
        ValueId ok = conditions_[0].holds;
        for (size_t index = 1; index < conditions_.size(); ++index)
            ok = out_.apply(Op::And, {ok, conditions_[index].holds});
        out_.open(Op::If, {out_.apply(Op::Not, {ok})});
        raiseFirstFailure(0);
        out_.close();
        const ValueId guarded = out_.emit(Op::Guard, source_[pointer].type, {copies_[pointer.index], ok});
        if (isAccess)
            guarded_.push_back({pointer, guarded, range});
        return guarded;
    }

    void raiseFirstFailure(size_t index) {
        const Condition& condition = conditions_[index];
        const bool isLast = index + 1 == conditions_.size();
        if (!isLast) {
            out_.open(Op::If, {condition.holds});
            raiseFirstFailure(index + 1);
            out_.otherwise();
        }
        if (condition.isFirstFault) {
            out_.open(Op::If, {condition.isFirstFault});
            raise(condition.fault);
            out_.otherwise();
            raise(condition.otherFault);
            out_.close();
        } else {
            raise(condition.fault);
        }
        if (!isLast)
            out_.close();
    }

    void raise(const Fault& fault) { out_.emit(Op::Fault, Module::voidType(), fault.operands, fault.immediate); }

    void requireValid(ValueId pointer, bool isAccess) {
        const Instruction& address = source_[pointer];
        if (extendsAddress(address.op))
            requireValid(address.operands[0], isAccess);
        if (address.op == Op::ElementAddress)
            requireInArray(address);
        else if (address.op == Op::BufferAddress)
            requireInBuffer(address);
        else if (address.op == Op::TensorAddress)
            requireInTensor(address, isAccess);
    }

    Fault fault(FaultKind kind, const Instruction& address, std::vector<ValueId> operands) {
        return {faultImmediate(module_, kind, nameOf(address.operands[0])), std::move(operands)};
    }

    void require(ValueId holds, FaultKind kind, const Instruction& address, std::vector<ValueId> operands) {
        conditions_.push_back({holds, fault(kind, address, std::move(operands))});
    }

    ValueId number(size_t value) { return out_.integer(Scalar::U32, static_cast<int64_t>(value)); }
    ValueId operand(const Instruction& address, size_t position) { return copies_[address.operands[position].index]; }

    /// Compared as unsigned, so that a negative index fails too.
    ValueId isBelow(ValueId index, ValueId limit) {
        const Scalar wide = module_[out_.typeOf(index)].size == 8 ? Scalar::U64 : Scalar::U32;
        const ValueId left = out_.convert(index, wide);
        return out_.apply(Op::Less, {left, out_.convert(limit, wide)});
    }

    void requireInArray(const Instruction& address) {
        const uint32_t count = module_[module_[source_[address.operands[0]].type].element].count;
        const Instruction& constant = source_[address.operands[1]];
        if (constant.op == Op::Constant && constant.immediate < std::min<uint64_t>(count, INT8_MAX))
            return;
        const ValueId index = operand(address, 1);
        const ValueId limit = number(count);
        require(isBelow(index, limit), FaultKind::ArrayIndex, address, {index, limit});
    }

    void requireInBuffer(const Instruction& address) {
        const ValueId index = operand(address, 1);
        const ValueId count = out_.emit(Op::BufferCount, uintType, {operand(address, 0)});
        const uint32_t elementSize = module_[module_[source_[address.operands[0]].type].element].size;
        const uint32_t accessSize = module_[module_[address.type].element].size;
        if (accessSize <= elementSize) {
            require(isBelow(index, count), FaultKind::BufferIndex, address, {index, count});
            return;
        }
        const ValueId spare = number(accessSize - 1);
        const ValueId limit = out_.apply(Op::Subtract, {out_.apply(Op::Max, {count, spare}), spare});
        require(isBelow(index, limit), FaultKind::BufferIndex, address, {index, count, number(accessSize)});
    }

    void requireInTensor(const Instruction& address, bool isAccess) {
        const ValueId tensor = operand(address, 0);
        const size_t given = address.operands.size() - 1;
        const bool hasVectors = module_[module_[out_.typeOf(tensor)].element].kind == TypeKind::Vector;
        const ValueId zero = number(0);
        const ValueId one = number(1);
        ValueId rank = out_.emit(Op::TensorRank, uintType, {tensor});
        if (hasVectors)
            rank = out_.apply(Op::Subtract, {out_.apply(Op::Max, {rank, one}), one});
        const std::vector<ValueId> ranks = {number(given), rank, number(hasVectors ? 1 : 0)};
        // Last dimension first: those left out have the same verdict in every thread, and explain the most.
        for (size_t axis = isAccess ? maxTensorRank : given; axis-- > 0;) {
            const ValueId dimension = number(axis);
            const ValueId exists = out_.apply(Op::Less, {dimension, rank});
            const ValueId size = out_.emit(Op::TensorSize, uintType, {tensor, dimension});
            const ValueId limit = out_.emit(Op::Select, uintType, {exists, size, one});
            const bool isGiven = axis < given;
            const ValueId index = isGiven ? operand(address, axis + 1) : zero;
            const ValueId holds = isGiven ? isBelow(index, limit) : out_.apply(Op::Equal, {limit, one});
            const ValueId isOutside = isGiven ? exists : out_.apply(Op::Equal, {limit, zero});
            conditions_.push_back({holds, fault(FaultKind::TensorIndex, address, {index, size, dimension}), isOutside,
                                   fault(FaultKind::Rank, address, ranks)});
        }
    }

    /// The source's name for a tensor, a buffer, or what a pointer points to. Empty if it has none.
    std::string nameOf(ValueId value) const {
        const Instruction& instruction = source_[value];
        switch (instruction.op) {
        case Op::Parameter: return source_.parameters[instruction.immediate].name;
        case Op::GlobalAddress: return module_.globals[instruction.immediate].name;
        case Op::Load:
        case Op::Detach: return nameOf(instruction.operands[0]);
        case Op::Extract: return nameOfMember(instruction, source_[instruction.operands[0]].type);
        case Op::MemberAddress:
            return nameOfMember(instruction, module_[source_[instruction.operands[0]].type].element);
        case Op::ElementAddress:
        case Op::BufferAddress: {
            const std::string whole = nameOf(instruction.operands[0]);
            return whole.empty() ? whole : whole + "[...]";
        }
        default: return {};
        }
    }

    std::string nameOfMember(const Instruction& member, TypeId aggregate) const {
        std::string whole = nameOf(member.operands[0]);
        const Type& type = module_[aggregate];
        if (whole.empty() || whole.ends_with(".grad"))
            return whole;
        if (type.role == StructRole::DiffTensor)
            return member.immediate == 0 ? whole : whole + ".grad";
        if (type.kind == TypeKind::Struct)
            return concat(whole, '.', type.fields[member.immediate].name);
        return concat(whole, '[', member.immediate, ']');
    }

    Module& module_;
    const Function source_;
    Builder out_;
    std::vector<ValueId> copies_;
    /// The accesses already checked on the way here.
    std::vector<Guarded> guarded_;
    std::vector<Condition> conditions_;
};

} // namespace

void addChecks(Module& module) {
    for (uint32_t index = 0; index < module.functions.size(); ++index) {
        const auto& instructions = module.functions[index].instructions;
        if (std::ranges::any_of(instructions, isIndexing, &Instruction::op))
            Checker(module, {index}).run();
    }
}

} // namespace slanglens::ir
