#pragma once

#include "base/diagnostic.h"
#include "run/values.h"

namespace slanglens::run {

struct Inference {
    LaunchSyntax launch;
    /// Something was added to what the user wrote.
    bool isInferred = false;
    /// The inputs whose values were made up and may steer the kernel: tensors of integers, and floating-point data.
    std::vector<std::string> madeUpIndices;
    std::vector<std::string> madeUpReals;
    /// Such code may take it that all the lanes of a wave load one index.
    bool usesWaves = false;
};

/// Completes a launch from how the simplified module, which has no checks yet, uses its arguments. Its trial runs on
/// the CPU take at most `seconds` together.
Inference infer(const ir::Module& module, uint32_t entry, const LaunchSyntax& written, const ValueContext& context,
                double seconds);

/// Turns a finding that made-up values may have caused into a warning that says what to supply.
void qualify(Diagnostics& findings, const Inference& inference);

} // namespace slanglens::run
