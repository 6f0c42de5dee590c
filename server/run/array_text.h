#pragma once

#include "run/array.h"

namespace slanglens::run {

/// As NumPy's `print` gives it.
std::string printArray(const View& view);
/// On one short line, with commas and at most four digits: "[0, 1, 8, ..., 125]".
std::string printBriefly(const View& view);
/// In the syntax of a launch, with every digit; empty for no elements, or more than 256.
std::string printLiteral(const View& view);
/// "min 0, max 25, mean 4.5, 2 NaN"; empty for fewer than two elements.
std::string printStatistics(const View& view);
/// With the fewest digits that give the same number back.
std::string printElement(const View& view, uint64_t position);
std::string printReal(double value, int significantDigits);

} // namespace slanglens::run
