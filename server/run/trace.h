#pragma once

// The values of a run's lines, from a second launch of the same inputs with probes in its code.

#include "run/runner.h"

namespace slanglens::run {

/// `launch` is the request's, with all that was inferred. A launch that does not come to its end is a Failure.
/// `isRaceFree` is whether a checked run has shown that.
Trace traceLaunch(const Job& job, CheckedFile& file, const Request& request, const LaunchSyntax& launch,
                  bool isRaceFree, const StageListener& onStage, const ProgressListener& onProgress);

} // namespace slanglens::run
