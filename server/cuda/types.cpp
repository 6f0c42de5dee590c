#include "cuda/types.h"

#include "base/text.h"

namespace slanglens::cuda {
namespace {

using ir::TypeKind;

struct ScalarSpelling {
    std::string_view alone;
    /// Before a vector's count.
    std::string_view stem;
};

constexpr ScalarSpelling scalarSpellings[scalarCount] = {
    {"bool", "bool"},
    {"signed char", "char"},
    {"unsigned char", "uchar"},
    {"short", "short"},
    {"unsigned short", "ushort"},
    {"int", "int"},
    {"unsigned", "uint"},
    {"long long", "longlong"},
    {"unsigned long long", "ulonglong"},
    {"__half", "__half"},
    {"__nv_bfloat16", "__nv_bfloat16"},
    {"float", "float"},
    {"double", "double"},
};

const ScalarSpelling& spellingOf(Scalar scalar) { return scalarSpellings[static_cast<size_t>(scalar)]; }

bool cudaHasVector(Scalar scalar, uint32_t count) {
    return scalar == Scalar::F16 || scalar == Scalar::BF16 ? count == 2 : scalar != Scalar::Bool;
}

} // namespace

Types::Types(const ir::Module& module, Names& names, SupportSet& support)
    : module_(module), names_(names), support_(support), spellings_(module.types.size()),
      fieldNames_(module.types.size()), isDefined_(module.types.size()) {}

const std::string& Types::operator()(ir::TypeId type) {
    if (spellings_[type.index].empty()) {
        spellings_[type.index] = spell(type);
        if (needsDefinition(type))
            toDefine_.push_back(type);
    }
    return spellings_[type.index];
}

std::string Types::spell(ir::TypeId id) {
    const ir::Type& type = module_[id];
    if (type.kind != TypeKind::Void && type.size == 0) {
        support_.add(Support::Empty);
        return "sl_empty";
    }
    switch (type.kind) {
    case TypeKind::Void: return "void";
    case TypeKind::String: return "unsigned";
    case TypeKind::Scalar:
        if (type.scalar == Scalar::F16 || type.scalar == Scalar::BF16)
            support_.add(type.scalar == Scalar::F16 ? Support::Half : Support::BFloat16);
        return std::string(spellingOf(type.scalar).alone);
    case TypeKind::Vector:
        (*this)(type.element); // for its header
        return concat(spellingOf(module_[type.element].scalar).stem, type.count);
    case TypeKind::Array:
        support_.add(Support::Array);
        return concat("sl_array<", (*this)(type.element), ", ", type.count, '>');
    case TypeKind::Struct: return names_.fresh(type.name);
    case TypeKind::Pointer: return (*this)(type.element) + '*';
    case TypeKind::Tensor:
    case TypeKind::Buffer: break;
    }
    support_.add(Support::Views);
    return concat("slanglens::", type.kind == TypeKind::Tensor ? "TensorView<" : "Span<", (*this)(type.element), '>');
}

std::string Types::member(ir::TypeId aggregate, uint32_t index) {
    const ir::Type& type = module_[aggregate];
    if (type.kind == TypeKind::Vector)
        return {"xyzw"[index]};
    if (type.kind == TypeKind::Array)
        return concat("at[", index, ']');
    std::vector<std::string>& fields = fieldNames_[aggregate.index];
    if (fields.empty()) {
        Names scope(&names_);
        for (const ir::Field& field : type.fields)
            fields.push_back(scope.fresh(field.name));
    }
    return fields[index];
}

bool Types::needsDefinition(ir::TypeId id) const {
    const ir::Type& type = module_[id];
    if (type.kind == TypeKind::Vector)
        return !cudaHasVector(module_[type.element].scalar, type.count);
    return type.kind == TypeKind::Struct && type.size != 0;
}

std::string Types::definitions() {
    std::string out;
    // Defining a struct may spell more types.
    for (size_t next = 0; next < toDefine_.size(); ++next)
        define(toDefine_[next], out);
    return out;
}

void Types::declare(ir::TypeId id, std::string& out) {
    if (needsDefinition(id) && !isDefined_[id.index])
        append(out, "struct ", (*this)(id), ";\n");
    else if (module_[id].element)
        declare(module_[id].element, out);
}

void Types::define(ir::TypeId id, std::string& out) {
    const ir::Type& type = module_[id];
    if (type.kind == TypeKind::Array)
        return define(type.element, out);
    if (!needsDefinition(id))
        return declare(id, out);
    if (isDefined_[id.index])
        return;
    std::string members;
    for (uint32_t index = 0; index < module_.memberCount(id); ++index) {
        const ir::TypeId memberType = module_.memberType(id, index);
        if (module_[memberType].size == 0)
            continue;
        define(memberType, out);
        append(members, "    ", (*this)(memberType), ' ', member(id, index), ";\n");
    }
    append(out, "struct alignas(", type.alignment, ") ", (*this)(id), " {\n", members, "};\n\n");
    isDefined_[id.index] = true;
}

} // namespace slanglens::cuda
