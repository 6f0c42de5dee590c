#pragma once

#include <span>
#include <string>

namespace slanglens::platform {

/// Waits for standard input, and takes what has arrived. Returns how many bytes; 0 at its end.
size_t readInput(std::span<char> buffer);

bool isErrorOutputTerminal();

/// Whether the path fits a shell pattern, in which `*` also crosses folders.
bool matchesPattern(const std::string& pattern, const std::string& path);

} // namespace slanglens::platform
