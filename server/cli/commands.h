#pragma once

// Each command prints its results and returns the exit status.

#include "cli/options.h"

namespace slanglens::cli {

int check(const Options& options);
int runLaunch(const Options& options);
int gradcheck(const Options& options);
int test(const Options& options);
int emit(const Options& options);
int cost(const Options& options);
int bench(const Options& options);
int fmt(const Options& options);
int doctor(const Options& options);

} // namespace slanglens::cli
