#pragma once

#include "run/worker.h"

namespace slanglens::cli {

/// Runs the job. On a terminal, one that takes long shows how long it has taken and how much of it is done.
run::Report runWithProgress(run::Worker& worker, const run::Job& job);

} // namespace slanglens::cli
