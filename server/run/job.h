#pragma once

// One thing to run, and what came of it.

#include "base/diagnostic.h"
#include "ir/probe_site.h"
#include "syntax/unit.h"

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace slanglens::run {

enum class Task : uint8_t { Run, Gradcheck, Bench };

using ir::Culprit;
using ir::ProbeKind;
using ir::ThreadPlace;

constexpr double longestTimeLimitSeconds = 1e6;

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
    /// Where to write the files of each `TensorFiles`; nowhere if empty. The caller removes them.
    std::string viewFolder;

    /// Report what each line did, in `Report::trace`.
    bool wantsValues = false;
    /// The thread whose values are shown. One outside the launch is moved to the nearest inside.
    ThreadPlace thread;
};

/// Is told a few times a second what part of a run on the CPU is done, from 0 to 1.
using ProgressListener = std::function<void(double)>;

/// Paths of .npy files, all of one shape, little-endian and in C order. A path is empty if there is no such file.
struct TensorFiles {
    std::string values;
    /// Of bool: the elements that nothing wrote. Only if there are any.
    std::string unwritten;
    /// Of float64, from the `@expect` line that names the whole tensor.
    std::string expected;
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
    /// As an `@expect` line takes it, with every digit; empty if it is too long for a line.
    std::string literal;
    /// If the job has a `viewFolder`.
    TensorFiles files;
};

struct PrintReport {
    SourceRange range;
    std::string text;
};

/// What happened at one place in the user's code.
struct ProbeReport {
    ProbeKind kind = ProbeKind::Statement;
    /// The statement; of an `if`, a `switch` or a loop, only its head.
    SourceRange range;
    /// What was declared or assigned, as it is written: "sum", "output[i]". Otherwise empty.
    std::string name;
    /// For the end of the line: "sum = 1 … 10 (×4)", "true", "4 iterations". Empty if there is nothing to show.
    std::string text;
    /// How often the chosen thread came here, and the values that it had the first and the last time.
    /// A loop counts its iterations.
    uint64_t count = 0;
    std::string first;
    std::string last;
    /// The chosen thread never came here.
    bool isSkipped = false;
    /// Over all threads: "0 to 25", "0 to 25 or NaN", "always true". Empty if there is no value.
    std::string spread;
    uint64_t threadsReached = 0;
};

/// A run, line by line.
struct Trace {
    ThreadPlace thread;
    std::array<uint32_t, 3> gridSize = {};
    std::array<uint32_t, 3> blockSize = {};
    /// In the order of the source. Functions that the launch cannot reach have none.
    std::vector<ProbeReport> probes;
};

/// The times are in milliseconds.
struct Benchmark {
    uint64_t warmUps = 0;
    uint64_t launches = 0;
    double fastest = 0;
    double lowerQuartile = 0;
    double median = 0;
    double upperQuartile = 0;
    double slowest = 0;
    /// The size of the launch's tensors and buffers, and that over the median.
    uint64_t bytes = 0;
    double gigabytesPerSecond = 0;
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
    /// If the job wants values, and the launch ran to its end.
    std::optional<Trace> trace;
    std::vector<Culprit> culprits;
    uint32_t expectationsMet = 0;
    bool isCancelled = false;
    /// For Task::Bench, if it came to its end.
    std::optional<Benchmark> benchmark;
};

} // namespace slanglens::run
