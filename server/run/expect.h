#pragma once

// What a run must have left in memory.

#include "run/bind.h"

namespace slanglens::run {

/// Nothing if the `@expect` line holds.
Diagnostics checkExpectation(const SourceRange& line, std::span<const NamedView> views, const ValueContext& context);

/// After a checked run on the CPU: a finding at `launch` for each `empty` tensor that is not wholly written.
Diagnostics findUnwritten(std::span<const NamedView> views, const ir::Memory& memory, const SourceRange& launch);

} // namespace slanglens::run
