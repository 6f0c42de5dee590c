#include "ir/folder.h"

#include "ir/analysis.h"
#include "ir/evaluate.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace slanglens::ir {

std::optional<uint64_t> foldScalar(const Module& module, Op op, TypeId result, TypeId type,
                                   std::span<const uint64_t> operands) {
    if (module[result].kind != TypeKind::Scalar || module[type].kind != TypeKind::Scalar)
        return std::nullopt;
    const Scalar scalar = module[result].scalar;
    const auto bits = evaluate(op, scalar, module[type].scalar, operands);
    const bool makesNan = bits && op != Op::BitCast && isFloat(scalar) && std::isnan(decodeFloat(scalar, *bits));
    return makesNan ? std::nullopt : bits;
}

ValueId Folder::emit(Op op, TypeId type, std::vector<ValueId> operands, uint64_t immediate) {
    if (const ValueId folded = fold(op, type, operands, immediate))
        return folded;
    // Each access is checked, and reported, on its own line. Each use of a struct is a term for its `dadd`.
    if (isIndexing(op) || (op == Op::Detach && staysWhole(type)))
        return out_.emit(op, type, std::move(operands), immediate);
    return share(op, type, std::move(operands), immediate);
}

ValueId Folder::extract(ValueId aggregate, uint32_t member) {
    return emit(Op::Extract, module_.memberType(at(aggregate).type, member), {aggregate}, member);
}

ValueId Folder::loadReadOnly(ValueId pointer) {
    const TypeId type = out_.pointeeOf(pointer);
    uint32_t offset = 0;
    ValueId base = pointer;
    for (; at(base).op == Op::MemberAddress; base = at(base).operands[0])
        offset += module_.memberOffset(out_.pointeeOf(at(base).operands[0]), static_cast<uint32_t>(at(base).immediate));
    if (at(base).op == Op::GlobalAddress && module_[type].kind == TypeKind::Scalar) {
        const Global& global = module_.globals[at(base).immediate];
        if (global.storage == Storage::Constant && offset + module_[type].size <= global.bytes.size()) {
            uint64_t bits = 0;
            std::memcpy(&bits, global.bytes.data() + offset, module_[type].size);
            return constant(type, bits);
        }
    }
    return share(Op::Load, type, {pointer}, 0);
}

void Folder::endScope(size_t start) {
    while (available_.size() > start)
        available_.erase(available_.end() - 1);
}

ValueId Folder::share(Op op, TypeId type, std::vector<ValueId> operands, uint64_t immediate) {
    uint64_t hash = uint64_t{type.index} << 8 | static_cast<uint8_t>(op);
    const auto mix = [&](uint64_t word) { hash = ankerl::unordered_dense::hash<uint64_t>{}(hash) + word; };
    mix(immediate);
    for (const ValueId operand : operands)
        mix(operand.index);
    const auto [entry, isNew] = available_.try_emplace(hash);
    if (!isNew) {
        const Instruction& other = at(entry->second);
        if (other.op == op && other.type == type && other.immediate == immediate && other.operands == operands)
            return entry->second;
    }
    const ValueId value = out_.emit(op, type, std::move(operands), immediate);
    if (isNew)
        entry->second = value;
    return value;
}

bool Folder::equals(ValueId value, int number) const {
    const Instruction& instruction = at(value);
    const Type& type = module_[instruction.type];
    if (instruction.op != Op::Constant || type.kind != TypeKind::Scalar)
        return false;
    return isFloat(type.scalar) ? decodeFloat(type.scalar, instruction.immediate) == number
                                : instruction.immediate == encodeInteger(type.scalar, number);
}

ValueId Folder::fold(Op op, TypeId type, const std::vector<ValueId>& operands, uint64_t immediate) {
    switch (op) {
    case Op::Zero: return module_[type].kind == TypeKind::Scalar ? constant(type, 0) : ValueId{};
    case Op::Extract: return foldExtract(operands[0], type, static_cast<uint32_t>(immediate));
    case Op::Construct: return foldConstruct(type, operands);
    case Op::Select: return foldSelect(operands[0], operands[1], operands[2]);
    case Op::Detach: return foldDetach(type, operands);
    case Op::ElementAddress: return foldElementAddress(type, operands[0], operands[1]);
    case Op::Guard: return equals(operands[1], 1) ? operands[0] : ValueId{};
    case Op::Offset: return equals(operands[1], 0) && at(operands[0]).type == type ? operands[0] : ValueId{};
    case Op::Convert:
    case Op::BitCast: return at(operands[0]).type == type ? operands[0] : foldConstants(op, type, operands);
    case Op::Negate:
    case Op::Not: return at(operands[0]).op == op ? at(operands[0]).operands[0] : foldConstants(op, type, operands);
    default: break;
    }
    if (opGroup(op) < OpGroup::Arithmetic || opGroup(op) > OpGroup::Math)
        return {};
    if (const ValueId folded = foldConstants(op, type, operands))
        return folded;
    return operands.size() == 2 ? foldBinary(op, type, operands[0], operands[1]) : ValueId{};
}

