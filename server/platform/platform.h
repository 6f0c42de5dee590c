#pragma once

// What the commands need of the operating system beyond standard C++.

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace slanglens::platform {

/// Runs `work` on `count` threads whose stacks suit deeply nested programs, and waits for them.
void runOnLargeStacks(unsigned count, const std::function<void()>& work);

/// Flushes the output and leaves without running destructors.
[[noreturn]] void exitNow(int status);

bool isOutputTerminal();
/// The terminal columns that UTF-8 text takes.
size_t displayWidth(std::string_view text);

/// Writes the pieces so that the file is either as it was or complete. It keeps its mode, and a symbolic
/// link stays one. Returns why it failed, or nothing.
std::string replaceFile(const std::string& path, std::span<const std::string_view> pieces);

/// What a program on the PATH prints; nothing if it is missing or fails.
std::optional<std::string> outputOf(const std::vector<std::string>& command);

} // namespace slanglens::platform
