#pragma once

// Making and taking apart types, compile-time integers included.

#include "sema/limits.h"

namespace slanglens::sema {

const Type* makeType(Program& program, TypeKind kind, std::initializer_list<const Type*> arguments = {});
const Type* makeType(Program& program, TypeKind kind, DeclRef reference);
const Type* integerType(Program& program, int64_t value);
const Type* vectorType(Program& program, const Type* element, int64_t count);
const Type* parameterType(Program& program, Decl* parameter);
const Type* packType(Program& program, Types elements);
const Type* tupleType(Program& program, Types elements);
/// The library's struct or interface with these arguments; the error type if it has none of that name.
const Type* libraryType(Program& program, Name name, std::initializer_list<const Type*> arguments = {});
/// Like intern(), and simplified as substitute() does.
const Type* simplify(Program& program, const Type& parts);
/// The list, stored for the life of the program.
Types keep(Program& program, Types list);

/// The declaration applied to its own generic parameters.
DeclRef identityRef(Program& program, Decl* decl);
/// The generic parameters that the declaration adds, without an interface's This.
std::span<Decl* const> ownGenerics(const Decl* decl);
/// The type that a struct, enum, alias, associated type or type parameter names.
const Type* namedType(Program& program, DeclRef reference);
/// What `This` means in a struct, enum, interface or extension.
const Type* selfType(Program& program, Decl* container);

inline DeclRef refOf(const Type* type) { return {type->decl, type->arguments}; }
inline bool isLibraryStruct(const Type* type) { return isStruct(type) && type->decl->module->isLibrary; }
/// It stands for a type that is not known here.
inline bool isAbstract(const Type* type) {
    return type->is(TypeKind::Parameter) || type->is(TypeKind::Associated) || type->is(TypeKind::Each) ||
           type->is(TypeKind::Query) || type->is(TypeKind::Branch);
}
/// An interface, or an associated type of a value of one.
inline bool isExistential(const Type* type) {
    return isInterface(type) || (type->is(TypeKind::Associated) && !type->isGeneric);
}
/// A Pointer's `value` is its Access, plus this times its AddressSpace, which is 0 for device memory.
constexpr int64_t accessCount = 4;
constexpr int64_t sharedSpace = 1;
/// AddressSpace.Generic, which also stands for one that is a generic parameter. It converts to and from the others.
constexpr int64_t anySpace = 2;
inline int64_t addressSpaceOf(const Type* pointer) { return pointer->value / accessCount; }
inline bool isReadOnlyPointer(const Type* pointer) { return pointer->value % accessCount != 0; }
bool isPack(const Type* type);
/// A compile-time integer, or a pack of them, and not a type.
bool isValueArgument(const Type* type);
/// The elements of a tuple or pack; one element that is itself a pack if they are not known.
Types elementsOf(Program& program, const Type* type);
/// The first pack that an Each in the pattern walks, or null.
const Type* walkedPack(const Type* pattern);
/// The pack that an Expand walks.
inline const Type* expandedPack(const Type* expand) { return walkedPack(expand->arguments.back()); }
/// An Expand as a Pack, if its pack is known.
const Type* expandKnown(Program& program, const Type* type);
const Type* tagType(Program& program, const Type* enumType);
const Type* rowType(Program& program, const Type* matrix);
/// The struct that this one inherits from, or null.
const Type* baseStruct(Program& program, const Type* type);

// constants.cpp
const Type* foldOperation(Program& program, const Type& parts);
/// The value of a constant or enum case, or null if it has none at compile time.
const Type* valueOf(Program& program, DeclRef constant);

// shapes.cpp
/// A Query from ShapePermute on. The error type if its operands do not fit each other.
const Type* foldShape(Program& program, const Type& parts);

// layout.cpp
struct Layout {
    int64_t size = 0;
    int64_t alignment = 1;
};
/// As sizeof and alignof give it; nothing for a type with no known size.
/// `rule` is one of the library's data layouts; any other type means the natural one.
std::optional<Layout> layoutOf(Program& program, const Type* type, const Type* rule);

} // namespace slanglens::sema
