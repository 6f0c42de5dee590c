#include "base/name.h"

#include "base/arena.h"
#include "base/map.h"

#include <mutex>

namespace slanglens {
namespace {

constexpr uint32_t chunkBits = 12;
constexpr uint32_t chunkSize = 1U << chunkBits;

// Chunks never move, so reading a name takes no lock.
std::string_view* chunks[1U << 16];

struct NameTable {
    std::mutex mutex;
    Arena arena;
    Map<std::string_view, uint32_t> ids;
};

} // namespace

Name::Name(std::string_view text) {
    if (text.empty())
        return;
    static NameTable& table = *new NameTable;
    const std::lock_guard lock(table.mutex);
    if (const auto found = table.ids.find(text); found != table.ids.end()) {
        id_ = found->second;
        return;
    }
    id_ = static_cast<uint32_t>(table.ids.size()) + 1;
    std::string_view*& chunk = chunks[id_ >> chunkBits];
    if (!chunk)
        chunk = table.arena.array<std::string_view>(chunkSize).data();
    const std::string_view stored = table.arena.copyText(text);
    chunk[id_ % chunkSize] = stored;
    table.ids.emplace(stored, id_);
}

std::string_view Name::text() const { return id_ ? chunks[id_ >> chunkBits][id_ % chunkSize] : std::string_view(); }

} // namespace slanglens
