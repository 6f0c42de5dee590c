#pragma once

#include "base/diagnostic.h"
#include "syntax/span.h"

#include <optional>

namespace slanglens::flow {

/// A diagnostic that can be kept while edits elsewhere move its text.
struct Finding {
    struct Remark {
        syntax::Span span;
        std::string message;
    };
    struct Edit {
        std::string title;
        syntax::Span span;
        /// What goes before and after the span's text, which stays unless `replaces`.
        std::string before;
        std::string after;
        bool replaces = false;
    };

    Code code;
    syntax::Span span;
    std::string message;
    std::vector<Remark> remarks;
    std::optional<Edit> fix;
    /// It is a warning whatever its code's usual severity.
    bool isMild = false;
    /// It counts only in a module that involvesDerivatives().
    bool needsDerivatives = false;
};

using Findings = std::vector<Finding>;

/// Adds its diagnostic, unless a `#pragma warning` has turned that off.
void publish(const Finding& finding, Diagnostics& diagnostics);

} // namespace slanglens::flow