ValueId Folder::foldConstants(Op op, TypeId type, const std::vector<ValueId>& operands) {
    std::array<uint64_t, 3> bits{};
    for (size_t position = 0; position < operands.size(); ++position) {
        if (at(operands[position]).op != Op::Constant)
            return {};
        bits[position] = at(operands[position]).immediate;
    }
    const auto result = foldScalar(module_, op, type, at(operands[0]).type, std::span(bits).first(operands.size()));
    return result ? constant(type, *result) : ValueId{};
}

ValueId Folder::foldExtract(ValueId aggregate, TypeId type, uint32_t member) {
    switch (at(aggregate).op) {
    case Op::Construct: return at(aggregate).operands[member];
    case Op::Zero: return zero(type);
    case Op::Detach:
    case Op::Select: {
        const Op op = at(aggregate).op;
        if (op == Op::Detach && at(aggregate).operands.size() == 2 && staysWhole(at(aggregate).type) &&
            holdsDerivative(module_[type]))
            return {};
        std::vector<ValueId> operands = at(aggregate).operands;
        for (size_t position = op == Op::Select; position < operands.size(); ++position)
            operands[position] = extract(operands[position], member);
        return emit(op, type, std::move(operands));
    }
    case Op::Load: {
        const ValueId pointer = at(aggregate).operands[0];
        if (!isReadOnly(module_, out_.function(), pointer))
            return {};
        return loadReadOnly(emit(Op::MemberAddress, module_.pointerTo(type), {pointer}, member));
    }
    default: return {};
    }
}

ValueId Folder::foldConstruct(TypeId type, const std::vector<ValueId>& members) {
    const auto isZero = [&](ValueId member) {
        return at(member).op == Op::Zero ||
               (at(member).op == Op::Constant && at(member).immediate == 0 && at(member).type != Module::stringType());
    };
    if (std::ranges::all_of(members, isZero))
        return zero(type);
    if (at(members[0]).op != Op::Extract || staysWhole(type))
        return {};
    const ValueId whole = at(members[0]).operands[0];
    for (size_t index = 0; index < members.size(); ++index) {
        const Instruction& member = at(members[index]);
        if (member.op != Op::Extract || member.immediate != index || member.operands[0] != whole)
            return {};
    }
    return at(whole).type == type ? whole : ValueId{};
}

ValueId Folder::foldSelect(ValueId condition, ValueId a, ValueId b) {
    if (at(condition).op == Op::Constant)
        return at(condition).immediate ? a : b;
    if (at(a).type == at(condition).type && equals(a, 1) && equals(b, 0))
        return condition;
    return a == b ? a : ValueId{};
}

ValueId Folder::foldDetach(TypeId type, const std::vector<ValueId>& operands) {
    const Op op = at(operands[0]).op;
    const bool hasNoDerivative = operands.size() == 1 && (op == Op::Constant || op == Op::Zero);
    return stage_ == Stage::Final || hasNoDerivative || !holdsDerivative(module_[type]) ? operands[0] : ValueId{};
}

ValueId Folder::foldElementAddress(TypeId type, ValueId pointer, ValueId index) {
    const auto member = integerValue(module_, at(index));
    if (!member || *member < 0 || *member >= module_.memberCount(out_.pointeeOf(pointer)))
        return {};
    return emit(Op::MemberAddress, type, {pointer}, *member);
}

ValueId Folder::foldBinary(Op op, TypeId type, ValueId a, ValueId b) {
    const Type& operand = module_[at(a).type];
    const bool isExact = operand.kind != TypeKind::Scalar || !isFloat(operand.scalar);
    // A derivative's zero stands for "no dependence", so it has no sign and absorbs infinities.
    const bool zeroIsNeutral = isExact || out_.phase == Phase::Adjoint;
    const bool commutes = op == Op::Add || op == Op::Multiply || op == Op::And || op == Op::Or || op == Op::Xor;
    if (commutes && at(a).op == Op::Constant)
        std::swap(a, b);
    switch (op) {
    case Op::Add:
    case Op::Subtract:
    case Op::Xor:
    case Op::ShiftLeft:
    case Op::ShiftRight: return zeroIsNeutral && equals(b, 0) ? a : ValueId{};
    case Op::Multiply: return equals(b, 1) ? a : zeroIsNeutral && equals(b, 0) ? b : ValueId{};
    case Op::Divide: return equals(b, 1) || (zeroIsNeutral && equals(a, 0)) ? a : ValueId{};
    case Op::And: return a == b || equals(b, -1) ? a : equals(b, 0) ? b : ValueId{};
    case Op::Or: return a == b || equals(b, 0) ? a : equals(b, -1) ? b : ValueId{};
    case Op::Equal:
    case Op::LessEqual: return isExact && a == b ? constant(type, 1) : ValueId{};
    case Op::NotEqual:
    case Op::Less: return isExact && a == b ? constant(type, 0) : ValueId{};
    default: return {};
    }
}

} // namespace slanglens::ir
