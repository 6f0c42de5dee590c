#pragma once

#include "workspace/settings.h"

namespace slanglens::workspace {

/// Followed by codes, in a comment at the end of a line or alone on the line above, it silences those warnings there.
inline constexpr std::string_view ignoreComment = "// slanglens: ignore";

/// Drops the warnings that a comment or the project silences, and gives the others the project's severity.
void applyLevels(Diagnostics& diagnostics, const Project& project);

} // namespace slanglens::workspace
