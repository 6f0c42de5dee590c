#pragma once

#include "syntax/record.h"
#include "syntax/unit.h"

#include <optional>

namespace slanglens::syntax {

/// The tokens of `record.files[0]`, without an End. Fills in the rest of `record`.
std::vector<Token> preprocess(Record& record, const ParseOptions& options);

struct Excerpt {
    std::vector<Token> tokens;
    std::vector<Place> inactive;
    std::vector<Problem> problems;
    /// The active directives other than conditionals. They were passed over, as the record has what they do.
    std::vector<Place> directives;
};

/// Preprocesses a part of `file`, which is the record's main file after `splice`, under the record's macros.
/// Gives nothing if the part cannot be read alone.
std::optional<Excerpt> preprocessExcerpt(const Record& record, const SourcePointer& file, Place part, Splice splice);

} // namespace slanglens::syntax
