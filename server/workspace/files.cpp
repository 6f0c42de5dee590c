#include "workspace/files.h"

#include "base/text.h"
#include "platform/files.h"

#include <filesystem>
#include <optional>
#include <system_error>
#include <utf8.h>
#include <utility>

namespace slanglens::workspace {
namespace {

namespace fs = std::filesystem;

constexpr uintmax_t maxFileMebibytes = 256;

/// The bytes start with a byte order mark.
std::optional<std::string> decodeUtf16(std::string_view bytes) {
    const size_t high = bytes.starts_with('\xFF');
    std::u16string units;
    for (bytes.remove_prefix(2); bytes.size() >= 2; bytes.remove_prefix(2))
        units += static_cast<char16_t>(static_cast<uint8_t>(bytes[high]) << 8 | static_cast<uint8_t>(bytes[1 - high]));
    try {
        return bytes.empty() ? std::optional(utf8::utf16to8(units)) : std::nullopt;
    } catch (const utf8::exception&) {
        return std::nullopt;
    }
}

std::optional<std::string> readBytes(const std::string& path, std::string& problem) {
    std::error_code error;
    if (fs::file_size(path, error) <= maxFileMebibytes << 20 || error)
        return platform::readFile(path, problem);
    problem = concat("Larger than the limit of ", maxFileMebibytes, " MiB");
    return std::nullopt;
}

std::pair<uintmax_t, int64_t> stampOf(const std::string& path) {
    std::error_code missing;
    return {fs::file_size(path, missing), fs::last_write_time(path, missing).time_since_epoch().count()};
}

std::string realPath(const fs::path& path) {
    std::error_code error;
    const fs::path real = fs::weakly_canonical(path, error);
    return (error ? path : real).string();
}

SourcePointer readFromDisk(File& file) {
    file.stamp = stampOf(file.path);
    // Only a regular file has a size.
    file.isOnDisk = file.stamp.first != static_cast<uintmax_t>(-1);
    return readSource(file.path, file.problem);
}

SourcePointer nextVersion(const File& file, std::string text) {
    return file.source ? std::make_shared<SourceFile>(*file.source, std::move(text))
                       : std::make_shared<SourceFile>(file.path, std::move(text));
}

} // namespace

SourcePointer readSource(const std::string& path, std::string& problem) {
    std::optional<std::string> text = readBytes(path, problem);
    if (!text)
        return nullptr;
    if (text->starts_with("\xFF\xFE") || text->starts_with("\xFE\xFF"))
        text = decodeUtf16(*text);
    else if (text->starts_with("\xEF\xBB\xBF"))
        text->erase(0, 3);
    if (!text) {
        problem = "Not valid UTF-16, although it starts as such";
        return nullptr;
    }
    constexpr size_t sampleSize = 64;
    if (text->find('\0') < sampleSize) {
        problem = "Not text in UTF-8, or in UTF-16 with a byte order mark; save it as UTF-8";
        return nullptr;
    }
    return std::make_shared<SourceFile>(path, std::move(*text));
}

std::string folderOf(const std::string& path) { return fs::path(path).parent_path().string(); }

File& FileStore::get(const std::string& path) {
    if (const auto known = byPath_.find(path); known != byPath_.end())
        return *known->second;
    std::error_code ignored;
    const fs::path absolute = fs::absolute(path, ignored);
    const std::string real = realPath(absolute);
    File* file = byPath_[real];
    if (!file) {
        // Users know a file by the links they took to it, but ".." after a link cannot be cancelled on paper.
        const fs::path tidy = absolute.lexically_normal();
        file = &files_.emplace_back(File{tidy == absolute || realPath(tidy) == real ? tidy.string() : real});
        file->source = readFromDisk(*file);
    }
    byPath_[real] = file;
    byPath_[path] = file;
    return *file;
}

void FileStore::setBuffer(const std::string& path, std::string text) {
    File& file = get(path);
    file.isBuffer = true;
    if (!file.source || file.source->text() != text)
        replace(file, nextVersion(file, std::move(text)));
}

void FileStore::closeBuffer(const std::string& path) {
    File& file = get(path);
    file.isBuffer = false;
    reread(file);
}

void FileStore::refresh() {
    for (File& file : files_)
        if (!file.isBuffer && file.stamp != stampOf(file.path))
            reread(file);
}

void FileStore::reread(File& file) {
    const std::string oldProblem = std::exchange(file.problem, {});
    SourcePointer source = readFromDisk(file);
    if (source && file.source ? source->text() != file.source->text()
                              : source != file.source || file.problem != oldProblem)
        replace(file, std::move(source));
}

void FileStore::replace(File& file, SourcePointer source) {
    file.source = std::move(source);
    changed_.insert(&file);
}

FileStore::Trial::Trial(FileStore& store, const std::string& path, std::string text)
    : store_(store), file_(store.get(path)), original_(file_.source) {
    store_.replace(file_, nextVersion(file_, std::move(text)));
}

std::vector<File*> FileStore::takeChanged() { return std::exchange(changed_, {}).values(); }

} // namespace slanglens::workspace
