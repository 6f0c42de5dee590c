#pragma once

// Inside a derivative function, a value's tangent or adjoint has the members of the value's own type, and only its
// floats count. Differential types appear where derivative functions are entered and called.

#include "ir/builder.h"

#include <functional>

namespace slanglens::autodiff {

using namespace ir;

/// An IDifferentiablePtrType, or an array of them.
bool isPointerLike(const Module& module, TypeId type);

/// Whether derivatives flow through that member of an aggregate.
bool carriesDerivative(const Module& module, TypeId aggregate, uint32_t member);

/// The type of its tangents and adjoints. That is the type itself, but that a struct with its own `dadd` gains a last
/// member: a Differential, whose parts that stand for no field count too.
TypeId derivativeType(Module& module, TypeId type);

/// The derivative of a `type` as a `differential`. An interface value's tag comes from `primal`, if given.
ValueId toDifferential(Builder& out, ValueId derivative, TypeId type, ValueId primal, TypeId differential);
ValueId fromDifferential(Builder& out, ValueId differential, TypeId type);

/// The derivative of a constant `type`, or `derivative` if there is one.
ValueId orZeroDerivative(Builder& out, ValueId derivative, TypeId type);
/// A new Variable for the derivative of a `type`, which starts as that of a constant.
ValueId derivativeVariable(Builder& out, TypeId type);
/// Both are addresses of derivatives of a `type`.
void addDerivative(Builder& out, TypeId type, ValueId sum, ValueId term);

/// Visits the address of each float in what `pointers` point to, which all have one type. Long arrays get a loop.
void forEachFloat(Builder& out, const std::vector<ValueId>& pointers,
                  const std::function<void(const std::vector<ValueId>&)>& visit);

/// Emits a loop whose U32 index runs from `count - 1` down to 0. `bound` is its hint.
void emitCountdown(Builder& out, ValueId count, uint32_t bound, const std::function<void(ValueId index)>& body);

/// `value`, or zero if there is none.
inline ValueId orZero(Builder& out, ValueId value, TypeId type) { return value ? value : out.emit(Op::Zero, type); }

} // namespace slanglens::autodiff
