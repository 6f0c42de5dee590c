#pragma once

#include "ide/session.h"

namespace slanglens::ide {

/// Text that an editor shows inside a line.
struct Hint {
    enum class Kind : uint8_t { Type, Parameter, Tensor };

    Kind kind = Kind::Type;
    uint32_t offset = 0;
    std::string label;
};

struct HintOptions {
    bool types = true;
    bool parameters = true;
    bool tensors = true;
};

std::vector<Hint> inlayHints(const View& view, uint32_t begin, uint32_t end, HintOptions options);

/// For a parameter that is a tensor: "2D, read and written". Otherwise nothing.
std::string describeTensorUse(const View& view, const sema::Decl& parameter);

} // namespace slanglens::ide
