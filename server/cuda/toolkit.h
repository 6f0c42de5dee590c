#pragma once

// Where CUDA's files may be. Only the user's environment is asked, never a project.

#include <filesystem>
#include <vector>

namespace slanglens::cuda {

/// The folders that may hold NVRTC, best first.
std::vector<std::filesystem::path> libraryFolders();

/// The folders of the headers that were installed with the libraries in this one.
std::vector<std::string> headerFolders(const std::filesystem::path& libraryFolder);

} // namespace slanglens::cuda
