#include "cuda/values.h"

#include "base/text.h"
#include "ir/evaluate.h"

#include <charconv>

namespace slanglens::cuda {
namespace {

using ir::Op;
using ir::TypeKind;

Expression placeAt(std::string lvalue) { return {.text = std::move(lvalue), .isPlace = true}; }

/// What goes before the name of a member of the pointee.
std::string through(const Expression& pointer) {
    return pointer.isPlace ? pointer.text + '.' : pointer.operand() + "->";
}

} // namespace

std::vector<Expression> Values::operands(const ir::Instruction& instruction) const {
    std::vector<Expression> out;
    out.reserve(instruction.operands.size());
    for (const ir::ValueId operand : instruction.operands)
        out.push_back(expressions_[operand.index]);
    return out;
}

Expression Values::compute(const ir::Instruction& instruction) {
    std::vector<Expression> arguments = operands(instruction);
    switch (opGroup(instruction.op)) {
    case ir::OpGroup::Value: return computeValue(instruction, arguments);
    case ir::OpGroup::Address: return computeAddress(instruction, arguments);
    case ir::OpGroup::Place: return place(instruction);
    default: break;
    }

    const ir::Type& type = typeOf(instruction.operands[0]);
    const Scalar scalar = type.kind == TypeKind::Scalar ? type.scalar : Scalar::U64;
    return program_.scalars.apply(instruction.op, scalar, std::move(arguments));
}

Expression Values::computeValue(const ir::Instruction& instruction, const std::vector<Expression>& operands) {
    if (module_[instruction.type].size == 0)
        return zero(instruction.type);
    switch (instruction.op) {
    case Op::Constant: return constant(instruction);
    case Op::Construct: return construct(instruction.type, operands);
    case Op::Extract: {
        const auto member = static_cast<uint32_t>(instruction.immediate);
        return {
            concat(operands[0].operand(), '.', program_.types.member(function_[instruction.operands[0]].type, member))};
    }
    case Op::Select: return select(operands[0], operands[1], operands[2]);
    case Op::Convert:
    case Op::BitCast: return convert(instruction, operands[0]);
    case Op::Detach: return operands[0];
    case Op::TensorRank: return {operands[0].operand() + ".rank"};
    case Op::TensorSize: return tensorFact("sizes", operands[0], operands[1]);
    case Op::TensorStride: return cast("unsigned", tensorFact("strides", operands[0], operands[1]));
    case Op::BufferCount: return cast("unsigned", {operands[0].operand() + ".count"});
    default: return zero(instruction.type);
    }
}

Expression Values::constant(const ir::Instruction& instruction) {
    const ir::Type& type = module_[instruction.type];
    return program_.scalars.constant(type.kind == TypeKind::String ? Scalar::U32 : type.scalar, instruction.immediate);
}

Expression Values::zero(ir::TypeId type) {
    switch (module_[type].kind) {
    case TypeKind::Scalar:
    case TypeKind::String: return constant({.type = type});
    case TypeKind::Pointer: return cast(program_.types(type), {"0"});
    default: return {program_.types(type) + "{}"};
    }
}

Expression Values::construct(ir::TypeId type, const std::vector<Expression>& members) {
    std::string list;
    for (uint32_t index = 0; index < members.size(); ++index)
        if (module_[module_.memberType(type, index)].size != 0)
            append(list, list.empty() ? "" : ", ", members[index].whole());
    const bool isArray = module_[type].kind == TypeKind::Array;
    return {concat(program_.types(type), isArray ? "{{" : "{", list, isArray ? "}}" : "}")};
}

Expression Values::convert(const ir::Instruction& instruction, const Expression& value) {
    const ir::Type& from = typeOf(instruction.operands[0]);
    const ir::Type& to = module_[instruction.type];
    if (from.kind != TypeKind::Scalar || to.kind != TypeKind::Scalar)
        return cast(program_.types(instruction.type), value);
    return instruction.op == Op::Convert ? program_.scalars.convert(value, from.scalar, to.scalar)
                                         : program_.scalars.bitCast(value, from.scalar, to.scalar);
}

Expression Values::tensorFact(std::string_view field, const Expression& tensor, const Expression& dimension) {
    const auto at = [&](std::string_view index) {
        return Expression{concat(tensor.operand(), '.', field, '[', index, ']')};
    };
    if (dimension.integer)
        return static_cast<uint64_t>(*dimension.integer) < ir::maxTensorRank ? at(concat(*dimension.integer))
                                                                             : Expression{"0u"};
    return select(binary(cast("unsigned", dimension), "<", {concat(ir::maxTensorRank)}), at(dimension.whole()), {"0u"});
}

Expression Values::place(const ir::Instruction& instruction) {
    if (instruction.op == Op::LaneIndex) {
        program_.support.add(Support::Lane);
        return {"sl_lane()"};
    }
    const std::string_view variable = instruction.op == Op::ThreadIndex  ? "threadIdx"
                                      : instruction.op == Op::BlockIndex ? "blockIdx"
                                      : instruction.op == Op::BlockSize  ? "blockDim"
                                                                         : "gridDim";
    const Expression& axis = (*this)[instruction.operands[0]];
    const auto along = [&](int64_t index) { return Expression{concat(variable, '.', "xyz"[index])}; };
    if (axis.integer)
        return along(*axis.integer);
    return select(binary(axis, "==", {"0"}), along(0), select(binary(axis, "==", {"1"}), along(1), along(2)));
}

Expression Values::byteOffset(const Expression& pointer, std::string_view bytes, ir::TypeId pointee) {
    return cast(program_.types(pointee) + '*', compound(concat("(char*)", pointer.operand(), " + ", bytes)));
}

Expression Values::memberAddress(const Expression& pointer, ir::TypeId aggregate, uint32_t member) {
    const ir::TypeId type = module_.memberType(aggregate, member);
    if (module_[type].size == 0)
        return byteOffset(pointer, concat(module_.memberOffset(aggregate, member)), type);
    return placeAt(through(pointer) + program_.types.member(aggregate, member));
}

Expression Values::computeAddress(const ir::Instruction& instruction, const std::vector<Expression>& operands) {
    if (instruction.op == Op::GlobalAddress)
        return placeAt(program_.global({static_cast<uint32_t>(instruction.immediate)}));
    const ir::TypeId pointee = module_[instruction.type].element;
    const ir::TypeId element = typeOf(instruction.operands[0]).element;
    const Expression& base = operands[0];
    const Expression data{base.operand() + ".data"};
    const auto scaled = [&](ir::TypeId unit) { return concat(operands[1].operand(), " * ", module_[unit].size, "ll"); };
    switch (instruction.op) {
    case Op::MemberAddress: return memberAddress(base, element, static_cast<uint32_t>(instruction.immediate));
    case Op::ElementAddress:
        if (module_[element].size == 0)
            return byteOffset(base, scaled(pointee), pointee);
        if (module_[element].kind == TypeKind::Vector)
            return placeAt(concat("(&", through(base), "x)[", operands[1].whole(), ']'));
        return placeAt(concat(through(base), "at[", operands[1].whole(), ']'));
    case Op::Offset: return binary(base, "+", operands[1]);
    case Op::TensorData: return element == pointee ? data : cast(program_.types(instruction.type), data);
    case Op::TensorAddress: {
        std::string bytes;
        for (size_t index = 1; index < operands.size(); ++index)
            if (operands[index].integer != 0)
                append(bytes, bytes.empty() ? "" : " + ", operands[index].operand(), " * ", base.operand(), ".strides[",
                       index - 1, ']');
        return byteOffset(data, bytes.empty() ? "0" : bytes, pointee);
    }
    case Op::BufferAddress:
        return element == pointee ? placeAt(concat(data.text, '[', operands[1].whole(), ']'))
                                  : byteOffset(data, scaled(element), pointee);
    default: program_.support.add(Support::Guard); return call("sl_guard", operands);
    }
}

const ir::Instruction& Values::baseOf(ir::ValueId pointer, bool throughGuards) const {
    const ir::Instruction& instruction = function_[pointer];
    const bool isDerived = instruction.op == Op::MemberAddress || instruction.op == Op::ElementAddress ||
                           instruction.op == Op::Offset || instruction.op == Op::BitCast ||
                           (throughGuards && instruction.op == Op::Guard);
    return isDerived ? baseOf(instruction.operands[0], throughGuards) : instruction;
}

Expression Values::bits(ir::ValueId value) {
    const ir::Type& type = typeOf(value);
    const Scalar word = type.size == 8 ? Scalar::U64 : Scalar::U32;
    if (type.kind != TypeKind::Scalar)
        return cast(program_.types(word), (*this)[value]);
    const Scalar sameSize = ir::unsignedOfSize(type.size);
    return program_.scalars.convert(program_.scalars.bitCast((*this)[value], type.scalar, sameSize), sameSize, word);
}

std::string Values::inlineCuda(const ir::Instruction& instruction) {
    program_.support.add(Support::InlineCuda);
    std::string_view rest = module_.strings[instruction.immediate];
    std::string out;
    for (size_t dollar = rest.find('$'); dollar != std::string_view::npos; dollar = rest.find('$')) {
        out += rest.substr(0, dollar);
        rest.remove_prefix(dollar + 1);
        if (rest.starts_with("TR")) {
            out += program_.types(instruction.type);
            rest.remove_prefix(2);
            continue;
        }
        const size_t kindLength = rest.find_first_of("TS") == 0 ? 1 : 0;
        size_t argument = 0;
        const auto parsed = std::from_chars(rest.data() + kindLength, rest.data() + rest.size(), argument);
        if (parsed.ec != std::errc{} || argument >= instruction.operands.size()) {
            out += '$'; // left for the compiler to report
            continue;
        }
        out += macro(rest[0], instruction.operands[argument]);
        rest.remove_prefix(static_cast<size_t>(parsed.ptr - rest.data()));
    }
    return out.append(rest);
}

std::string Values::macro(char kind, ir::ValueId argument) {
    ir::TypeId type = function_[argument].type;
    if (kind != 'T' && kind != 'S')
        return (module_[type].kind == TypeKind::String ? program_.text((*this)[argument]) : (*this)[argument])
            .operand();
    while (kind == 'S' && module_[type].element)
        type = module_[type].element;
    return program_.types(type);
}

} // namespace slanglens::cuda
