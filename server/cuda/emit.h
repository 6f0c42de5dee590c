#pragma once

#include "ir/ir.h"

namespace slanglens::cuda {

/// A Fault or Print instruction. Generated code names it by its position in a list of these.
struct Site {
    ir::FunctionId function;
    ir::ValueId instruction;
};

struct Source {
    std::string text;
    std::vector<Site> faults;
    std::vector<Site> prints;
};

/// CUDA C++ for each entry that is not a host function, as an `extern "C"` kernel. Needs no CUDA.
Source emit(const ir::Module& module);

} // namespace slanglens::cuda
