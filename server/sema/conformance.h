#pragma once

// Which interfaces a type conforms to, and where it gets its members.

#include "sema/state.h"

namespace slanglens::sema {

/// Nearest first: the type's declaration, its extensions, its bases, its interfaces.
const Facets& facetsOf(Program& program, const Type* type);
/// The facet by which the type conforms to some specialization of the interface, or null.
const Facet* findInterface(Program& program, const Type* type, const Decl* interface);
bool conformsToLibrary(Program& program, const Type* type, Name interface);

/// An extension of `type` counts only where its module is imported, unless that is the module of the type itself.
bool isInReach(const Decl* container, const Type* type, const Module* from);

/// A member, with the arguments of its container.
struct Member {
    DeclRef reference;
    /// The type, or base struct, that it is a member of.
    const Type* self = nullptr;
    /// The position of its facet.
    uint32_t distance = 0;
};
/// All overloads of a function, or else the nearest member with that name.
std::vector<Member> lookupMember(Program& program, const Type* type, Name name);

// abstract_types.cpp
/// What is stated of an abstract type, by its declaration or by the code being checked.
std::vector<Constraint> constraintsAbout(Program& program, const Type* type);
/// What an associated type is, as far as is known.
const Type* reduceAssociated(Program& program, const Type* associated);
/// The type, or what a `where T == U` says it is.
const Type* canonical(Program& program, const Type* type);

// witnesses.cpp
/// Reports the requirements that a struct, enum or extension leaves unmet.
void validateConformances(Program& program, Decl* container);

} // namespace slanglens::sema
