// The names that every program sees: the built-in types, and the library, loaded name by name.

#include "library/library.h"
#include "sema/declarations.h"
#include "sema/types.h"

namespace slanglens::sema {
namespace {

struct ScalarSpelling {
    std::string_view name;
    Scalar scalar;
};

constexpr ScalarSpelling scalarSpellings[] = {
    {"float", Scalar::F32},     {"int", Scalar::I32},       {"uint", Scalar::U32},      {"bool", Scalar::Bool},
    {"half", Scalar::F16},      {"double", Scalar::F64},    {"int8_t", Scalar::I8},     {"uint8_t", Scalar::U8},
    {"int16_t", Scalar::I16},   {"uint16_t", Scalar::U16},  {"int32_t", Scalar::I32},   {"uint32_t", Scalar::U32},
    {"int64_t", Scalar::I64},   {"uint64_t", Scalar::U64},  {"float16_t", Scalar::F16}, {"float32_t", Scalar::F32},
    {"float64_t", Scalar::F64}, {"BFloat16", Scalar::BF16}, {"intptr_t", Scalar::I64},  {"uintptr_t", Scalar::U64},
    {"size_t", Scalar::U64},    {"usize_t", Scalar::U64},   {"ssize_t", Scalar::I64},   {"min16float", Scalar::F16},
    {"min16int", Scalar::I16},  {"min16uint", Scalar::U16}, {"dword", Scalar::U32},
};

/// `float`, `uint3`, `half2x4`; null for any other name.
const Type* numericType(Program& program, std::string_view name) {
    const auto isExtent = [](char digit) { return digit >= '1' && digit <= '4'; };
    for (const ScalarSpelling& spelling : scalarSpellings) {
        if (!name.starts_with(spelling.name))
            continue;
        const std::string_view shape = name.substr(spelling.name.size());
        // The pointer-sized integers are types of their own, for overloading.
        const bool isPointerSized = spelling.name.ends_with("ptr_t") || spelling.name.ends_with("size_t");
        const Type* element =
            intern(program, {.kind = TypeKind::Scalar, .scalar = spelling.scalar, .value = isPointerSized});
        if (shape.empty())
            return element;
        if (shape.size() == 1 && isExtent(shape[0]))
            return vectorType(program, element, shape[0] - '0');
        if (shape.size() == 3 && isExtent(shape[0]) && shape[1] == 'x' && isExtent(shape[2]))
            return makeType(program, TypeKind::Matrix,
                            {element, integerType(program, shape[0] - '0'), integerType(program, shape[2] - '0')});
    }
    return nullptr;
}

struct BuiltinParameter {
    std::string_view name;
    DeclKind kind;
    const Type* fallback = nullptr;
};

/// Makes `alias` generic. Its first `used` parameters are the arguments of the type; the rest only matter to graphics.
void defineGeneric(Program& program, Decl* alias, TypeKind kind, size_t used,
                   std::initializer_list<BuiltinParameter> parameters) {
    std::vector<Decl*> own;
    TypeList arguments;
    for (const BuiltinParameter& written : parameters) {
        Decl* parameter = own.emplace_back(synthesize(program.arena, written.kind, Name(written.name), alias, {}));
        parameter->state->value = written.fallback;
        parameter->type = written.kind == DeclKind::ValueParameter ? scalarType(program, Scalar::I32) : nullptr;
        if (kind == TypeKind::Tuple)
            parameter->modifiers.add(Modifier::Pack);
        if (arguments.size() < used)
            arguments.push_back(parameterType(program, parameter));
    }
    setGenerics(program, alias, own);
    alias->type = intern(program, {.kind = kind, .arguments = arguments});
}

Decl* builtinType(Program& program, Name name) {
    const Type* plain = name == NAME("void") ? program.voidType : numericType(program, name.text());
    const bool isGeneric = name == NAME("vector") || name == NAME("matrix") || name == NAME("Array") ||
                           name == NAME("Ptr") || name == NAME("Tuple");
    if (!plain && !isGeneric)
        return nullptr;
    Decl* alias = synthesize(program.arena, DeclKind::TypeAlias, name, program.library->root, {});
    alias->type = plain;
    if (plain)
        return alias;
    constexpr DeclKind type = DeclKind::TypeParameter;
    constexpr DeclKind value = DeclKind::ValueParameter;
    const Type* real = scalarType(program, Scalar::F32);
    const Type* four = integerType(program, 4);
    const Type* zero = integerType(program, 0);
    if (name == NAME("vector"))
        defineGeneric(program, alias, TypeKind::Vector, 2, {{"T", type, real}, {"N", value, four}});
    else if (name == NAME("matrix"))
        defineGeneric(program, alias, TypeKind::Matrix, 3,
                      {{"T", type, real}, {"R", value, four}, {"C", value, four}, {"layout", value, zero}});
    else if (name == NAME("Array"))
        defineGeneric(program, alias, TypeKind::Array, 2, {{"T", type}, {"N", value}});
    else if (name == NAME("Ptr"))
        defineGeneric(
            program, alias, TypeKind::Pointer, 1,
            {{"T", type}, {"access", value, zero}, {"addressSpace", value, zero}, {"Layout", type, program.voidType}});
    else
        defineGeneric(program, alias, TypeKind::Tuple, 1, {{"T", type}});
    return alias;
}

/// Declares them in the library's root, and gives those that were added.
std::vector<Decl*> declareInLibrary(Program& program, syntax::List<syntax::Decl> declarations) {
    Decl* root = program.library->root;
    const size_t first = root->members.size();
    for (const syntax::Decl* declaration : declarations)
        declareMember(program, *declaration, root);
    return {root->members.begin() + static_cast<ptrdiff_t>(first), root->members.end()};
}

} // namespace

std::vector<Decl*> loadLibraryName(Program& program, Name name) {
    if (Decl* builtin = builtinType(program, name))
        return {builtin};
    return declareInLibrary(program, library::declarationsNamed(name));
}

std::vector<Decl*> libraryExtensions(Program& program, Name target) {
    if (const auto found = program.libraryExtensions.find(target); found != program.libraryExtensions.end())
        return found->second;
    return program.libraryExtensions[target] = declareInLibrary(program, library::extensionsOf(target));
}

std::vector<std::string> builtinTypeNames() {
    std::vector<std::string> names = {"void", "vector", "matrix", "Array", "Ptr", "Tuple"};
    for (const ScalarSpelling& spelling : scalarSpellings) {
        names.emplace_back(spelling.name);
        if (spelling.name.size() > std::string_view("double").size() || spelling.name.ends_with("_t"))
            continue;
        for (const std::string_view shape : {"2", "3", "4", "2x2", "3x3", "4x4", "3x4", "4x3"})
            names.push_back(concat(spelling.name, shape));
    }
    return names;
}

} // namespace slanglens::sema
