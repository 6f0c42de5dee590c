#pragma once

// Reads what NVRTC and its assembler print.

#include "base/diagnostic.h"
#include "ir/ir.h"

namespace slanglens::cuda {

/// The lines of a text, without their endings.
std::vector<std::string_view> splitLines(std::string_view text);

/// The errors of a failed compilation, each on its line of Slang. There is at least one.
Diagnostics readErrors(const ir::Module& module, std::string_view log);

/// Where a failure of a whole entry is shown.
SourceRange rangeOfEntry(const ir::Module& module, uint32_t entry);

} // namespace slanglens::cuda
