#pragma once

// Compares a derivative with finite differences over all the elements of one input.

#include "run/derivative.h"

namespace slanglens::run {

/// What came of moving one input.
struct Tally {
    uint64_t agreed = 0;
    uint64_t wrong = 0;
    uint64_t setAside = 0;
    /// Some derivative is not zero.
    bool hasSlope = false;
    Probe worstProbe;
    Verdict worst{.error = -1};

    void add(const Probe& probe, const Verdict& verdict);
};

/// It tries at least one group of elements, however near the deadline is.
Tally sweep(Differences& differences, Derivative& derivative, size_t input,
            std::chrono::steady_clock::time_point deadline);

} // namespace slanglens::run
