#include "sema/numeric.h"

#include "sema/conformance.h"

#include <algorithm>

namespace slanglens::sema {
namespace {

int integerCost(Scalar from, Scalar to, std::optional<int64_t> literal) {
    const bool keepsSign = isSignedInteger(from) == isSignedInteger(to);
    if (literal && wrapInteger(to, *literal) == *literal)
        return keepsSign ? cost::literalResize : cost::literalSignChange;
    if (byteSize(to) < byteSize(from))
        return cost::general;
    if (keepsSign)
        return cost::widen;
    if (isSignedInteger(from))
        return cost::signedToUnsigned;
    return byteSize(to) > byteSize(from) ? cost::unsignedToWiderSigned : cost::unsignedToSigned;
}

int scalarCost(Scalar from, Scalar to, std::optional<int64_t> literal, bool isExplicit) {
    if (from == to)
        return cost::exact;
    if ((from == Scalar::BF16 || to == Scalar::BF16) && !isExplicit)
        return from == Scalar::F32 || to == Scalar::F32 ? cost::general : cost::impossible;
    if (from == Scalar::Bool && isInteger(to))
        return to == Scalar::I32 ? cost::boolToInt : isSignedInteger(to) ? cost::unsignedToWiderSigned : cost::widen;
    if (isInteger(from) && isInteger(to))
        return integerCost(from, to, literal);
    if (isInteger(from) && isFloat(to))
        return to == Scalar::F16 ? cost::lossy : cost::integerToFloat;
    return isFloat(from) && to > from ? cost::widen : cost::general;
}

int elementCost(Program& program, const Type* from, const Type* to, std::optional<int64_t> literal, bool isExplicit) {
    if (from == to)
        return cost::exact;
    if (from->is(TypeKind::Scalar) && to->is(TypeKind::Scalar))
        return scalarCost(from->scalar, to->scalar, literal, isExplicit) + (to->value || from->scalar == to->scalar);
    if (numberKind(program, from) == NumberKind::NotNumber || numberKind(program, to) == NumberKind::NotNumber)
        return cost::impossible;
    if (isExplicit)
        return cost::general;
    return from->is(TypeKind::Scalar) ? cost::integerToFloat : cost::impossible;
}

int shapeCost(const Type* from, const Type* to, bool isExplicit) {
    if (!isShaped(from))
        return !isShaped(to) ? cost::exact : to->is(TypeKind::Vector) ? 2 : 10;
    if (from->kind == to->kind && std::ranges::equal(from->arguments.subspan(1), to->arguments.subspan(1)))
        return cost::exact;
    if (componentCount(from) == 1)
        return 1 + shapeCost(from->element(), to, isExplicit);
    if (!isExplicit || !isShaped(to))
        return cost::impossible;
    if (from->kind != to->kind)
        return componentCount(from) == 4 && componentCount(to) == 4 ? cost::general : cost::impossible;
    const auto fits = [&](size_t axis) {
        const auto have = knownInteger(from->arguments[axis]);
        const auto want = knownInteger(to->arguments[axis]);
        return !have || !want || *want <= *have;
    };
    return from->is(TypeKind::Matrix) && fits(1) && fits(2) ? cost::general : cost::impossible;
}

} // namespace

NumberKind numberKind(Program& program, const Type* type) {
    type = elementOrSelf(type);
    if (type->is(TypeKind::Scalar))
        return isFloat(type->scalar)     ? NumberKind::Float
               : isInteger(type->scalar) ? NumberKind::Integer
                                         : NumberKind::Bool;
    if (!isAbstract(type) || isPack(type))
        return NumberKind::NotNumber;
    if (conformsToLibrary(program, type, NAME("__BuiltinFloatingPointType")))
        return NumberKind::Float;
    if (conformsToLibrary(program, type, NAME("__BuiltinIntegerType")))
        return NumberKind::Integer;
    const bool isLogical = conformsToLibrary(program, type, NAME("__BuiltinLogicalType"));
    if (conformsToLibrary(program, type, NAME("__BuiltinArithmeticType")))
        return isLogical ? NumberKind::Integer : NumberKind::Arithmetic;
    return isLogical ? NumberKind::Logical : NumberKind::NotNumber;
}

const Type* withElement(Program& program, const Type* type, const Type* element) {
    if (!isShaped(type))
        return element;
    if (type->element() == element)
        return type;
    if (type->is(TypeKind::Vector))
        return makeType(program, TypeKind::Vector, {element, type->arguments[1]});
    return makeType(program, TypeKind::Matrix, {element, type->arguments[1], type->arguments[2]});
}

std::optional<int64_t> componentCount(const Type* type) {
    int64_t count = 1;
    if (isShaped(type))
        for (const Type* extent : type->arguments.subspan(1)) {
            if (!knownInteger(extent))
                return std::nullopt;
            count *= extent->value;
        }
    return count;
}

const Type* commonNumericType(Program& program, const Type* a, const Type* b) {
    if (numberKind(program, a) == NumberKind::NotNumber || numberKind(program, b) == NumberKind::NotNumber)
        return nullptr;
    if (a == b)
        return a;
    const Type* left = elementOrSelf(a);
    const Type* right = elementOrSelf(b);
    if (left != right && !left->is(TypeKind::Scalar) && !right->is(TypeKind::Scalar))
        return nullptr;
    // The later scalar wins, and a generic one wins over all.
    const bool takesRight =
        left->is(TypeKind::Scalar) && (!right->is(TypeKind::Scalar) || right->scalar > left->scalar);
    const Type* element = takesRight ? right : left;
    if (isShaped(a) && shapeCost(b, a, false) != cost::impossible)
        return withElement(program, a, element);
    return shapeCost(a, b, false) != cost::impossible ? withElement(program, b, element) : nullptr;
}

int numericCost(Program& program, const Type* from, const Type* to, std::optional<int64_t> literal, bool isExplicit) {
    const int shape = shapeCost(from, to, isExplicit);
    if (shape == cost::impossible)
        return shape;
    return std::min(shape + elementCost(program, elementOrSelf(from), elementOrSelf(to), literal, isExplicit),
                    cost::impossible);
}

} // namespace slanglens::sema
