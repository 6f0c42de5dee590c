#include "ide/library_files.h"

#include "base/map.h"
#include "base/text.h"
#include "library/library.h"
#include "platform/files.h"

namespace slanglens::ide {
namespace {

namespace fs = std::filesystem;

fs::path copiesFolder() { return platform::cacheFolder() / "library"; }

} // namespace

std::string pathOnDisk(const SourceFile& file) {
    if (!library::isLibraryFile(file))
        return file.path();
    // Servers of different versions share the cache.
    const uint64_t version = ankerl::unordered_dense::hash<std::string>()(file.text());
    const fs::path copy = copiesFolder() / concat(version) / fs::path(file.path()).filename();
    std::string problem;
    if (!platform::cacheFolder().empty() && platform::readFile(copy, problem) != file.text()) {
        std::error_code ignored;
        fs::create_directories(copy.parent_path(), ignored);
        const std::string_view text = file.text();
        platform::replaceFile(copy, {&text, 1});
    }
    return copy.string();
}

bool isLibraryCopy(const std::string& path) { return fs::path(path).parent_path().parent_path() == copiesFolder(); }

} // namespace slanglens::ide
