#include "sema/types.h"

#include <algorithm>

namespace slanglens::sema {
namespace {

int64_t alignUp(int64_t offset, int64_t alignment) { return (offset + alignment - 1) / alignment * alignment; }

/// Members one after another. There is no padding after the last.
std::optional<Layout> sequenceLayout(Program& program, Types members) {
    Layout layout;
    for (const Type* member : members) {
        const auto inner = naturalLayout(program, member);
        if (!inner)
            return std::nullopt;
        layout.size = alignUp(layout.size, inner->alignment) + inner->size;
        layout.alignment = std::max(layout.alignment, inner->alignment);
    }
    return layout;
}

/// A struct's fields, with each run of bit fields as the integer that holds it.
TypeList storageTypes(Program& program, const Type* type) {
    TypeList members;
    uint32_t usedBits = 0;
    for (Decl* field : fieldsOf(program, type->decl)) {
        const Type* member = fieldType(program, type, field);
        if (field->bitWidth && usedBits) {
            const Type* wider = byteSize(member->scalar) > byteSize(members.back()->scalar) ? member : members.back();
            if (usedBits + field->bitWidth <= 8 * byteSize(wider->scalar)) {
                members.back() = wider;
                usedBits += field->bitWidth;
                continue;
            }
        }
        members.push_back(member);
        usedBits = field->bitWidth;
    }
    return members;
}

} // namespace

std::optional<Layout> naturalLayout(Program& program, const Type* type) {
    const DepthGuard guard(program);
    if (guard.isExceeded())
        return std::nullopt;
    switch (type->kind) {
    case TypeKind::Void: return Layout{};
    case TypeKind::Scalar: {
        const int64_t size = type->is(Scalar::Bool) ? 4 : byteSize(type->scalar);
        return Layout{size, size};
    }
    case TypeKind::Pointer: return Layout{8, 8};
    case TypeKind::Vector:
    case TypeKind::Matrix:
    case TypeKind::Array: {
        const auto element = naturalLayout(program, type->element());
        if (!element || type->arguments.size() < 2)
            return std::nullopt;
        int64_t count = 1;
        for (const Type* extent : type->arguments.subspan(1)) {
            if (!knownInteger(extent))
                return std::nullopt;
            count *= extent->value;
        }
        const int64_t stride = alignUp(element->size, element->alignment);
        return Layout{count ? stride * (count - 1) + element->size : 0, element->alignment};
    }
    case TypeKind::Tuple:
    case TypeKind::Pack: return sequenceLayout(program, elementsOf(program, type));
    case TypeKind::Nominal:
        if (isEnum(type))
            return naturalLayout(program, tagType(program, type));
        if (isInterface(type) || type->decl->attribute(NAME("__builtin_type")))
            return std::nullopt;
        return sequenceLayout(program, storageTypes(program, type));
    default: return std::nullopt;
    }
}

} // namespace slanglens::sema
