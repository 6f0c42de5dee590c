#pragma once

#include "ir/ir.h"
#include "ir/probe_site.h"
#include "sema/program.h"

#include <optional>

namespace slanglens::lower {

struct EntryRequest {
    sema::Decl* function = nullptr;
    /// For a `.fwd` or `.bwd` launch. A kernel's takes the kernel's own parameters, as in slangtorch. A plain
    /// function's takes those of `fwd_diff` or `bwd_diff`.
    std::optional<ir::Mode> derivative;
};

/// The CPU cannot run inline CUDA, so it takes the `default` case of a `__target_switch` that has one.
enum class Target : uint8_t { Cuda, Cpu };

ir::EntryKind entryKindOf(const sema::Decl& function);

/// Monomorphizes what the entries reach, in a program that has no errors. Entry `i` of the result is request `i`; the
/// kernels that host functions dispatch follow. What cannot run gets an error on the user's line.
/// The module holds every global that a launch could bind, used or not. After an error it must not be used.
/// With `probes`, each statement of the user's code gets a Probe instruction, whose site is put there.
ir::Module lower(sema::Program& program, std::span<const EntryRequest> entries, Diagnostics& diagnostics,
                 Target target = Target::Cuda, ir::ProbeSites* probes = nullptr);

} // namespace slanglens::lower
