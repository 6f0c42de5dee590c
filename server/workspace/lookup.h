#pragma once

// Where the file that a directive names may be. The rules are slangc's.

#include "syntax/tree.h"

#include <string>
#include <vector>

namespace slanglens::workspace {

/// The relative paths that an `import`, `__include` or `implementing` may mean, best first.
std::vector<std::string> spellingsOf(const syntax::Decl& directive);

/// Each spelling beside `fromPath` and then in each search path, best first.
std::vector<std::string> candidatePaths(const std::vector<std::string>& spellings, const std::string& fromPath,
                                        const std::vector<std::string>& searchPaths);

/// The folder of `path`, and each one above it.
std::vector<std::string> foldersAbove(const std::string& path);

/// The folders of Slang modules that SlangPy has installed: in the active Python environment, and in a `.venv` or
/// `venv` above `path`. No program is run to find them.
std::vector<std::string> slangpyFolders(const std::string& path);

} // namespace slanglens::workspace
