#include "base/text.h"
#include "ir/analysis.h"
#include "ir/evaluate.h"
#include "ir/faults.h"
#include "ir/passes.h"
#include "ir/rewriter.h"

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

/// Copies a function, checking each address where it is used, so that a finding is on the line of the access.
class Checker : public Rewriter {
public:
    Checker(Builder& out, const Function& source) : Rewriter(out, source), isOffset_(source.instructions.size()) {
        forEachInstruction(source, source.body, [&](ValueId, const Instruction& instruction) {
            if (instruction.op == Op::Offset)
                isOffset_[instruction.operands[0].index] = true;
        });
    }

private:
    ValueId rewrite(ValueId value, const Instruction& instruction) override {
        if (instruction.operands.empty() || !instruction.regions.empty())
            return copy(value);
        std::vector<ValueId> operands;
        for (const ValueId operand : instruction.operands)
            operands.push_back(checkedOperand(operand, instruction, operands.empty()));
        return out.emit(instruction.op, instruction.type, std::move(operands), instruction.immediate);
    }

    ValueId checkedOperand(ValueId operand, const Instruction& user, bool isFirst) {
        const Op op = source[operand].op;
        const bool onlyComputes = narrowsAddress(user.op) || opGroup(user.op) == OpGroup::Comparison;
        if (onlyComputes || !(isIndexing(op) || narrowsAddress(op)))
            return mapped(operand);
        const bool accesses = user.op == Op::Load || user.op == Op::Store || user.op == Op::UseOnce ||
                              opGroup(user.op) == OpGroup::Atomic;
        return guard(operand, accesses && isFirst);
    }

    /// A pointer that is kept rather than accessed may be to the start of a row.
    ValueId guard(ValueId pointer, bool isAccess) {
        conditions_.clear();
        requireValid(pointer, isAccess);
        if (conditions_.empty())
            return mapped(pointer);
        ValueId ok = conditions_[0].holds;
        for (size_t index = 1; index < conditions_.size(); ++index)
            ok = out.apply(Op::And, {ok, conditions_[index].holds});
        out.open(Op::If, {out.apply(Op::Not, {ok})});
        raiseFirstFailure(0);
        out.close();
        return out.emit(Op::Guard, source[pointer].type, {mapped(pointer), ok});
    }

    void raiseFirstFailure(size_t index) {
        const Condition& condition = conditions_[index];
        const bool isLast = index + 1 == conditions_.size();
        if (!isLast) {
            out.open(Op::If, {condition.holds});
            raiseFirstFailure(index + 1);
            out.otherwise();
        }
        if (condition.isFirstFault) {
            out.open(Op::If, {condition.isFirstFault});
            raise(condition.fault);
            out.otherwise();
            raise(condition.otherFault);
            out.close();
        } else {
            raise(condition.fault);
        }
        if (!isLast)
            out.close();
    }

    void raise(const Fault& fault) { out.emit(Op::Fault, Module::voidType(), fault.operands, fault.immediate); }

    void requireValid(ValueId pointer, bool isAccess) {
        const Instruction& address = source[pointer];
        if (narrowsAddress(address.op))
            requireValid(address.operands[0], isAccess);
        if (address.op == Op::ElementAddress)
            requireInArray(address);
        else if (address.op == Op::BufferAddress)
            requireInBuffer(address);
        else if (address.op == Op::TensorAddress)
            requireInTensor(address, isAccess && !isOffset_[pointer.index]);
    }

    Fault fault(FaultKind kind, const Instruction& address, std::vector<ValueId> operands) {
        return {faultImmediate(module, kind, nameOf(address.operands[0])), std::move(operands)};
    }

    void require(ValueId holds, FaultKind kind, const Instruction& address, std::vector<ValueId> operands) {
        conditions_.push_back({holds, fault(kind, address, std::move(operands))});
    }

    ValueId number(size_t value) { return out.integer(Scalar::U32, static_cast<int64_t>(value)); }
    ValueId operand(const Instruction& address, size_t position) { return mapped(address.operands[position]); }

    /// Compared as unsigned, so that a negative index fails too.
    ValueId isBelow(ValueId index, ValueId limit) {
        const Scalar wide = module[out.typeOf(index)].size == 8 ? Scalar::U64 : Scalar::U32;
        const ValueId left = out.convert(index, wide);
        return out.apply(Op::Less, {left, out.convert(limit, wide)});
    }

