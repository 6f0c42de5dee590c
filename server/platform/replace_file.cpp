#include "base/text.h"
#include "platform/files.h"
#include "platform/posix.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <filesystem>

#include <fcntl.h>
#include <sys/stat.h>

namespace slanglens::platform {
namespace {

namespace fs = std::filesystem;

using Pieces = std::span<const std::string_view>;

constexpr int maxLinks = 40;

bool writePieces(const Descriptor& file, Pieces pieces) {
    const auto writeSome = [&](std::string_view rest) { return write(file.number, rest.data(), rest.size()); };
    return file && std::ranges::all_of(pieces, [&](auto piece) { return writeAll(piece, writeSome); });
}

/// The file need not exist.
fs::path behindLinks(fs::path path) {
    std::error_code error;
    for (int links = 0; links < maxLinks && fs::is_symlink(path, error); ++links)
        path = path.parent_path() / fs::read_symlink(path, error);
    return path;
}

/// Where the file system allows, the file has no name until it is whole, so a process that is killed leaves nothing.
bool writeNew(const fs::path& path, Pieces pieces, const struct stat* model) {
    const int unnamed = open((path.parent_path() / ".").c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    Descriptor file(unnamed >= 0 ? unnamed : open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (file && model) {
        // Only root may give a file away, and anyone else's is rightly theirs.
        [[maybe_unused]] const int refusal =
            fchown(file.number, geteuid() == 0 ? model->st_uid : geteuid(), model->st_gid);
        fchmod(file.number, model->st_mode);
    }
    // The old contents go only once the new ones are on the disk.
    return writePieces(file, pieces) && (!model || fdatasync(file.number) == 0) &&
           (unnamed < 0 || linkat(AT_FDCWD, concat("/proc/self/fd/", unnamed).c_str(), AT_FDCWD, path.c_str(),
                                  AT_SYMLINK_FOLLOW) == 0) &&
           close(file.release()) == 0;
}

/// Returns the error number, or 0.
int replace(const std::string& path, Pieces pieces) {
    struct stat old{};
    const bool exists = stat(path.c_str(), &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return writePieces(Descriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC)), pieces) ? 0 : errno;
    if (exists ? access(path.c_str(), W_OK) != 0 : errno != ENOENT)
        return errno;
    static std::atomic<uint64_t> count = 0;
    const fs::path target = behindLinks(path);
    const fs::path staged = target.parent_path() / concat(".slanglens-", getpid(), '-', count++, ".partial");
    if (writeNew(staged, pieces, exists ? &old : nullptr) && std::rename(staged.c_str(), target.c_str()) == 0)
        return 0;
    const int error = errno;
    unlink(staged.c_str());
    return error;
}

} // namespace

std::string replaceFile(const std::string& path, Pieces pieces) {
    // A limit on the size of files would otherwise end the process without a word.
    std::signal(SIGXFSZ, SIG_IGN);
    const int error = replace(path, pieces);
    return error == 0 ? "" : std::generic_category().message(error);
}

} // namespace slanglens::platform
