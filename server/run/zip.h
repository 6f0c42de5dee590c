#pragma once

// As much of the zip format as .npz files use, over zlib. conda-forge has no zip library that links statically.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace slanglens::run {

struct ZipMember {
    std::string name;
    /// Points into the archive.
    std::string_view stored;
    uint64_t size = 0;
    uint32_t checksum = 0;
    bool isDeflated = false;

    /// Its first `count` bytes, which lie in `room` if they had to be inflated. Nothing if it is damaged.
    std::optional<std::string_view> extract(uint64_t count, std::vector<std::byte>& room) const;
};

/// Nothing if the archive is damaged.
std::optional<std::vector<ZipMember>> listZip(std::string_view archive);

/// Of up to eight bytes.
uint64_t littleEndian(std::string_view bytes);

} // namespace slanglens::run