    void requireInArray(const Instruction& address) {
        const uint32_t count = module[module[source[address.operands[0]].type].element].count;
        const Instruction& base = source[baseAddress(source, address.operands[0])];
        const bool isTape = base.op == Op::Variable && base.immediate == unzeroedVariable;
        const std::optional<int64_t> constant = integerValue(module, source[address.operands[1]]);
        if (isTape || (constant && *constant >= 0 && *constant < count))
            return;
        const ValueId index = operand(address, 1);
        const ValueId limit = number(count);
        require(isBelow(index, limit), FaultKind::ArrayIndex, address, {index, limit});
    }

    void requireInBuffer(const Instruction& address) {
        const ValueId index = operand(address, 1);
        const ValueId count = out.emit(Op::BufferCount, uintType, {operand(address, 0)});
        const uint32_t elementSize = module[module[source[address.operands[0]].type].element].size;
        const uint32_t accessSize = module[module[address.type].element].size;
        if (accessSize <= elementSize) {
            require(isBelow(index, count), FaultKind::BufferIndex, address, {index, count});
            return;
        }
        const ValueId spare = number(accessSize - 1);
        const ValueId limit = out.apply(Op::Subtract, {out.apply(Op::Max, {count, spare}), spare});
        require(isBelow(index, limit), FaultKind::BufferIndex, address, {index, count, number(accessSize)});
    }

    void requireInTensor(const Instruction& address, bool isAccess) {
        const ValueId tensor = operand(address, 0);
        const size_t given = address.operands.size() - 1;
        const bool hasVectors = module[module[out.typeOf(tensor)].element].kind == TypeKind::Vector;
        const ValueId zero = number(0);
        const ValueId one = number(1);
        ValueId rank = out.emit(Op::TensorRank, uintType, {tensor});
        if (hasVectors)
            rank = out.apply(Op::Subtract, {out.apply(Op::Max, {rank, one}), one});
        const std::vector<ValueId> ranks = {number(given), rank, number(hasVectors ? 1 : 0)};
        // Last dimension first: those left out have the same verdict in every thread, and explain the most.
        for (size_t axis = isAccess ? maxTensorRank : given; axis-- > 0;) {
            const ValueId dimension = number(axis);
            const ValueId exists = out.apply(Op::Less, {dimension, rank});
            const ValueId size = out.emit(Op::TensorSize, uintType, {tensor, dimension});
            const ValueId limit = out.emit(Op::Select, uintType, {exists, size, one});
            const bool isGiven = axis < given;
            const ValueId index = isGiven ? operand(address, axis + 1) : zero;
            const ValueId holds = isGiven ? isBelow(index, limit) : out.apply(Op::Equal, {limit, one});
            const ValueId isOutside = isGiven ? exists : out.apply(Op::Equal, {limit, zero});
            conditions_.push_back({holds, fault(FaultKind::TensorIndex, address, {index, size, dimension}), isOutside,
                                   fault(FaultKind::Rank, address, ranks)});
        }
    }

    /// The source's name for a tensor, a buffer, or what a pointer points to. Empty if it has none.
    std::string nameOf(ValueId value) const {
        const Instruction& instruction = source[value];
        switch (instruction.op) {
        case Op::Parameter: return source.parameters[instruction.immediate].name;
        case Op::GlobalAddress: return module.globals[instruction.immediate].name;
        case Op::Load:
        case Op::Detach: return nameOf(instruction.operands[0]);
        case Op::Extract: return nameOfMember(instruction, source[instruction.operands[0]].type);
        case Op::MemberAddress: return nameOfMember(instruction, module[source[instruction.operands[0]].type].element);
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
        const Type& type = module[aggregate];
        if (whole.empty() || whole.ends_with(".grad"))
            return whole;
        if (type.role == StructRole::DiffTensor)
            return member.immediate == 0 ? whole : whole + ".grad";
        if (type.kind == TypeKind::Struct)
            return concat(whole, '.', type.fields[member.immediate].name);
        return concat(whole, '[', member.immediate, ']');
    }

    /// By value: whether it is the base of pointer arithmetic. `row[0]` looks like any other access by now.
    std::vector<bool> isOffset_;
    std::vector<Condition> conditions_;
};

} // namespace

void addChecks(Module& module) {
    module.awaitsChecks = false;
    for (uint32_t index = 0; index < module.functions.size(); ++index) {
        const auto& instructions = module.functions[index].instructions;
        if (std::ranges::any_of(instructions, isIndexing, &Instruction::op))
            rewriteFunction<Checker>(module, {index});
    }
}

} // namespace slanglens::ir
