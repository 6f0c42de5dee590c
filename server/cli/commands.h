#pragma once

// Each command prints its results and returns the exit status.

#include "cli/options.h"

namespace slanglens::cli {

int check(const Options& options);

} // namespace slanglens::cli
