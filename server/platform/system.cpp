#include "platform/system.h"

#include "platform/posix.h"

#include <fnmatch.h>
#include <unistd.h>

namespace slanglens::platform {

size_t readInput(std::span<char> buffer) {
    const ssize_t count = retrying([&] { return read(STDIN_FILENO, buffer.data(), buffer.size()); });
    return count < 0 ? 0 : static_cast<size_t>(count);
}

bool isErrorOutputTerminal() { return isatty(STDERR_FILENO) != 0; }

bool matchesPattern(const std::string& pattern, const std::string& path) {
    return fnmatch(pattern.c_str(), path.c_str(), 0) == 0;
}

} // namespace slanglens::platform
