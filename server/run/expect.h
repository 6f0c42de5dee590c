#pragma once

// What a run must have left in memory.

#include "run/bind.h"

namespace slanglens::run {

/// Is shown each result that an `@expect` line names, with what it should be, if the shapes agree.
using ExpectationListener = std::function<void(const NamedView& actual, const View& expected)>;

/// Nothing if the `@expect` line holds.
Diagnostics checkExpectation(const SourceRange& line, std::span<const NamedView> views, const ValueContext& context,
                             const ExpectationListener& onExpected = {});

/// After a checked run on the CPU: which elements nothing wrote, as bools. None if all were written.
std::optional<Array> unwrittenMask(const NamedView& named, const ir::Memory& memory);

/// After a checked run on the CPU: a finding at `launch` for each `empty` tensor that is not wholly written.
Diagnostics findUnwritten(std::span<const NamedView> views, const ir::Memory& memory, const SourceRange& launch);

} // namespace slanglens::run
