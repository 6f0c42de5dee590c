#pragma once

#include "cuda/names.h"
#include "cuda/support.h"
#include "ir/ir.h"

namespace slanglens::cuda {

/// Spells the IR's types in CUDA C++, with the IR's layout, and defines those that were spelled.
class Types {
public:
    Types(const ir::Module& module, Names& names, SupportSet& support);

    const std::string& operator()(ir::TypeId type);
    const std::string& operator()(Scalar scalar) { return (*this)(ir::Module::scalarType(scalar)); }
    /// What follows the dot: "x", "at[2]", "color_". C++ has no object of size zero, so such members do not exist.
    std::string member(ir::TypeId aggregate, uint32_t index);
    std::string definitions();

private:
    std::string spell(ir::TypeId id);
    bool needsDefinition(ir::TypeId id) const;
    void define(ir::TypeId id, std::string& out);
    void declare(ir::TypeId id, std::string& out);

    const ir::Module& module_;
    Names& names_;
    SupportSet& support_;
    std::vector<std::string> spellings_;
    std::vector<std::vector<std::string>> fieldNames_;
    std::vector<ir::TypeId> toDefine_;
    std::vector<bool> isDefined_;
};

} // namespace slanglens::cuda
