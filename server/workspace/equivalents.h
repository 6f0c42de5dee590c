#pragma once

// One table of what Slang's means of parallel work are called elsewhere. docs/equivalents.md shows it.

#include "base/diagnostic.h"

#include <array>

namespace slanglens::workspace {

inline constexpr std::array<std::string_view, 6> otherLanguages = {"CUDA", "HIP",    "OpenCL",
                                                                   "SYCL", "Triton", "KernelAbstractions.jl"};

struct Equivalent {
    std::string_view meaning;
    std::string_view slang;
    /// One for each of otherLanguages; empty where it has none.
    std::array<std::string_view, otherLanguages.size()> others;
    /// What it does on the CPU executor.
    std::string_view onExecutor;
};

std::span<const Equivalent> equivalents();
/// The row of a Slang function, keyword or attribute, or null.
const Equivalent* equivalentOf(std::string_view word);

/// Makes each error about a word of CUDA, HIP or OpenCL say what Slang has for it, with a fix where one is sure.
/// The diagnostics must be sorted.
void offerSlangSpellings(Diagnostics& diagnostics);

} // namespace slanglens::workspace
