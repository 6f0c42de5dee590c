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
};

/// Preprocesses bytes [begin, end) of a version of the main file, under the macros that `record` has at `begin`.
/// Gives nothing if they have a problem, or could affect the text after them.
std::optional<Excerpt> preprocessExcerpt(const Record& record, const SourcePointer& file, uint32_t begin, uint32_t end);

} // namespace slanglens::syntax
