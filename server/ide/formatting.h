#pragma once

#include "base/diagnostic.h"

namespace slanglens::ide {

/// One small edit for each run of white space that formatting changes and that ends in the range, so that cursors and
/// results keep their places.
std::vector<TextEdit> formattingEdits(const SourceRange& range, uint32_t tabSize, bool usesTabs);

} // namespace slanglens::ide
