#pragma once

// Checks that follow values and calls through the checked tree: flow errors, derivative checks and kernel lints.

#include "sema/program.h"

#include <memory>
#include <vector>

namespace slanglens::flow {

/// How a function, with all that it calls, uses one tensor.
struct TensorUse {
    sema::Decl* parameter = nullptr;
    /// The fields that lead from the parameter to the tensor; empty if the parameter is the tensor.
    std::vector<sema::Decl*> fields;
    /// The number of indices, without the dimension of a vector element; 0 if it is never indexed.
    uint32_t rank = 0;
    bool isRead = false;
    bool isWritten = false;
};

/// Keeps a summary of each function of one Program, and works one out again only when the function's body, or the
/// summary of a function that it calls, has changed. It is for the Program's thread, and must not outlive it.
class Analysis {
public:
    explicit Analysis(sema::Program& program);
    ~Analysis();

    /// The findings in the module's functions. Call it after sema::check().
    Diagnostics check(sema::Module& module);
    /// Does the slow part of check() a body at a time. Returns false as soon as `shouldStop` is true.
    bool analyseBodies(sema::Module& module, const std::function<bool()>& shouldStop);
    /// One entry for each TensorView, DiffTensorView or TorchTensor among the parameters and their fields, in order.
    std::vector<TensorUse> tensorUses(sema::Decl* function);
    /// How many bodies have been analysed, for tests of what an edit costs.
    uint64_t analysedBodyCount() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace slanglens::flow
