#include "platform/terminal.h"

#include "platform/posix.h"

#include <algorithm>
#include <clocale>
#include <cwchar>

#include <unistd.h>

namespace slanglens::platform {

size_t readInput(std::span<char> buffer) {
    const ssize_t count = retrying([&] { return read(STDIN_FILENO, buffer.data(), buffer.size()); });
    return count < 0 ? 0 : static_cast<size_t>(count);
}

bool isOutputTerminal() { return isatty(STDOUT_FILENO) != 0; }

bool isErrorOutputTerminal() { return isatty(STDERR_FILENO) != 0; }

size_t displayWidth(std::string_view text) {
    if (std::ranges::all_of(text, [](char byte) { return static_cast<unsigned char>(byte) < 0x80; }))
        return text.size();
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    const locale_t previous = uselocale(utf8);
    size_t width = 0;
    while (!text.empty()) {
        std::mbstate_t state{};
        wchar_t character = 0;
        const size_t length = std::mbrtowc(&character, text.data(), text.size(), &state);
        const bool isValid = length != 0 && length <= text.size();
        const int columns = isValid ? wcwidth(character) : -1;
        width += columns < 0 ? 1 : static_cast<size_t>(columns);
        text.remove_prefix(isValid ? length : 1);
    }
    uselocale(previous);
    return width;
}

} // namespace slanglens::platform
