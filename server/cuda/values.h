#pragma once

#include "cuda/program.h"

namespace slanglens::cuda {

/// The C++ expressions of one function's values.
class Values {
public:
    Values(Program& program, const ir::Function& function)
        : program_(program), module_(program.module), function_(function), expressions_(function.instructions.size()) {}

    Expression& operator[](ir::ValueId value) { return expressions_[value.index]; }
    std::vector<Expression> operands(const ir::Instruction& instruction) const;
    const ir::Type& typeOf(ir::ValueId value) const { return module_[function_[value].type]; }

    /// For an instruction that depends on its operands alone.
    Expression compute(const ir::Instruction& instruction);
    Expression zero(ir::TypeId type);
    Expression construct(ir::TypeId type, const std::vector<Expression>& members);
    Expression byteOffset(const Expression& pointer, std::string_view bytes, ir::TypeId pointee);
    /// A scalar, string or pointer as its bits, in an unsigned integer of at least 32 bits.
    Expression bits(ir::ValueId value);
    /// The text of an InlineCuda instruction, with each `$` replaced.
    std::string inlineCuda(const ir::Instruction& instruction);

    /// The instruction that a pointer was derived from by members, elements and offsets.
    const ir::Instruction& baseOf(ir::ValueId pointer, bool throughGuards) const;

private:
    Expression computeValue(const ir::Instruction& instruction, const std::vector<Expression>& operands);
    Expression computeAddress(const ir::Instruction& instruction, const std::vector<Expression>& operands);
    Expression constant(const ir::Instruction& instruction);
    Expression convert(const ir::Instruction& instruction, const Expression& value);
    Expression tensorFact(std::string_view field, const Expression& tensor, const Expression& dimension);
    Expression place(const ir::Instruction& instruction);
    Expression memberAddress(const Expression& pointer, ir::TypeId aggregate, uint32_t member);
    std::string macro(char kind, ir::ValueId argument);

    Program& program_;
    const ir::Module& module_;
    const ir::Function& function_;
    std::vector<Expression> expressions_;
};

} // namespace slanglens::cuda
