#pragma once

#include "base/scalar.h"
#include "syntax/tree.h"

#include <span>

namespace slanglens::sema {

struct Decl;
struct Type;
using Types = std::span<const Type* const>;

/// Generic arguments may be integers, so compile-time integers are Types too.
enum class TypeKind : uint8_t {
    Error, ///< already reported; converts to and from everything
    Void,
    Scalar,  ///< scalar
    Vector,  ///< arguments: element, count
    Matrix,  ///< arguments: element, rows, columns
    Array,   ///< arguments: element, and a count unless it is unsized
    Pointer, ///< arguments: pointee
    Tuple,   ///< arguments: one Pack
    /// decl: a struct, enum or interface; arguments: one for each of decl->generics, without an interface's This. An
    /// interface here is the type of values that may hold any conforming type.
    Nominal,
    Conjunction, ///< arguments: interfaces, as in `A & B`
    Function,    ///< arguments: the result, then the parameters
    Parameter,   ///< decl: a generic type or value parameter, or an interface's This
    /// decl: an associated type; arguments: one for each of decl->generics, so the conforming type is among them. It is
    /// left after substitution only when that type is an interface: it then holds the conformer's associated type.
    Associated,
    Pack,      ///< arguments: the elements
    Expand,    ///< arguments: a pattern, then an Each if the pattern holds none. Substitution makes it a Pack.
    Each,      ///< arguments: a pack parameter
    Integer,   ///< value
    Operation, ///< op on arguments, one of which is generic. With no op, three are `?:` and one is a cast to `scalar`.
    Constant,  ///< decl and arguments: a `static const` that depends on generic parameters
    Query,     ///< value: a TypeQuery of arguments
    Branch,    ///< arguments: a pack, the type if it is empty, and the type if it is not
    NullPointer,
    None,
    InitializerList, ///< never left in a checked tree
};

/// From TrimFirst on, the answer is a pack.
enum class TypeQuery : uint8_t {
    SizeOf,
    AlignOf,
    CountOf,
    First,
    Last,
    TrimFirst,
    TrimLast,
    ShapePermute,
    ShapeSwap,
    ShapeConcat,
    ShapeReduce
};
constexpr std::string_view typeQueryNames[] = {"sizeof",      "alignof",       "countof",      "__first",
                                               "__last",      "__trimFirst",   "__trimLast",   "__shapePermute",
                                               "__shapeSwap", "__shapeConcat", "__shapeReduce"};

/// Interned in a Program: equal types have equal addresses.
struct Type {
    TypeKind kind = TypeKind::Error;
    Scalar scalar = Scalar::Bool;
    syntax::Operator op = syntax::Operator::None;
    /// It mentions a generic parameter.
    bool isGeneric = false;
    bool hasError = false;
    uint8_t depth = 0;
    /// How many types it is written with, itself included.
    uint16_t size = 1;
    Decl* decl = nullptr;
    int64_t value = 0;
    Types arguments;

    bool is(TypeKind wanted) const { return kind == wanted; }
    bool is(Scalar wanted) const { return kind == TypeKind::Scalar && scalar == wanted; }
    bool isIntegerScalar() const { return is(TypeKind::Scalar) && isInteger(scalar); }
    bool isFloatScalar() const { return is(TypeKind::Scalar) && isFloat(scalar); }
    bool isIntegerOrBool() const { return is(TypeKind::Scalar) && !isFloat(scalar); }
    bool isUnsizedArray() const { return is(TypeKind::Array) && arguments.size() == 1; }
    /// Of a vector, matrix, array or pointer.
    const Type* element() const { return arguments[0]; }
};

/// A declaration, with one argument for each generic parameter that it can see: decl->generics.
struct DeclRef {
    Decl* decl = nullptr;
    Types arguments;

    explicit operator bool() const { return decl != nullptr; }
};

} // namespace slanglens::sema
