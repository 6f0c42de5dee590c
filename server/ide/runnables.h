#pragma once

// What can be run in a file. Nothing here runs it.

#include "ide/session.h"
#include "run/comments.h"
#include "run/job.h"

namespace slanglens::ide {

struct Runnable {
    /// The text of an `@run` line, or the head of a function.
    SourceRange range;
    /// "Run", "Run .bwd", "Check gradients"
    std::string title;
    /// For a menu, where the place does not say what runs: "Run square.bwd".
    std::string fullTitle;
    run::Task task = run::Task::Run;
    /// As in a run::Job: one of the two is set.
    std::optional<uint32_t> commentLine;
    std::string launch;
    /// It runs a kernel or a derivative of one, whose cost can be measured.
    bool isKernel = false;
};

/// A CUDA kernel, a compute entry point or a PyTorch entry point.
bool isEntryPoint(const sema::Decl& function);

/// "square", "Shapes.area". Empty for what a launch cannot name.
std::string launchNameOf(const sema::Decl& function);
/// Each place where the launch gives this name a value, as in `f(name = 1)`, other than as a field.
std::vector<SourceRange> argumentsNamed(const run::RunComment& comment, Name name);

/// Those that begin in the part: of each `@run` line and entry point, and each differentiable function's gradient
/// check.
std::vector<Runnable> runnables(const View& view, const SourceRange& part);
/// Those of the `@run` line at the offset, or of the function there: its `@run` lines, and then its own.
std::vector<Runnable> runnablesAt(const View& view, uint32_t offset);

/// Where the file's `@run` and `@expect` lines name a function, a parameter or a global.
std::vector<SourceRange> mentionsInLaunches(const View& view, const sema::Decl& decl);

} // namespace slanglens::ide
