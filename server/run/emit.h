#pragma once

#include "run/job.h"

namespace slanglens::lower {
struct EntryRequest;
}

namespace slanglens::run {

enum class EmitTarget : uint8_t { Cuda, Ptx, Cubin, Ir };

struct EmitOptions {
    EmitTarget target = EmitTarget::Cuda;
    /// Such as "sm_90". If empty, the first GPU's, or else sm_75, whose PTX every later GPU runs.
    std::string architecture;
    /// Launch targets such as "square" or "square.bwd". If empty, every entry point.
    std::vector<std::string> entries;
};

struct Emitted {
    std::string code;
    Diagnostics diagnostics;
};

class CheckedFile;

/// What the options choose, with their defaults.
std::vector<lower::EntryRequest> entriesOf(const CheckedFile& file, const EmitOptions& options);
std::string architectureOf(const EmitOptions& options);

/// Generates code for the job's file, without the checks that a run adds.
Emitted emit(const Job& job, const EmitOptions& options);

} // namespace slanglens::run
