#pragma once

// The tables that the indexer writes at build time.

#include <cstdint>
#include <span>
#include <string_view>

namespace slanglens::library {

struct IndexedFile {
    std::string_view path;
    std::string_view text;
};

/// The bytes of one top-level declaration.
struct Piece {
    uint32_t file;
    uint32_t begin;
    uint32_t end;
};

/// Sorted names. Those of name `i` are `pieces[starts[i]]` up to `pieces[starts[i + 1]]`.
struct Table {
    std::span<const std::string_view> names;
    std::span<const uint32_t> starts;
    std::span<const Piece> pieces;
};

extern const std::span<const IndexedFile> indexedFiles;
extern const Table declarationTable;
extern const Table extensionTable;

} // namespace slanglens::library
