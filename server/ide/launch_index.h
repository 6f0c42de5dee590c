#pragma once

#include "run/comments.h"

#include <optional>

namespace slanglens::ide {

/// The `@run` and `@expect` lines of one file, and what is wrong with them. An edit elsewhere only moves them.
struct LaunchIndex {
    SourcePointer file;
    std::vector<run::RunComment> comments;
    /// In how they are written.
    Diagnostics mistakes;
    /// What they name and the program lacks, and the Root::declarationsRevision() for which that holds.
    Diagnostics missingNames;
    std::optional<uint64_t> namesRevision;

    void follow(const SourcePointer& newFile);
};

} // namespace slanglens::ide
