#pragma once

// The log that Probe instructions keep. The executor fills one directly; for a GPU they become ordinary IR.

#include "ir/launch.h"

namespace slanglens::ir {

/// One scalar of a site. Each number is as `decodeKey` takes it.
struct ScalarLog {
    /// Of the chosen thread.
    uint64_t first;
    uint64_t last;
    /// Over all threads, without NaNs. The lowest is inverted, so that a log starts as zeros.
    uint64_t invertedLowest;
    uint64_t highest;
    uint64_t hasNan;
};

struct SiteLog {
    uint64_t threads = 0;
    /// How often the chosen thread came.
    uint64_t count = 0;
    std::vector<ScalarLog> scalars;
};

struct ProbeLog {
    ProbeLog(const ProbeSites& probed, const ThreadPlace& chosen);

    ThreadPlace chosen;
    std::vector<SiteLog> sites;
};

/// Runs after addChecks. Gives the new Uniform, which must be bound to the address of a `blankLog`.
GlobalId expandProbes(Module& module, const ProbeSites& sites);

/// The thread is part of the log, and not of the code, so choosing another needs no new cubin.
Bytes blankLog(const ProbeSites& sites, const ThreadPlace& chosen);
void readLog(const Bytes& bytes, ProbeLog& log);

/// The bits of a logged number: of a double if the scalar is floating-point, and otherwise of a 64-bit integer.
uint64_t decodeKey(Scalar scalar, uint64_t key);

} // namespace slanglens::ir
