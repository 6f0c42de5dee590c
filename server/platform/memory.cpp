#include "platform/memory.h"

#include "platform/posix.h"

#include <algorithm>
#include <atomic>
#include <fstream>
#include <new>
#include <optional>
#include <string>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>

namespace slanglens::platform {
namespace {

namespace fs = std::filesystem;

/// Left for all the small allocations that nothing counts.
constexpr uint64_t reserveBytes = 2 * largeAllocationBytes;
constexpr uintptr_t hugePageBytes = 2 << 20;

/// The number that follows `key` in a file of the kernel's; with no key, the number that the file holds.
std::optional<uint64_t> numberIn(const fs::path& file, std::string_view key = {}) {
    std::ifstream stream(file);
    for (std::string word; word != key && stream >> word;) {
    }
    uint64_t number = 0;
    return stream >> number ? std::optional(number) : std::nullopt;
}

uint64_t leftOf(uint64_t limit, uint64_t used) { return limit - std::min(limit, used); }

/// The names differ between the two versions of control groups.
struct GroupFiles {
    const char* mount;
    const char* limit;
    const char* usage;
    std::string cachePrefix;
};

/// A limit may be on any folder above the group. In a container, the mount itself is the group.
uint64_t freeInGroup(const fs::path& root, const GroupFiles& files, const fs::path& group) {
    const fs::path folder = root / files.mount / group;
    const uint64_t above = group.empty() ? UINT64_MAX : freeInGroup(root, files, group.parent_path());
    const std::optional<uint64_t> limit = numberIn(folder / files.limit);
    if (!limit)
        return above;
    // The kernel gives up cached files before it kills.
    uint64_t used = numberIn(folder / files.usage).value_or(0);
    for (const char* cache : {"active_file", "inactive_file"})
        used = leftOf(used, numberIn(folder / "memory.stat", files.cachePrefix + cache).value_or(0));
    return std::min(above, leftOf(*limit, used));
}

uint64_t freeInGroups(const fs::path& root) {
    const GroupFiles first{"sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"};
    const GroupFiles second{"sys/fs/cgroup", "memory.max", "memory.current", ""};
    uint64_t least = UINT64_MAX;
    std::ifstream groups(root / "proc/self/cgroup");
    for (std::string number, controllers, path;
         getline(groups, number, ':') && getline(groups, controllers, ':') && getline(groups, path);)
        if (controllers.empty() || controllers == "memory")
            least = std::min(least,
                             freeInGroup(root, controllers.empty() ? second : first, fs::path(path).relative_path()));
    return least;
}

} // namespace

uint64_t freeMemoryBytes(const fs::path& root) {
    uint64_t least = freeInGroups(root);
    if (const std::optional<uint64_t> kibibytes = numberIn(root / "proc/meminfo", "MemAvailable:"))
        least = std::min(least, *kibibytes << 10);
    for (const auto& [resource, key] : {std::pair(RLIMIT_AS, "VmSize:"), std::pair(RLIMIT_DATA, "VmData:")})
        if (rlimit limit{}; getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
            least = std::min(least, leftOf(limit.rlim_cur, numberIn(root / "proc/self/status", key).value_or(0) << 10));
    return least;
}

std::vector<std::byte> zeroedBytes(uint64_t size) {
    static std::atomic<uint64_t> sinceLastLook = 0;
    if (size >= largeAllocationBytes || (sinceLastLook += size) >= largeAllocationBytes) {
        sinceLastLook = 0;
        if (size > leftOf(freeMemoryBytes(), reserveBytes))
            throw std::bad_alloc();
    }
    std::vector<std::byte> bytes;
    bytes.reserve(size);
    // A fault for each small page would take longer than most kernels do.
    if (size >= 2 * hugePageBytes) {
        const uintptr_t skipped = -reinterpret_cast<uintptr_t>(bytes.data()) % hugePageBytes;
        madvise(bytes.data() + skipped, (size - skipped) / hugePageBytes * hugePageBytes, MADV_HUGEPAGE);
    }
    bytes.resize(size);
    return bytes;
}

void offerToBeKilledFirst() { std::ofstream("/proc/self/oom_score_adj") << 1000; }

MappedFile::MappedFile(const fs::path& path) {
    const uintmax_t size = fs::file_size(path);
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    const void* start = file && size != 0 ? mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.number, 0) : nullptr;
    if (!file || start == MAP_FAILED)
        throw std::system_error(errno, std::generic_category());
    bytes_ = {static_cast<const char*>(start), size};
}

MappedFile::~MappedFile() {
    if (!bytes_.empty())
        munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

} // namespace slanglens::platform
