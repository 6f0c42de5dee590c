#pragma once

// Finds barriers that only some threads of a block may reach.

#include "flow/finding.h"
#include "flow/queries.h"

namespace slanglens::flow {

/// What each of these depends on: one bit for the thread's index, and one for each operand of a call.
struct Uniformity {
    uint64_t result = 0;
    /// What each parameter holds on return.
    std::vector<uint64_t> outputs;
    /// Whether a barrier in it is reached.
    uint64_t barrier = 0;
    bool hasBarrier = false;
    bool operator==(const Uniformity&) const = default;
};

using UniformityOf = std::function<Uniformity(Decl& callee)>;

Uniformity analyseUniformity(const Function& function, const UniformityOf& ofCallee, Findings& findings);

} // namespace slanglens::flow
