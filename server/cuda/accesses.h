#pragma once

#include "cuda/lanes.h"
#include "cuda/values.h"

namespace slanglens::cuda {

/// Loads, stores and atomics, as C++ expressions. Through a pointer that failed its Guard, they do nothing.
class Accesses {
public:
    Accesses(Program& program, const ir::Function& function, Values& values)
        : program_(program), function_(function), values_(values), lanes_(program.module, function) {}

    /// A Load or an atomic.
    Expression read(const ir::Instruction& instruction);
    /// The statement for a Store, or for a Load or atomic whose value nothing uses.
    std::string write(const ir::Instruction& instruction);

private:
    /// Empty if the pointer is sure to have passed its checks.
    std::string validity(ir::ValueId pointer);
    bool mayBeMisaligned(ir::ValueId pointer) const;
    bool isThreadPrivate(ir::ValueId pointer) const;

    Expression load(const Expression& pointer, ir::TypeId type, bool byMember);
    std::string store(const Expression& pointer, ir::TypeId type, const Expression& value, bool byMember);
    Expression access(const ir::Instruction& instruction);
    Expression atomic(const ir::Instruction& instruction, Scalar scalar);
    Expression atomicAs(Scalar word, std::string_view function, const ir::Instruction& instruction, Scalar scalar);
    Expression updated(const ir::Instruction& instruction, Scalar scalar);

    Program& program_;
    const ir::Function& function_;
    Values& values_;
    LaneSpread lanes_;
};

} // namespace slanglens::cuda
