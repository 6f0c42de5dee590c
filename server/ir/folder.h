#pragma once

#include "base/map.h"
#include "ir/builder.h"
#include "ir/simplify.h"

#include <optional>

namespace slanglens::ir {

/// Emits pure instructions, unless a constant, an identity or an equal instruction in scope gives their value.
class Folder {
public:
    Folder(Builder& out, Stage stage) : out_(out), module_(out.module()), stage_(stage) {}

    ValueId emit(Op op, TypeId type, std::vector<ValueId> operands = {}, uint64_t immediate = 0);
    ValueId zero(TypeId type) { return emit(Op::Zero, type); }
    ValueId extract(ValueId aggregate, uint32_t member);
    /// From memory that nothing writes.
    ValueId loadReadOnly(ValueId pointer);

    size_t scopeStart() const { return available_.size(); }
    /// Forgets what was emitted since `scopeStart` gave `start`.
    void endScope(size_t start);

private:
    const Instruction& at(ValueId value) const { return out_.function()[value]; }
    ValueId constant(TypeId type, uint64_t bits) { return emit(Op::Constant, type, {}, bits); }
    bool equals(ValueId value, int number) const;
    /// Its derivative is more than those of its members.
    bool staysWhole(TypeId type) const { return stage_ != Stage::Final && module_[type].dadd; }

    ValueId fold(Op op, TypeId type, const std::vector<ValueId>& operands, uint64_t immediate);
    ValueId foldConstants(Op op, TypeId type, const std::vector<ValueId>& operands);
    ValueId foldExtract(ValueId aggregate, TypeId type, uint32_t member);
    ValueId foldConstruct(TypeId type, const std::vector<ValueId>& members);
    ValueId foldSelect(ValueId condition, ValueId a, ValueId b);
    ValueId foldDetach(TypeId type, const std::vector<ValueId>& operands);
    ValueId foldElementAddress(TypeId type, ValueId pointer, ValueId index);
    ValueId foldBinary(Op op, TypeId type, ValueId a, ValueId b);
    ValueId share(Op op, TypeId type, std::vector<ValueId> operands, uint64_t immediate);

    Builder& out_;
    Module& module_;
    Stage stage_;
    /// By hash, in the order of emission.
    Map<uint64_t, ValueId> available_;
};

/// Evaluates a scalar instruction, unless that would hide where a NaN is made.
std::optional<uint64_t> foldScalar(const Module& module, Op op, TypeId result, TypeId type,
                                   std::span<const uint64_t> operands);

} // namespace slanglens::ir
