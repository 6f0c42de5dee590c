#pragma once

#include "ir/ir.h"
#include "sema/program.h"

#include <optional>

namespace slanglens::lower {

struct EntryRequest {
    sema::Decl* function = nullptr;
    /// For a `.fwd` or `.bwd` launch.
    std::optional<ir::Mode> derivative;
};

ir::EntryKind entryKindOf(const sema::Decl& function);

/// Monomorphizes what the entries reach, in a program that has no errors. Entry `i` of the result is request `i`; the
/// kernels that host functions dispatch follow. What cannot run gets an error on the user's line.
ir::Module lower(sema::Program& program, std::span<const EntryRequest> entries, Diagnostics& diagnostics);

} // namespace slanglens::lower
