#pragma once

#include "ide/session.h"

namespace slanglens::ide {

/// Some code, and plain text about it.
struct Description {
    std::string code;
    std::string text;
};

struct Hover {
    SourceRange range;
    Description description;
};

std::optional<Hover> hover(const View& view, uint32_t offset);

} // namespace slanglens::ide
