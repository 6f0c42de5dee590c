#pragma once

// The rules for scalars, vectors and matrices.

#include "sema/types.h"

namespace slanglens::sema {

/// What a conversion costs. Of several overloads, the one whose arguments cost least is called.
namespace cost {
constexpr int exact = 0;
constexpr int toUnsized = 5;
constexpr int unwrap = 10;
constexpr int literalResize = 23;
constexpr int toBase = 50;
constexpr int literalSignChange = 81;
constexpr int boolToInt = 120;
constexpr int toOptional = 150;
constexpr int widen = 150;
constexpr int unsignedToWiderSigned = 200;
constexpr int signedToUnsigned = 250;
constexpr int unsignedToSigned = 300;
constexpr int integerToFloat = 400;
/// From here on, an implicit conversion gets a warning.
constexpr int lossy = 500;
constexpr int general = 900;
constexpr int impossible = 1'000'000;
} // namespace cost

/// What a scalar type, or a generic one constrained to built-in types, is known to be.
enum class NumberKind : uint8_t { NotNumber, Bool, Logical, Integer, Arithmetic, Float };

inline bool hasBits(NumberKind kind) {
    return kind == NumberKind::Bool || kind == NumberKind::Integer || kind == NumberKind::Logical;
}
inline bool isComparison(Operator op) { return op >= Operator::Less && op <= Operator::NotEqual; }
inline bool isShaped(const Type* type) { return type->is(TypeKind::Vector) || type->is(TypeKind::Matrix); }
inline const Type* elementOrSelf(const Type* type) { return isShaped(type) ? type->element() : type; }
/// Of the type's elements.
NumberKind numberKind(Program& program, const Type* type);
/// The shape of `type`, with other elements.
const Type* withElement(Program& program, const Type* type, const Type* element);
/// The number of scalars in it, if that is known.
std::optional<int64_t> componentCount(const Type* type);
/// The type in which an operator combines the two, or null.
const Type* commonNumericType(Program& program, const Type* a, const Type* b);
/// `literal` is the value, if an integer literal is being converted.
int numericCost(Program& program, const Type* from, const Type* to, std::optional<int64_t> literal, bool isExplicit);

} // namespace slanglens::sema
