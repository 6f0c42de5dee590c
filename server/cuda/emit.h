#pragma once

#include "ir/ir.h"

namespace slanglens::cuda {

/// A Fault or Print instruction. Generated code names it by its position in a list of these.
struct Site {
    ir::FunctionId function;
    ir::ValueId instruction;
};

struct UniformSymbol {
    ir::GlobalId global;
    std::string symbol;
};

struct Source {
    std::string text;
    std::vector<Site> faults;
    std::vector<Site> prints;
    /// The uniforms that the kernels use.
    std::vector<UniformSymbol> uniforms;
    bool hasInlineCuda = false;
};

enum class Printing : uint8_t {
    Direct,   ///< by CUDA's printf
    Recorded, ///< into device memory, so that the text can be shown on its line
};

enum class OnFault : uint8_t {
    Record, ///< with its operands, and go on
    Stop,   ///< the thread notes the site and ends
};

/// CUDA C++ for each entry that is not a host function, as an `extern "C"` kernel. Needs no CUDA.
Source emit(const ir::Module& module, Printing printing = Printing::Direct, OnFault onFault = OnFault::Record);

} // namespace slanglens::cuda
