#pragma once

#include "base/map.h"
#include "base/source.h"

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

namespace slanglens::workspace {

/// A path that something has asked for. It need not exist: a file that appears there later changes the answer.
struct File {
    /// Absolute, and spelled as it was first reached.
    std::string path;
    /// Null if it cannot be read, and `problem` then says why.
    SourcePointer source;
    std::string problem;
    /// There is a regular file there, whether or not it can be read.
    bool isOnDisk = false;
    /// The text is an editor's, and the disk is not looked at.
    bool isBuffer = false;
    /// The size and time of change on disk.
    std::pair<uintmax_t, int64_t> stamp;

    std::string whyUnreadable() const { return "cannot read '" + path + "': " + problem; }
};

/// The text of files, in UTF-8. All the paths that lead to one file give one File, which lives as long as the store.
class FileStore {
public:
    File& get(const std::string& path);
    void setBuffer(const std::string& path, std::string text);
    void closeBuffer(const std::string& path);
    /// Reads again whatever has changed on disk.
    void refresh();
    /// The files whose text has changed since the last call.
    std::vector<File*> takeChanged();

    /// Gives a file another text for as long as it lives, to ask what would be if the user had typed that.
    class Trial {
    public:
        Trial(FileStore& store, const std::string& path, std::string text);
        Trial(const Trial&) = delete;
        Trial& operator=(const Trial&) = delete;
        ~Trial() { store_.replace(file_, original_); }

    private:
        FileStore& store_;
        File& file_;
        SourcePointer original_;
    };

private:
    void replace(File& file, SourcePointer source);
    void reread(File& file);

    std::deque<File> files_;
    Map<std::string, File*> byPath_;
    Set<File*> changed_;
};

/// Reads a file as UTF-8, without its byte order mark. On failure it gives null and sets `problem`.
SourcePointer readSource(const std::string& path, std::string& problem);

/// The folder that holds `path`.
std::string folderOf(const std::string& path);

} // namespace slanglens::workspace
