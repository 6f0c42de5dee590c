#include "sema/types.h"

#include <algorithm>

namespace slanglens::sema {
namespace {

int64_t alignUp(int64_t offset, int64_t alignment) { return (offset + alignment - 1) / alignment * alignment; }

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
        // A bit field of no width only ends the run.
        if (field->bitWidth || !field->syntax || !field->syntax->bitWidth)
            members.push_back(member);
        usedBits = field->bitWidth;
    }
    return members;
}

class LayoutRule {
public:
    LayoutRule(Program& program, const Type* rule)
        : program_(program), isStd140_(isLibraryType(rule, NAME("Std140DataLayout"))),
          alignsVectors_(isStd140_ || isLibraryType(rule, NAME("Std430DataLayout"))),
          padsEnd_(alignsVectors_ || isLibraryType(rule, NAME("CDataLayout"))) {}

    std::optional<Layout> of(const Type* type) {
        if (const auto known = known_.find(type); known != known_.end())
            return known->second;
        const DepthGuard guard(program_);
        const auto layout = guard.isSpent() ? std::nullopt : measure(type);
        // `sizeof` gives an int.
        return known_[type] = layout && layout->size <= INT32_MAX ? layout : std::nullopt;
    }

private:
    std::optional<Layout> measure(const Type* type) {
        switch (type->kind) {
        case TypeKind::Void: return Layout{};
        case TypeKind::Scalar: {
            const int64_t size = type->is(Scalar::Bool) && alignsVectors_ ? 4 : byteSize(type->scalar);
            return Layout{size, size};
        }
        case TypeKind::Pointer:
        case TypeKind::NullPointer: return Layout{8, 8};
        case TypeKind::Vector: return ofVector(type);
        case TypeKind::Matrix: return ofArray(rowType(program_, type), type->arguments[1]);
        case TypeKind::Array: return ofArray(type->element(), type->arguments.back());
        case TypeKind::Tuple:
        case TypeKind::Pack: return ofSequence(elementsOf(program_, type));
        case TypeKind::Nominal:
            if (isEnum(type))
                return of(tagType(program_, type));
            if (isInterface(type) || type->decl->attribute(NAME("__builtin_type")))
                return std::nullopt;
            return ofSequence(storageTypes(program_, type));
        default: return std::nullopt;
        }
    }

    std::optional<Layout> ofVector(const Type* type) {
        const auto element = of(type->element());
        const auto count = knownInteger(type->arguments[1]);
        if (!element || !count || *count < 0 || *count > INT32_MAX)
            return std::nullopt;
        return Layout{element->size * *count, element->alignment * (!alignsVectors_ ? 1
                                                                    : *count > 2    ? 4
                                                                                    : std::max<int64_t>(*count, 1))};
    }

    std::optional<Layout> ofArray(const Type* elementType, const Type* extent) {
        const auto element = of(elementType);
        const auto count = knownInteger(extent);
        if (!element || !count || *count < 0 || *count > INT32_MAX)
            return std::nullopt;
        const int64_t stride = alignUp(element->size, finish(*element).alignment);
        return finish({*count ? stride * (*count - 1) + element->size : 0, element->alignment});
    }

    std::optional<Layout> ofSequence(Types members) {
        Layout layout;
        for (const Type* member : members) {
            const auto inner = of(member);
            if (!inner)
                return std::nullopt;
            layout.size = alignUp(layout.size, inner->alignment) + inner->size;
            layout.alignment = std::max(layout.alignment, inner->alignment);
        }
        return finish(layout);
    }

    Layout finish(Layout aggregate) const {
        const int64_t alignment = std::max<int64_t>(aggregate.alignment, isStd140_ ? 16 : 1);
        return {padsEnd_ ? alignUp(aggregate.size, alignment) : aggregate.size, alignment};
    }

    Program& program_;
    bool isStd140_;
    bool alignsVectors_;
    bool padsEnd_;
    Map<const Type*, std::optional<Layout>> known_;
};

} // namespace

std::optional<Layout> layoutOf(Program& program, const Type* type, const Type* rule) {
    return LayoutRule(program, rule).of(type);
}

} // namespace slanglens::sema
