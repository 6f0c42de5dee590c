#include "lower/emitter.h"

#include "ir/evaluate.h"
#include "ir/folder.h"
#include "lower/failure.h"

#include <algorithm>
#include <cstring>

namespace slanglens::lower {

using ir::TypeKind;

bool isSequence(const ir::Type& type) { return type.kind == TypeKind::Vector || type.kind == TypeKind::Array; }

std::optional<uint64_t> Emitter::bitsOf(ValueId value) const {
    const ir::Instruction& instruction = function()[value];
    return instruction.op == Op::Constant ? std::optional(instruction.immediate) : std::nullopt;
}

std::optional<int64_t> Emitter::integerOf(ValueId value) const { return ir::integerValue(module(), function()[value]); }

ValueId Emitter::zero(TypeId type) {
    if (type == voidType)
        return {};
    return emit(module()[type].kind == TypeKind::Scalar ? Op::Constant : Op::Zero, type);
}

ValueId Emitter::string(std::string_view text) {
    return emit(Op::Constant, ir::Module::stringType(), {}, module().addString(text));
}

ValueId Emitter::member(ValueId aggregate, uint32_t index) {
    if (function()[aggregate].op == Op::Zero)
        return zero(module().memberType(typeOf(aggregate), index));
    return extract(aggregate, index);
}

ValueId Emitter::construct(TypeId type, Values members) {
    if (members.empty())
        return zero(type);
    members.resize(module().memberCount(type));
    for (uint32_t index = 0; index < members.size(); ++index)
        members[index] = expect(members[index], module().memberType(type, index));
    return emit(Op::Construct, type, std::move(members));
}

ValueId Emitter::expect(ValueId value, TypeId type) {
    if (!value || type == voidType)
        return zero(type);
    if (typeOf(value) != type)
        unsupported("this value cannot be stored or returned: an unsized array or a function can only be passed on");
    return value;
}

ValueId Emitter::detachIf(bool condition, ValueId value) {
    return condition && value ? emit(Op::Detach, typeOf(value), {value}) : value;
}

void Emitter::returnValue(ValueId value) {
    value = expect(value, function().result);
    emit(Op::Return, voidType, value ? Values{value} : Values{});
}

ValueId Emitter::elementwise(Op op, TypeId result, const Values& operands) {
    const bool picksWhole = op == Op::Select && typeOf(operands[0]) == boolType;
    if (picksWhole || !isSequence(module()[result]))
        return scalarOperation(op, result, operands);
    const TypeId element = module()[result].element;
    Values elements(module()[result].count);
    Values parts(operands.size());
    for (uint32_t index = 0; index < elements.size(); ++index) {
        for (size_t operand = 0; operand < operands.size(); ++operand)
            parts[operand] =
                isSequence(shapeOf(operands[operand])) ? member(operands[operand], index) : operands[operand];
        elements[index] = elementwise(op, element, parts);
    }
    return construct(result, std::move(elements));
}

ValueId Emitter::binary(Op op, ValueId left, ValueId right) {
    return elementwise(op, ir::opGroup(op) == ir::OpGroup::Comparison ? boolType : typeOf(left), {left, right});
}

/// What a constant condition decides, or no value.
ValueId Emitter::simplifyLogic(Op op, const Values& operands) const {
    if (op == Op::Select) {
        const auto condition = bitsOf(operands[0]);
        return condition ? operands[*condition ? 1 : 2] : ValueId{};
    }
    if ((op == Op::And || op == Op::Or) && typeOf(operands[0]) == boolType)
        for (const size_t side : {0, 1})
            if (const auto known = bitsOf(operands[side]))
                return operands[(*known != 0) == (op == Op::Or) ? side : 1 - side];
    return {};
}

ValueId Emitter::scalarOperation(Op op, TypeId result, Values operands) {
    const TypeId operandType = typeOf(operands[0]);
    if ((op == Op::Convert || op == Op::BitCast) && operandType == result)
        return operands[0];
    if (const ValueId decided = simplifyLogic(op, operands))
        return decided;
    if (op != Op::Select &&
        std::ranges::any_of(operands, [&](ValueId operand) { return isAggregate(shapeOf(operand)); }))
        unsupported("'", ir::opName(op),
                    "' needs the type of its operands, which here depends on an interface value; "
                    "do it in a generic function");
    if (ir::opGroup(op) == ir::OpGroup::Arithmetic && operandType != result)
        return convertLeaf(scalarOperation(op, operandType, std::move(operands)), result);
    if (op == Op::ShiftLeft || op == Op::ShiftRight) {
        // slangc shifts constants in 64 bits, so that `1 << 32` is 0.
        const TypeId wide = ir::Module::scalarType(Scalar::I64);
        if (bitsOf(operands[0]) && bitsOf(operands[1]) && module()[result].size < 8)
            return convertLeaf(scalarOperation(op, wide, {convertLeaf(operands[0], wide), operands[1]}), result);
        operands[1] = convertLeaf(operands[1], operandType);
    }

    uint64_t bits[3];
    size_t known = 0;
    while (known < std::min(operands.size(), std::size(bits)) && bitsOf(operands[known])) {
        bits[known] = function()[operands[known]].immediate;
        ++known;
    }
    const bool isNumeric = module()[operandType].kind == TypeKind::Scalar && module()[result].kind == TypeKind::Scalar;
    if (known == operands.size() && isNumeric && op != Op::WaveShuffle)
        if (const auto folded = ir::foldScalar(module(), op, result, operandType, {bits, known}))
            return emit(Op::Constant, result, {}, *folded);
    return emit(op, result, std::move(operands));
}

ValueId Emitter::convertLeaf(ValueId value, TypeId type) {
    constexpr TypeId address = ir::Module::scalarType(Scalar::U64);
    const TypeKind from = shapeOf(value).kind;
    const TypeKind to = module()[type].kind;
    if (typeOf(value) == type)
        return value;
    if (from == TypeKind::Pointer && to == TypeKind::Pointer)
        return emit(Op::BitCast, type, {value});
    if (from == TypeKind::Pointer && to == TypeKind::Scalar)
        return convertLeaf(emit(Op::Convert, address, {value}), type);
    if (from == TypeKind::Scalar && to == TypeKind::Pointer)
        return emit(Op::Convert, type, {convertLeaf(value, address)});
    if (from != TypeKind::Scalar || to != TypeKind::Scalar)
        unsupported("this conversion is not supported");
    return scalarOperation(Op::Convert, type, {value});
}

ValueId Emitter::cast(ValueId value, TypeId type) {
    if (typeOf(value) == type)
        return value;
    const ir::Type& from = shapeOf(value);
    const ir::Type& to = module()[type];
    const bool keepsRows = from.kind == TypeKind::Array && to.kind == TypeKind::Array && from.count >= to.count &&
                           module()[from.element].count >= module()[to.element].count;
    if (keepsRows) {
        const TypeId row = to.element;
        Values rows(to.count);
        for (uint32_t index = 0; index < rows.size(); ++index)
            rows[index] = cast(member(value, index), row);
        return construct(type, std::move(rows));
    }
    Values leaves;
    flatten(value, leaves);
    return assemble(type, leaves);
}

void Emitter::flatten(ValueId value, Values& leaves) {
    if (!isAggregate(shapeOf(value))) {
        leaves.push_back(value);
        return;
    }
    for (uint32_t index = 0; index < module().memberCount(typeOf(value)); ++index)
        flatten(member(value, index), leaves);
}

ValueId Emitter::assemble(TypeId type, const Values& leaves) {
    size_t next = 0;
    return assembleFrom(type, leaves, next);
}

ValueId Emitter::assembleFrom(TypeId type, const Values& leaves, size_t& next) {
    if (!isAggregate(module()[type])) {
        if (leaves.size() != 1 && next == leaves.size())
            unsupported("this conversion is not supported: the value has too few elements");
        return convertLeaf(leaves[leaves.size() == 1 ? 0 : next++], type);
    }
    Values members(module().memberCount(type));
    for (uint32_t index = 0; index < members.size(); ++index)
        members[index] = assembleFrom(module().memberType(type, index), leaves, next);
    return construct(type, std::move(members));
}

bool Emitter::encode(ValueId value, std::byte* bytes) const {
    const ir::Instruction& instruction = function()[value];
    if (instruction.op == Op::Constant) {
        std::memcpy(bytes, &instruction.immediate, shapeOf(value).size);
        return true;
    }
    if (instruction.op != Op::Construct)
        return instruction.op == Op::Zero;
    for (uint32_t index = 0; index < instruction.operands.size(); ++index)
        if (!encode(instruction.operands[index], bytes + module().memberOffset(instruction.type, index)))
            return false;
    return true;
}

ValueId Emitter::decode(TypeId type, const std::byte* bytes) {
    const ir::Type& shape = module()[type];
    if (shape.kind == TypeKind::Scalar || shape.kind == TypeKind::String) {
        uint64_t bits = 0;
        std::memcpy(&bits, bytes, shape.size);
        return emit(Op::Constant, type, {}, bits);
    }
    Values members(isAggregate(shape) ? module().memberCount(type) : 0);
    for (uint32_t index = 0; index < members.size(); ++index)
        members[index] = decode(module().memberType(type, index), bytes + module().memberOffset(type, index));
    return construct(type, std::move(members));
}

} // namespace slanglens::lower
