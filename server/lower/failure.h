#pragma once

#include "base/diagnostic.h"
#include "base/text.h"

namespace slanglens::lower {

/// Thrown to give up on one function. Its catcher knows which line of the user's led there.
struct Failure {
    Code code;
    std::string message;
};

template <class... Pieces>
[[noreturn]] void unsupported(const Pieces&... pieces) {
    throw Failure{Code::Unsupported, concat(pieces...)};
}

template <class... Pieces>
[[noreturn]] void pastLimit(const Pieces&... pieces) {
    throw Failure{Code::LimitExceeded, concat(pieces...)};
}

} // namespace slanglens::lower
