#pragma once

#include "run/emit.h"

namespace slanglens::ide {

/// Generated code to be read beside its source, without the directives that say where its lines came from.
struct Listing {
    std::string code;
    /// For each of its lines, the line of the source file that it came from, or -1.
    std::vector<int32_t> lines;
};

/// Of CUDA or PTX. It may take seconds, and any thread may call it. Throws a Refusal if there is no such code.
Listing listGenerated(const run::Job& job, run::EmitTarget target);

} // namespace slanglens::ide
