#include "ir/ir.h"

#include <algorithm>

namespace slanglens::ir {
namespace {

struct OpInfo {
    std::string_view name;
    OpGroup group;
};

constexpr OpInfo ops[] = {
#define OP(identifier, name, group) {name, OpGroup::group},
#include "ir/ops.def"
#undef OP
};

uint32_t alignUp(uint32_t offset, uint32_t alignment) { return (offset + alignment - 1) / alignment * alignment; }

} // namespace

std::string_view opName(Op op) { return ops[static_cast<size_t>(op)].name; }

OpGroup opGroup(Op op) { return ops[static_cast<size_t>(op)].group; }

Module::Module() {
    types.emplace_back();
    for (int index = 0; index < scalarCount; ++index) {
        const auto scalar = static_cast<Scalar>(index);
        types.push_back(
            {.kind = TypeKind::Scalar, .scalar = scalar, .size = byteSize(scalar), .alignment = byteSize(scalar)});
    }
    types.push_back({.kind = TypeKind::String, .size = 4, .alignment = 4});
}

TypeId Module::derivedType(TypeKind kind, TypeId element, uint32_t count) {
    for (uint32_t index = 0; index < types.size(); ++index)
        if (types[index].element == element && types[index].kind == kind && types[index].count == count)
            return {index};
    Type type{.kind = kind, .element = element, .count = count, .size = 8, .alignment = 8};
    if (kind == TypeKind::Vector || kind == TypeKind::Array) {
        type.size = (*this)[element].size * count;
        const bool isPacked = kind == TypeKind::Vector && (count == 2 || count == 4);
        type.alignment = isPacked ? std::min(type.size, 16U) : (*this)[element].alignment;
    } else if (kind != TypeKind::Pointer) {
        type.size = kind == TypeKind::Tensor ? sizeof(TensorRecord) : sizeof(BufferRecord);
    }
    types.push_back(std::move(type));
    return {static_cast<uint32_t>(types.size() - 1)};
}

TypeId Module::pointerTo(TypeId element) {
    pointers_.resize(types.size());
    if (!pointers_[element.index])
        pointers_[element.index] = derivedType(TypeKind::Pointer, element);
    return pointers_[element.index];
}

TypeId Module::structType(std::string name, std::vector<Field> fields) {
    const TypeId id{static_cast<uint32_t>(types.size())};
    types.push_back({.kind = TypeKind::Struct, .name = std::move(name)});
    setFields(id, std::move(fields));
    return id;
}

void Module::setFields(TypeId structType, std::vector<Field> fields) {
    Type& type = (*this)[structType];
    uint32_t end = 0;
    for (Field& field : fields) {
        const Type& member = (*this)[field.type];
        field.offset = alignUp(end, member.alignment);
        end = field.offset + member.size;
        type.alignment = std::max(type.alignment, member.alignment);
    }
    type.size = alignUp(end, type.alignment);
    type.fields = std::move(fields);
}

uint32_t Module::memberCount(TypeId aggregate) const {
    const Type& type = (*this)[aggregate];
    return type.kind == TypeKind::Struct ? static_cast<uint32_t>(type.fields.size()) : type.count;
}

TypeId Module::memberType(TypeId aggregate, uint32_t member) const {
    const Type& type = (*this)[aggregate];
    return type.kind == TypeKind::Struct ? type.fields[member].type : type.element;
}

uint32_t Module::memberOffset(TypeId aggregate, uint32_t member) const {
    const Type& type = (*this)[aggregate];
    return type.kind == TypeKind::Struct ? type.fields[member].offset : member * (*this)[type.element].size;
}

FunctionId Module::addFunction(Function function) {
    functions.push_back(std::move(function));
    return {static_cast<uint32_t>(functions.size() - 1)};
}

OriginId Module::addOrigin(Origin origin) {
    origins.push_back(std::move(origin));
    return {static_cast<uint32_t>(origins.size() - 1)};
}

uint32_t Module::addString(std::string_view text) {
    const auto index = static_cast<uint32_t>(std::ranges::find(strings, text) - strings.begin());
    if (index == strings.size())
        strings.emplace_back(text);
    return index;
}

SourceRange Module::userRange(OriginId origin) const {
    while (origin && (*this)[origin].isLibrary && (*this)[origin].caller)
        origin = (*this)[origin].caller;
    return origin ? (*this)[origin].range : SourceRange{};
}

} // namespace slanglens::ir
