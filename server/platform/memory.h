#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

namespace slanglens::platform {

/// What this process could still take: the least that the machine, its control groups and its own limits leave.
/// /proc and /sys are read under `root`.
uint64_t freeMemoryBytes(const std::filesystem::path& root = "/");

/// Below this size, an allocation is not worth a look at the free memory.
constexpr uint64_t largeAllocationBytes = 16 << 20;

/// For memory that grows with a launch. Throws std::bad_alloc where the system would grant it, and later kill a
/// process.
std::vector<std::byte> zeroedBytes(uint64_t size);

/// If the machine runs out of memory even so, this process is the one to end.
void offerToBeKilledFirst();

/// The bytes of a regular file, which are read only where they are looked at.
class MappedFile {
public:
    /// Throws std::system_error.
    explicit MappedFile(const std::filesystem::path& path);
    MappedFile(const MappedFile&) = delete;
    MappedFile& operator=(const MappedFile&) = delete;
    ~MappedFile();

    std::string_view bytes() const { return bytes_; }

private:
    std::string_view bytes_;
};

} // namespace slanglens::platform
