#pragma once

#include "ide/symbols.h"

namespace slanglens::ide {

/// One of `edits`, `macro` and `searchPath` is set. The last two are for the project file.
struct QuickFix {
    std::string title;
    Diagnostic cause;
    std::vector<TextEdit> edits;
    std::optional<syntax::MacroDefinition> macro;
    std::string searchPath;
};

/// For those of the file's diagnostics that touch the range.
std::vector<QuickFix> quickFixes(Session& session, SymbolIndex& symbols, const SourceRange& range,
                                 const Diagnostics& diagnostics);

} // namespace slanglens::ide
