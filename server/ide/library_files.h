#pragma once

// The library is inside the executable. An editor is shown copies of its files.

#include "base/source.h"

namespace slanglens::ide {

/// A user's file's own path. For one of the library's, that of a copy in the cache folder, which this writes if need
/// be.
std::string pathOnDisk(const SourceFile& file);
bool isLibraryCopy(const std::string& path);

} // namespace slanglens::ide
