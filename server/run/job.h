#pragma once

// One thing to run, and what came of it.

#include "base/diagnostic.h"
#include "syntax/unit.h"

#include <optional>
#include <string>
#include <vector>

namespace slanglens::run {

enum class Task : uint8_t { Run, Gradcheck };

struct Job {
    Task task = Task::Run;
    std::string path;
    /// Read in place of the files with these paths.
    std::vector<SourcePointer> unsaved;
    std::vector<syntax::MacroDefinition> macros;
    std::vector<std::string> searchPaths;

    /// The line, from 0, of the `@run` comment to run. Its `@expect` lines are compared.
    std::optional<uint32_t> commentLine;
    /// Otherwise a launch as on the command line; "square" or "square.bwd" is enough. With neither, the file's first
    /// `@run` line or its only kernel.
    std::string launch;
    /// For gradcheck: the launch of a hand-written backward kernel, to check against the forward one.
    std::string backwardLaunch;
    /// For gradcheck: a function with no derivative gives an empty report, and not an error.
    bool skipsUndifferentiable = false;

    /// "auto", "cpu", "cuda" or "cuda:N".
    std::string device = "auto";
    double timeLimitSeconds = 10;
    /// On the CPU, look for races, unwritten memory, divergent barriers and NaNs.
    bool sanitize = true;
    bool measureCosts = false;
    /// On a GPU, compile with `--use_fast_math`.
    bool fastMath = false;
    /// Where to write the results as .npy files; nowhere if empty.
    std::string saveFolder;
};

/// A tensor, buffer or returned value after the run. For gradcheck, the verdict on one input.
struct ValueReport {
    /// "output", "x.grad", "model.weights", "return".
    std::string name;
    /// "float32[2, 3]"
    std::string type;
    /// One short line, for an inlay hint: "[0., 1., 4., ..., 25.]".
    std::string brief;
    /// As NumPy prints it.
    std::string text;
    /// "min 0, max 25, 2 NaN"; empty for a single value.
    std::string statistics;
    /// The name of the parameter or global that holds it; of the function, for "return".
    SourceRange declaration;
    /// The run gave it other values than it started with.
    bool isChanged = false;
};

struct PrintReport {
    SourceRange range;
    std::string text;
};

/// Its ranges point into the text that ran, which may be older than the editor's.
struct Report {
    Diagnostics diagnostics;
    /// The launch in full, with all that was inferred. It is a valid `@run` line. Empty if nothing ran.
    std::string launch;
    /// Something in `launch` was inferred.
    bool isInferred = false;
    /// The `@run` line's text, or else the name of the function.
    SourceRange anchor;
    /// "cpu", or "cuda:0 (NVIDIA ...)". Empty if nothing ran.
    std::string device;
    double milliseconds = 0;
    std::vector<PrintReport> printed;
    std::vector<ValueReport> values;
    uint32_t expectationsMet = 0;
    bool isCancelled = false;
};

} // namespace slanglens::run
