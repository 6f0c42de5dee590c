#pragma once

#include "ir/analysis.h"
#include "ir/builder.h"

#include <optional>

namespace slanglens::lower {

using ir::FunctionId;
using ir::Op;
using ir::OriginId;
using ir::TypeId;
using ir::ValueId;
using Values = std::vector<ValueId>;

constexpr TypeId boolType = ir::Module::scalarType(Scalar::Bool);
constexpr TypeId uintType = ir::Module::scalarType(Scalar::U32);
constexpr TypeId voidType = ir::Module::voidType();

/// A Builder that folds constants, and works on vectors and matrices element by element.
class Emitter : public ir::Builder {
public:
    using Builder::Builder;

    const ir::Type& shapeOf(ValueId value) const { return module()[typeOf(value)]; }
    /// The bits of a constant scalar, or the index of a constant string.
    std::optional<uint64_t> bitsOf(ValueId value) const;
    std::optional<int64_t> integerOf(ValueId value) const;

    /// No value for the void type.
    ValueId zero(TypeId type);
    ValueId boolean(bool value) { return integer(Scalar::Bool, value); }
    ValueId string(std::string_view text);
    ValueId member(ValueId aggregate, uint32_t index);
    /// A member that is no value is zero.
    ValueId construct(TypeId type, Values members);
    /// Gives the value back if it has that type. An unsized array or a function, out of place, does not.
    ValueId expect(ValueId value, TypeId type);

    ValueId detachIf(bool condition, ValueId value);
    void returnValue(ValueId value);

    /// An instruction on scalars, applied to each element. Scalar operands serve every element.
    ValueId elementwise(Op op, TypeId result, const Values& operands);
    /// Likewise, with the type that follows from two operands of one type.
    ValueId binary(Op op, ValueId left, ValueId right);
    /// Between scalars, pointers, vectors, matrices and arrays, spreading, cutting down or reshaping as needed.
    ValueId cast(ValueId value, TypeId type);
    /// Appends what is not an aggregate, from any depth.
    void flatten(ValueId value, Values& leaves);
    /// The reverse, converting each leaf. A single leaf serves every element.
    ValueId assemble(TypeId type, const Values& leaves);

    /// Writes a constant as it lies in memory; false if the value is not constant.
    bool encode(ValueId value, std::byte* bytes) const;
    ValueId decode(TypeId type, const std::byte* bytes);

private:
    ValueId scalarOperation(Op op, TypeId result, Values operands);
    ValueId simplifyLogic(Op op, const Values& operands) const;
    ValueId convertLeaf(ValueId value, TypeId type);
    ValueId assembleFrom(TypeId type, const Values& leaves, size_t& next);
};

/// A vector or an array, and so a matrix too.
bool isSequence(const ir::Type& type);

} // namespace slanglens::lower
