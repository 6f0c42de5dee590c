#pragma once

// Memory and values in the user's terms, for findings.

#include "cpu/region.h"

namespace slanglens::cpu {

struct Job;

/// "'tile'", or "a local variable".
std::string describeRegion(const Job& job, const Region& region);

/// "'image[3, 4]'", "'particles[7].position.x'".
std::string describeElement(const Job& job, const Region& region, uint64_t offset);

std::string describeValue(Scalar scalar, uint64_t bits);

} // namespace slanglens::cpu
