#pragma once

// What directives mean: the files that they name, and macros.

#include "ide/session.h"

namespace slanglens::ide {

/// The name in an `import`, `__include`, `implementing` or `#include`, and the file that it means.
struct FileLink {
    SourceRange range;
    SourcePointer target;
};

/// In every file that the root reaches.
std::vector<FileLink> allFileLinks(const workspace::Root& root);
/// In the view's file, in order.
std::vector<FileLink> fileLinks(const View& view);

/// Those that are defined at the offset.
std::vector<syntax::MacroInfo> macrosAt(const View& view, uint32_t offset);
/// The macro that the word at the offset names.
std::optional<syntax::MacroInfo> macroAt(const View& view, uint32_t offset);

} // namespace slanglens::ide
