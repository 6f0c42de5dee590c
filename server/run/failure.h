#pragma once

#include "base/diagnostic.h"
#include "base/text.h"

namespace slanglens::run {

/// Thrown when a job cannot go on. Whoever started the job turns it into the report.
struct Failure {
    Diagnostics diagnostics;
};

template <class... Pieces>
[[noreturn]] void fail(Code code, const SourceRange& range, const Pieces&... message) {
    throw Failure{{Diagnostic(code, range, concat(message...))}};
}

template <class... Pieces>
[[noreturn]] void failLaunch(const SourceRange& range, const Pieces&... message) {
    fail(Code::InvalidLaunch, range, message...);
}

} // namespace slanglens::run
