#pragma once

#include "run/runner.h"

namespace slanglens::run {

/// Runs the launch on a GPU once with bounds checks, and if that finds no error, times it without them.
void benchmark(const Job& job, CheckedFile& file, const Request& request, const StageListener& onStage, Report& report);

/// "median 0.012 ms, middle half 0.011 to 0.013 ms, 410 GB/s"
std::string describe(const Benchmark& benchmark);

} // namespace slanglens::run
