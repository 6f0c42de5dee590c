#pragma once

// What this folder's calls to the system share.

#include <cerrno>
#include <string_view>
#include <utility>

#include <unistd.h>

namespace slanglens::platform {

template <class Call>
auto retrying(Call call) {
    auto result = call();
    while (result < 0 && errno == EINTR)
        result = call();
    return result;
}

template <class Write>
bool writeAll(std::string_view bytes, Write writeSome) {
    while (!bytes.empty()) {
        const ssize_t written = retrying([&] { return writeSome(bytes); });
        if (written < 0)
            return false;
        bytes.remove_prefix(static_cast<size_t>(written));
    }
    return true;
}

/// An open file, or -1.
struct Descriptor {
    explicit Descriptor(int number) : number(number) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() {
        if (number >= 0)
            close(number);
    }

    explicit operator bool() const { return number >= 0; }
    int release() { return std::exchange(number, -1); }

    int number;
};

} // namespace slanglens::platform
