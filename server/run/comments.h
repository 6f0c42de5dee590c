#pragma once

// The `@run` and `@expect` lines of a file. Finding them reads the text alone, and runs nothing.

#include "base/diagnostic.h"

#include <string>
#include <vector>

namespace slanglens::run {

struct RunComment {
    /// The text after `@run`.
    SourceRange launch;
    /// The text after each `@expect` that belongs to it.
    std::vector<SourceRange> expectations;

    /// What it launches, as written: "square", "square.bwd".
    std::string_view target() const;
};

std::vector<RunComment> findRunComments(const SourcePointer& file);

/// An error for each `@expect` line that has no `@run` line above it.
Diagnostics findStrayExpectations(const SourcePointer& file);

/// Mistakes in how those lines are written. They are warnings, since the file is still right Slang.
Diagnostics checkRunComments(const SourcePointer& file);

} // namespace slanglens::run
