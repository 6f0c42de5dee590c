#pragma once

#include "run/runner.h"

namespace slanglens::run {

/// Compares the derivatives of a launch with finite differences, on the CPU and in double precision.
void checkGradients(const Job& job, CheckedFile& file, const Request& request, const StageListener& onStage,
                    Report& report);

} // namespace slanglens::run
