#pragma once

// Questions that several passes ask of a function.

#include "ir/ir.h"

namespace slanglens::ir {

/// Visits each instruction of a region and of those nested in it, in the order of the text.
template <class Visit>
void forEachInstruction(const Function& function, const Region& region, const Visit& visit) {
    for (const ValueId value : region) {
        visit(value, function[value]);
        for (const Region& nested : function[value].regions)
            forEachInstruction(function, nested, visit);
    }
}

/// Its result depends on its operands and the thread alone, and it has no effect.
bool isPure(Op op);

/// It gives the address of its first operand's pointee, or of a part of it.
inline bool narrowsAddress(Op op) { return op == Op::MemberAddress || op == Op::ElementAddress || op == Op::Guard; }

/// The address that `pointer` was narrowed from.
ValueId baseAddress(const Function& function, ValueId pointer);

/// It points into a Constant or Uniform global, which nothing writes during a launch.
bool isReadOnly(const Module& module, const Function& function, ValueId pointer);

/// It makes an address from an index, which may be out of bounds.
inline bool isIndexing(Op op) { return op == Op::ElementAddress || op == Op::TensorAddress || op == Op::BufferAddress; }
bool endsInExit(const Function& function, const Region& region);

/// Its values can have a derivative that is not zero.
inline bool holdsDerivative(const Type& type) { return type.holdsFloat || type.holdsOwnSums; }

inline bool isAggregate(const Type& type) {
    return type.kind == TypeKind::Vector || type.kind == TypeKind::Array || type.kind == TypeKind::Struct;
}

/// By value: the Variable that it points into, if only loads and stores ever see that Variable's address.
std::vector<ValueId> localVariables(const Function& function);

/// The functions that the roots call, however indirectly, and the roots. Each comes after those it calls.
std::vector<FunctionId> calleesFirst(const Module& module, std::span<const FunctionId> roots);

inline FunctionId calleeOf(const Instruction& call) { return {static_cast<uint32_t>(call.immediate)}; }
inline ValueId targetOf(const Instruction& exit) { return {static_cast<uint32_t>(exit.immediate)}; }

} // namespace slanglens::ir
