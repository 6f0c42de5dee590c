#pragma once

// The types of automatic differentiation.

#include "sema/state.h"

namespace slanglens::sema {

// differential.cpp
/// The Differential of an array, a tuple, or a struct that does not name one.
const Type* synthesizeDifferential(Program& program, const Type* type);
/// `dzero` or `dadd`, member by member, for a type without generic parameters.
DeclRef synthesizeDifferentialMethod(Program& program, DeclRef requirement);
void validateDifferential(Program& program, Decl* container, Span conformance);

// derivatives.cpp
/// The name that the function's [ForwardDerivativeOf], [BackwardDerivativeOf] or [PrimalSubstituteOf] refers to.
Name derivativeTargetName(const Decl& function);
/// A custom backward derivative alone gives none, though such a function may be called in any differentiable one.
bool hasForwardDerivative(Program& program, Decl* function);
/// Makes a made-up function as differentiable as the one that it calls.
void assumeDerivatives(Decl* function, const DerivativeInfo& model);
void validateDerivatives(Program& program, Decl* function);

} // namespace slanglens::sema
