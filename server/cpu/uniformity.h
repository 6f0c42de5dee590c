#pragma once

#include "ir/ir.h"

namespace slanglens::cpu {

/// Finds the variables of a function that can live in registers, and what may differ between the lanes of a gang.
class Uniformity {
public:
    Uniformity(const ir::Module& module, const ir::Function& function, std::vector<bool> varyingParameters,
               bool isBlockIndexVarying);

    /// Whether a pointer is a fixed place in a variable that lives in registers.
    bool isInRegisters(ir::ValueId pointer) const {
        return variableOf_[pointer.index] && !escapes_[variableOf_[pointer.index].index];
    }
    /// For a variable in registers, this is about what it holds.
    bool isVarying(ir::ValueId value) const { return isVarying_[value.index]; }

private:
    void findEscapes(const ir::Region& region);
    /// `divergence` is the depth of the innermost region around that only some of the lanes outside it may be in.
    void visit(const ir::Region& region, uint32_t depth, uint32_t divergence);
    bool givesVarying(const ir::Instruction& instruction) const;
    bool mayBePrivate(ir::ValueId pointer) const;
    void markVarying(ir::ValueId value);

    const ir::Module& module_;
    const ir::Function& function_;
    std::vector<bool> varyingParameters_;
    bool isBlockIndexVarying_;
    std::vector<ir::ValueId> variableOf_;
    std::vector<bool> escapes_;
    /// For a Block or Loop, whether lanes may leave it at different points.
    std::vector<bool> isVarying_;
    /// Of a variable's region, and of the body of a Block or Loop.
    std::vector<uint32_t> depth_;
    bool hasChanged_ = true;
};

} // namespace slanglens::cpu
