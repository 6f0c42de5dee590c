// An entry is a checksum, the key, a zero byte and the image. The key is compared whole, so a
// collision of hashes gives a miss and never another kernel's code.

#include "cuda/cache.h"

#include "base/map.h"
#include "base/text.h"
#include "platform/files.h"

#include <algorithm>

namespace slanglens::cuda {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t shelfCount = 128;
constexpr size_t entriesPerShelf = 16;

uint64_t hashOf(std::string_view bytes) { return ankerl::unordered_dense::hash<std::string_view>{}(bytes); }

std::string checksum(std::string_view bytes) { return concat(hashOf(bytes), '\n'); }

/// Empty if there is no cache.
fs::path entryPath(std::string_view key) {
    const fs::path root = platform::cacheFolder();
    const uint64_t hash = hashOf(key);
    return root.empty() ? root : root / "nvrtc" / concat(hash % shelfCount) / concat(hash);
}

void dropOldestIfFull(const fs::path& shelf) {
    std::error_code ignored;
    const std::vector<fs::path> entries = platform::listFolder(shelf);
    const auto timeOf = [&](const fs::path& entry) { return fs::last_write_time(entry, ignored); };
    if (entries.size() >= entriesPerShelf)
        fs::remove(*std::ranges::min_element(entries, {}, timeOf), ignored);
}

} // namespace

std::optional<std::string> findCached(std::string_view key) {
    std::string problem;
    const std::string entry = platform::readFile(entryPath(key), problem).value_or("");
    const std::string_view rest = std::string_view(entry).substr(entry.find('\n') + 1);
    if (!entry.starts_with(checksum(rest)) || !rest.starts_with(concat(key, '\0')))
        return std::nullopt;
    return std::string(rest.substr(key.size() + 1));
}

void storeCached(std::string_view key, std::string_view image) {
    const fs::path path = entryPath(key);
    std::error_code error;
    fs::create_directories(path.parent_path(), error);
    if (error)
        return;
    dropOldestIfFull(path.parent_path());
    const std::string content = concat(key, '\0', image);
    const std::string sum = checksum(content);
    const std::string_view pieces[] = {sum, content};
    platform::replaceFile(path.string(), pieces);
}

} // namespace slanglens::cuda
