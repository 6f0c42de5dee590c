#include "sema/types.h"

#include "sema/declarations.h"

#include <algorithm>

namespace slanglens::sema {

namespace {

const Type* internAny(Program& program, const Type& parts) {
    if (const auto found = program.types.find(&parts); found != program.types.end())
        return *found;
    Type type = parts;
    type.isGeneric = type.is(TypeKind::Parameter) || type.is(TypeKind::Each);
    type.hasError = type.is(TypeKind::Error);
    type.depth = 0;
    type.size = 1;
    for (const Type* argument : type.arguments) {
        type.isGeneric |= argument->isGeneric;
        type.hasError |= argument->hasError;
        type.depth = std::max<uint8_t>(type.depth, argument->depth + 1);
        type.size = std::min(type.size + argument->size, UINT16_MAX);
    }
    type.arguments = program.arena.copy(parts.arguments);
    return *program.types.insert(program.arena.make<Type>(type)).first;
}

} // namespace

uint64_t TypeHash::operator()(const Type* type) const {
    const auto mix = [](uint64_t hash, uint64_t word) {
        return ankerl::unordered_dense::hash<uint64_t>()(hash * 31 + word);
    };
    uint64_t hash = mix(static_cast<uint64_t>(type->value),
                        static_cast<uint64_t>(type->kind) << 8 | static_cast<uint64_t>(type->op));
    hash = mix(hash, reinterpret_cast<uintptr_t>(type->decl) + static_cast<uint64_t>(type->scalar));
    for (const Type* argument : type->arguments)
        hash = mix(hash, reinterpret_cast<uintptr_t>(argument));
    return hash;
}

bool TypeEqual::operator()(const Type* a, const Type* b) const {
    return a->kind == b->kind && a->scalar == b->scalar && a->op == b->op && a->decl == b->decl &&
           a->value == b->value && std::ranges::equal(a->arguments, b->arguments);
}

const Type* intern(Program& program, const Type& parts) {
    const Type* type = internAny(program, parts);
    if (type->depth <= limit::typeDepth && type->size <= limit::typeSize)
        return type;
    notePassed(program, type->depth > limit::typeDepth ? Limit::TypeDepth : Limit::TypeSize);
    return program.error;
}

const Type* scalarType(Program& program, Scalar scalar) { return program.scalars[static_cast<int>(scalar)]; }

const Type* makeType(Program& program, TypeKind kind, std::initializer_list<const Type*> arguments) {
    return simplify(program, {.kind = kind, .arguments = arguments});
}

const Type* makeType(Program& program, TypeKind kind, DeclRef reference) {
    return intern(program, {.kind = kind, .decl = reference.decl, .arguments = reference.arguments});
}

const Type* integerType(Program& program, int64_t value) {
    return intern(program, {.kind = TypeKind::Integer, .value = value});
}

const Type* vectorType(Program& program, const Type* element, int64_t count) {
    return makeType(program, TypeKind::Vector, {element, integerType(program, count)});
}

const Type* rowType(Program& program, const Type* matrix) {
    return makeType(program, TypeKind::Vector, {matrix->element(), matrix->arguments[2]});
}

const Type* parameterType(Program& program, Decl* parameter) {
    return makeType(program, TypeKind::Parameter, DeclRef{parameter});
}

const Type* packType(Program& program, Types elements) {
    return simplify(program, {.kind = TypeKind::Pack, .arguments = elements});
}

const Type* tupleType(Program& program, Types elements) {
    return makeType(program, TypeKind::Tuple, {packType(program, elements)});
}

const Type* libraryType(Program& program, Name name, std::initializer_list<const Type*> arguments) {
    Decl* decl = libraryDecl(program, name);
    return decl ? namedType(program, {decl, arguments}) : program.error;
}

Types keep(Program& program, Types list) {
    return list.empty() ? Types() : internAny(program, {.kind = TypeKind::Pack, .arguments = list})->arguments;
}

DeclRef identityRef(Program& program, Decl* decl) {
    TypeList arguments;
    for (Decl* parameter : decl->generics)
        arguments.push_back(parameterType(program, parameter));
    return {decl, keep(program, arguments)};
}

std::span<Decl* const> ownGenerics(const Decl* decl) {
    const auto own = decl->generics.subspan(decl->parent ? decl->parent->generics.size() : 0);
    return decl->kind == DeclKind::Interface ? own.first(own.size() - 1) : own;
}

const Type* namedType(Program& program, DeclRef reference) {
    Decl* decl = reference.decl;
    switch (decl->kind) {
    case DeclKind::TypeAlias: return substitute(program, resolve(program, decl)->type, reference);
    case DeclKind::TypeParameter:
        return substitute(program, parameterType(program, decl), {decl->parent, reference.arguments});
    case DeclKind::AssociatedType:
        if (!decl->isRequirement())
            return program.error;
        return simplify(program, {.kind = TypeKind::Associated, .decl = decl, .arguments = reference.arguments});
    case DeclKind::Interface:
        return makeType(program, TypeKind::Nominal, {decl, reference.arguments.first(decl->generics.size() - 1)});
    case DeclKind::Struct:
        reference.decl = definitionOf(program, decl);
        // `struct S : I = T;` is another name for T.
        if (reference.decl->syntax && reference.decl->syntax->type)
            return substitute(program, resolve(program, reference.decl)->type, reference);
        [[fallthrough]];
    default: return makeType(program, TypeKind::Nominal, reference);
    }
}

const Type* selfType(Program& program, Decl* container) {
    if (container->kind == DeclKind::Interface)
        return parameterType(program, container->generics.back());
    if (container->kind == DeclKind::Extension)
        return resolve(program, container)->type;
    return namedType(program, identityRef(program, container));
}

bool isInterface(const Type* type) {
    return type->is(TypeKind::Conjunction) || (type->is(TypeKind::Nominal) && type->decl->kind == DeclKind::Interface);
}

bool isLibraryType(const Type* type, Name name) {
    return type->is(TypeKind::Nominal) && type->decl->name == name && type->decl->module->isLibrary;
}

bool isPack(const Type* type) {
    if (type->is(TypeKind::Query))
        return type->value >= static_cast<int64_t>(TypeQuery::TrimFirst);
    return type->is(TypeKind::Pack) || type->is(TypeKind::Expand) ||
           (type->is(TypeKind::Parameter) && type->decl->has(Modifier::Pack));
}

bool isValueArgument(const Type* type) {
    switch (type->kind) {
    case TypeKind::Integer:
    case TypeKind::Operation:
    case TypeKind::Constant: return true;
    case TypeKind::Parameter: return type->decl->kind == DeclKind::ValueParameter;
    case TypeKind::Query:
        return type->value < static_cast<int64_t>(TypeQuery::First) || isValueArgument(type->element());
    case TypeKind::Pack:
    case TypeKind::Expand:
    case TypeKind::Each: return !type->arguments.empty() && isValueArgument(type->element());
    default: return false;
    }
}

Types elementsOf(Program& program, const Type* type) {
    if (type->is(TypeKind::Tuple))
        type = type->element();
    return type->is(TypeKind::Pack) ? type->arguments : keep(program, {&type, 1});
}

const Type* walkedPack(const Type* pattern) {
    if (pattern->is(TypeKind::Each))
        return pattern->element();
    if (!pattern->is(TypeKind::Expand))
        for (const Type* argument : pattern->arguments)
            if (const Type* pack = walkedPack(argument))
                return pack;
    return nullptr;
}

bool mentions(const Type* type, const Decl* parameter) {
    return type->isGeneric &&
           (type->decl == parameter ||
            std::ranges::any_of(type->arguments, [&](const Type* argument) { return mentions(argument, parameter); }));
}

std::optional<int64_t> knownInteger(const Type* type) {
    return type && type->is(TypeKind::Integer) ? std::optional(type->value) : std::nullopt;
}

const Type* tagType(Program& program, const Type* enumType) {
    return substitute(program, resolve(program, enumType->decl)->type, refOf(enumType));
}

const Type* fieldType(Program& program, const Type* structType, Decl* field) {
    return substitute(program, resolve(program, field)->type, refOf(structType));
}

const Type* baseStruct(Program& program, const Type* type) {
    if (isStruct(type))
        for (const Base& base : basesOf(program, type->decl))
            if (isStruct(base.type))
                return substitute(program, base.type, refOf(type));
    return nullptr;
}

} // namespace slanglens::sema
