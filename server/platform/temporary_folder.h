#pragma once

#include <filesystem>

namespace slanglens::platform {

/// Only its owner can read it, and it is removed with all that it holds.
class TemporaryFolder {
public:
    /// The first one of a process removes those that are abandoned.
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    /// Empty if none could be made.
    std::filesystem::path path;

private:
    /// Shows that the folder is in use. The system releases it however the process ends.
    int lock_ = -1;
};

/// Removes this user's temporary folders whose process was killed.
void removeAbandonedFolders();

} // namespace slanglens::platform
