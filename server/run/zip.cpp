#include "run/zip.h"

#include "platform/memory.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <stdexcept>

namespace slanglens::run {
namespace {

constexpr std::string_view directoryEntry = "PK\1\2";
constexpr std::string_view directoryEnd = "PK\5\6";
constexpr std::string_view wideDirectoryEnd = "PK\6\6";
/// The most that deflating can shrink data by.
constexpr uint64_t maxDeflation = 1032;
/// In a 32-bit field: the number is in a Zip64 record.
constexpr uint64_t seeWideField = UINT32_MAX;

/// Throws std::out_of_range past the end.
uint64_t number(std::string_view record, uint64_t offset, size_t size) {
    if (offset + size > record.size())
        throw std::out_of_range("zip record");
    return littleEndian(record.substr(offset, size));
}

std::string_view wideFields(std::string_view extras) {
    while (!extras.empty() && number(extras, 0, 2) != 1)
        extras = extras.substr(4 + number(extras, 2, 2));
    return extras.empty() ? extras : extras.substr(4);
}

/// Reads the entry that starts `directory`, and steps past it.
ZipMember takeMember(std::string_view archive, std::string_view& directory) {
    const uint64_t nameLength = number(directory, 28, 2);
    const uint64_t extrasLength = number(directory, 30, 2);
    std::string_view wide = wideFields(directory.substr(46 + nameLength, extrasLength));
    const auto widened = [&](uint64_t offset) {
        if (const uint64_t narrow = number(directory, offset, 4); narrow != seeWideField)
            return narrow;
        const uint64_t value = number(wide, 0, 8);
        wide.remove_prefix(8);
        return value;
    };
    const uint64_t size = widened(24);
    const uint64_t storedSize = widened(20);
    const std::string_view local = archive.substr(widened(42));
    ZipMember member{.name = std::string(directory.substr(46, nameLength)),
                     .stored = local.substr(30 + number(local, 26, 2) + number(local, 28, 2), storedSize),
                     .size = size,
                     .checksum = static_cast<uint32_t>(number(directory, 16, 4)),
                     .isDeflated = number(directory, 10, 2) == Z_DEFLATED};
    directory = directory.substr(46 + nameLength + extrasLength + number(directory, 32, 2));
    return member;
}

std::string_view inflateInto(std::vector<std::byte>& bytes, std::string_view stored) {
    const uint64_t size = bytes.size();
    z_stream stream{.next_in = reinterpret_cast<const Bytef*>(stored.data()),
                    .next_out = reinterpret_cast<Bytef*>(bytes.data())};
    for (int status = inflateInit2(&stream, -MAX_WBITS); status == Z_OK; status = inflate(&stream, Z_NO_FLUSH)) {
        stream.avail_in = static_cast<uInt>(std::min<uint64_t>(stored.size() - stream.total_in, UINT32_MAX));
        stream.avail_out = static_cast<uInt>(std::min<uint64_t>(size - stream.total_out, UINT32_MAX));
    }
    inflateEnd(&stream);
    return {reinterpret_cast<const char*>(bytes.data()), stream.total_out};
}

} // namespace

std::optional<std::string_view> ZipMember::extract(uint64_t count, std::vector<std::byte>& room) const {
    if (size / (isDeflated ? maxDeflation : 1) > stored.size())
        return std::nullopt;
    if (isDeflated)
        room = platform::zeroedBytes(count);
    const std::string_view bytes = isDeflated ? inflateInto(room, stored) : stored.substr(0, count);
    if (bytes.size() != count ||
        (count == size && crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), count) != checksum))
        return std::nullopt;
    return bytes;
}

std::optional<std::vector<ZipMember>> listZip(std::string_view archive) {
    try {
        uint64_t start = number(archive.substr(archive.rfind(directoryEnd)), 16, 4);
        if (start == seeWideField)
            start = number(archive.substr(archive.rfind(wideDirectoryEnd)), 48, 8);
        std::vector<ZipMember> members;
        for (std::string_view directory = archive.substr(start); directory.starts_with(directoryEntry);)
            members.push_back(takeMember(archive, directory));
        return members;
    } catch (const std::out_of_range&) {
        return std::nullopt;
    }
}

uint64_t littleEndian(std::string_view bytes) {
    uint64_t value = 0;
    for (size_t i = bytes.size(); i-- > 0;)
        value = value << 8 | static_cast<unsigned char>(bytes[i]);
    return value;
}

} // namespace slanglens::run
