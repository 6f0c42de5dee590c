#pragma once

// What a run's reports share with the IR: places in the code, and threads.

#include "base/diagnostic.h"
#include "base/scalar.h"

#include <array>
#include <string>
#include <vector>

namespace slanglens::ir {

/// One thread of a launch.
struct ThreadPlace {
    std::array<uint32_t, 3> block = {};
    std::array<uint32_t, 3> thread = {};
    bool operator==(const ThreadPlace&) const = default;
};

/// The first thread that caused the diagnostic with this code and range.
struct Culprit {
    Code code = {};
    SourceRange range;
    ThreadPlace thread;
};

enum class ProbeKind : uint8_t {
    Value,     ///< a declaration or an assignment
    Condition, ///< of an `if` or a `switch`
    Return,
    Loop,      ///< each iteration; its value is the variable that a `for` steps
    Statement, ///< any other, or the start of a loop; it has no value
};

/// What the Probe instructions with one immediate stand for.
struct ProbeSite {
    static constexpr char placeholder = '%';

    ProbeKind kind = ProbeKind::Statement;
    SourceRange range;
    std::string name;
    /// The value as text, with a placeholder for each scalar: "{origin = (%, %), depth = %}".
    std::string pattern;
    std::vector<Scalar> scalars;
};

using ProbeSites = std::vector<ProbeSite>;

} // namespace slanglens::ir
