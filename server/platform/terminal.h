#pragma once

// The standard streams.

#include <span>
#include <string_view>

namespace slanglens::platform {

/// Waits for standard input, and takes what has arrived. Returns how many bytes; 0 at its end.
size_t readInput(std::span<char> buffer);

bool isOutputTerminal();
bool isErrorOutputTerminal();

/// The terminal columns that UTF-8 text takes.
size_t displayWidth(std::string_view text);

} // namespace slanglens::platform
