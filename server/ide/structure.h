#pragma once

// How the text nests.

#include "ide/session.h"

namespace slanglens::ide {

/// Folding hides the lines after the first, up to and with the last.
struct Fold {
    uint32_t firstLine = 0;
    uint32_t lastLine = 0;
    bool isComment = false;
};

/// Brackets, comments and the branches of `#if`, in order.
std::vector<Fold> folds(Session& session, const std::string& path);

/// The declarations, statements and expressions around the offset, from the whole file down to one word.
std::vector<SourceRange> enclosingRanges(const View& view, uint32_t offset);

} // namespace slanglens::ide
