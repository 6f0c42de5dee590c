#pragma once

#include "base/diagnostic.h"

#include <string>
#include <vector>

namespace slanglens::cli {

struct InputFile {
    std::string path;
    /// The user named it, and not just a folder above it.
    bool isNamed = false;
};

/// The named files, and the .slang files under the named folders, without those that are hidden or that git ignores.
std::vector<InputFile> findInputs(const std::vector<std::string>& paths, Diagnostics& diagnostics);

/// Relative to the working folder, if the file lies under it.
std::string displayPath(const std::string& path);

} // namespace slanglens::cli
