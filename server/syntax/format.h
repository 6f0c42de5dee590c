#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace slanglens::syntax {

struct FormatOptions {
    uint32_t tabSize = 4;
    bool useTabs = false;
};

/// Sets indentation and spacing, and keeps the author's line breaks. Only white space changes, and a second run
/// changes nothing. Directives stay as they are, and broken code is formatted as far as its tokens allow.
std::string format(std::string_view text, FormatOptions options = {});

} // namespace slanglens::syntax
