#pragma once

// Help inside `@run` and `@expect` lines.

#include "ide/completion.h"
#include "run/job.h"

namespace slanglens::ide {

/// A warning for each function, derivative, argument or result that those lines name and the program lacks.
const Diagnostics& checkLaunchNames(const View& view);

/// What could stand in place of the word. None if it is not in such a line.
std::optional<std::vector<Candidate>> completeLaunch(Session& session, const SourceRange& word);

/// Edits that make the values that a run changed the expectations of its `@run` line, or of a new one.
std::vector<TextEdit> writeExpectations(const SourcePointer& file, std::optional<uint32_t> commentLine,
                                        const run::Report& report);

} // namespace slanglens::ide
