#include "platform/temporary_folder.h"

#include "base/text.h"
#include "platform/files.h"
#include "platform/posix.h"

#include <cstdlib>
#include <mutex>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

namespace slanglens::platform {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view prefix = "slanglens-tensors-";
constexpr std::string_view randomPart = "XXXXXX";
/// Another process may take a new folder for abandoned before it is locked, or add a file to one that is being removed.
constexpr int tries = 3;

/// A descriptor that holds the lock of this user's folder; -1 if another holds it.
int lockFolder(const fs::path& folder) {
    Descriptor file(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    struct stat status{};
    const bool isLocked = file && flock(file.number, LOCK_EX | LOCK_NB) == 0 && fstat(file.number, &status) == 0;
    return isLocked && status.st_uid == geteuid() && status.st_nlink != 0 ? file.release() : -1;
}

void removeFolder(const fs::path& folder) {
    std::error_code error;
    for (int tried = 0; tried == 0 || (error && tried < tries); ++tried)
        fs::remove_all(folder, error);
}

} // namespace

TemporaryFolder::TemporaryFolder() {
    static std::once_flag isSwept;
    std::call_once(isSwept, removeAbandonedFolders);
    std::error_code error;
    const fs::path parent = fs::temp_directory_path(error);
    for (int tried = 0; !error && lock_ < 0 && tried < tries; ++tried) {
        std::string name = (parent / concat(prefix, randomPart)).string();
        if (mkdtemp(name.data()) && (lock_ = lockFolder(name)) >= 0)
            path = name;
    }
}

TemporaryFolder::~TemporaryFolder() {
    if (const Descriptor lock(lock_); lock)
        removeFolder(path);
}

void removeAbandonedFolders() {
    std::error_code ignored;
    for (const fs::path& folder : listFolder(fs::temp_directory_path(ignored))) {
        const std::string name = folder.filename().string();
        if (name.starts_with(prefix) && name.size() == prefix.size() + randomPart.size())
            if (const Descriptor lock(lockFolder(folder)); lock)
                removeFolder(folder);
    }
}

} // namespace slanglens::platform
