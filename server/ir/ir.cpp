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

void addMembers(Type& aggregate, const Type& member, uint64_t count) {
    constexpr uint64_t mostLeaves = UINT32_MAX;
    aggregate.leafCount = std::min(aggregate.leafCount + count * member.leafCount, mostLeaves);
    aggregate.holdsFloat |= count > 0 && member.holdsFloat;
    aggregate.holdsOwnSums |= member.holdsOwnSums;
}

uint32_t alignUp(uint32_t offset, uint32_t alignment) { return (offset + alignment - 1) / alignment * alignment; }

} // namespace

std::string_view opName(Op op) { return ops[static_cast<size_t>(op)].name; }

OpGroup opGroup(Op op) { return ops[static_cast<size_t>(op)].group; }

Module::Module() {
    types.emplace_back();
    for (int index = 0; index < scalarCount; ++index) {
        const auto scalar = static_cast<Scalar>(index);
        types.push_back({.kind = TypeKind::Scalar,
                         .scalar = scalar,
                         .size = byteSize(scalar),
                         .alignment = byteSize(scalar),
                         .holdsFloat = isFloat(scalar)});
    }
    types.push_back({.kind = TypeKind::String, .size = 4, .alignment = 4});
}

TypeId Module::derivedType(TypeKind kind, TypeId element, uint32_t count) {
    const auto [entry, isNew] =
        derivedTypes_.try_emplace({kind, element.index, count}, TypeId{static_cast<uint32_t>(types.size())});
    if (!isNew)
        return entry->second;
    Type type{.kind = kind, .element = element, .count = count, .size = 8, .alignment = 8};
    if (kind == TypeKind::Vector || kind == TypeKind::Array) {
        type.size = (*this)[element].size * count;
        type.leafCount = count == 0;
        addMembers(type, (*this)[element], count);
        const bool isPacked = kind == TypeKind::Vector && (count == 2 || count == 4);
        type.alignment = isPacked ? std::min(type.size, 16U) : (*this)[element].alignment;
    } else if (kind != TypeKind::Pointer) {
        type.size = kind == TypeKind::Tensor ? sizeof(TensorRecord) : sizeof(BufferRecord);
    }
    types.push_back(std::move(type));
    return entry->second;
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
    type.leafCount = fields.empty();
    for (Field& field : fields) {
        const Type& member = (*this)[field.type];
        field.offset = alignUp(end, member.alignment);
        end = field.offset + member.size;
        type.alignment = std::max(type.alignment, member.alignment);
        addMembers(type, member, 1);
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

GlobalId Module::addGlobal(Global global) {
    globals.push_back(std::move(global));
    return {static_cast<uint32_t>(globals.size() - 1)};
}

OriginId Module::addOrigin(Origin origin) {
    origins.push_back(std::move(origin));
    return {static_cast<uint32_t>(origins.size() - 1)};
}

uint32_t Module::addString(std::string_view text) {
    const auto [entry, isNew] = stringIndices_.try_emplace(std::string(text), strings.size());
    if (isNew)
        strings.emplace_back(text);
    return entry->second;
}

SourceRange Module::userRange(OriginId origin) const {
    while (isLibrary(origin) && (*this)[origin].caller)
        origin = (*this)[origin].caller;
    return origin ? (*this)[origin].range : SourceRange{};
}

} // namespace slanglens::ir
