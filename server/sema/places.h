#pragma once

// Where an attribute or a modifier is written.

#include "sema/decl.h"

#include <string_view>

namespace slanglens::sema {

/// One bit for each kind of declaration or statement.
namespace place {
constexpr uint32_t function = 1 << 0;
constexpr uint32_t constructor = 1 << 1;
constexpr uint32_t accessor = 1 << 2;
constexpr uint32_t subscript = 1 << 3;
constexpr uint32_t property = 1 << 4;
constexpr uint32_t global = 1 << 5;
constexpr uint32_t field = 1 << 6;
constexpr uint32_t local = 1 << 7;
constexpr uint32_t parameter = 1 << 8;
constexpr uint32_t structure = 1 << 9;
constexpr uint32_t enumeration = 1 << 10;
constexpr uint32_t interface = 1 << 11;
constexpr uint32_t otherDeclaration = 1 << 12;
constexpr uint32_t loop = 1 << 13;
constexpr uint32_t branch = 1 << 14;
constexpr uint32_t choice = 1 << 15;
constexpr uint32_t otherStatement = 1 << 16;

constexpr uint32_t callable = function | constructor | accessor;
constexpr uint32_t variable = global | field | local | parameter;
constexpr uint32_t type = structure | enumeration | interface;
constexpr uint32_t declaration = loop - 1;
} // namespace place

/// Some places, and what a message calls them.
struct Places {
    uint32_t bits;
    std::string_view name;
};

inline uint32_t placeOf(const Decl& decl) {
    switch (decl.kind) {
    case DeclKind::Function: return place::function;
    case DeclKind::Constructor: return place::constructor;
    case DeclKind::Accessor: return place::accessor;
    case DeclKind::Subscript: return place::subscript;
    case DeclKind::Property: return place::property;
    case DeclKind::Parameter: return place::parameter;
    case DeclKind::Struct: return place::structure;
    case DeclKind::Enum: return place::enumeration;
    case DeclKind::Interface: return place::interface;
    case DeclKind::Variable:
        return decl.parent->kind == DeclKind::Namespace ? place::global
               : decl.parent->isCallable()              ? place::local
                                                        : place::field;
    default: return place::otherDeclaration;
    }
}

} // namespace slanglens::sema
