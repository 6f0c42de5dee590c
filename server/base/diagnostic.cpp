#include "base/diagnostic.h"

#include <algorithm>
#include <tuple>

namespace slanglens {
namespace {

constexpr CodeInfo codes[] = {
#define CODE(identifier, name, severity, summary) {Code::identifier, name, Severity::severity, summary},
#include "base/codes/all.def"
#undef CODE
};

auto orderKey(const Diagnostic& diagnostic) {
    const SourceRange& range = diagnostic.range;
    const std::string_view path = range.file ? std::string_view(range.file->path()) : std::string_view();
    // A broken project file may be the cause of all the others.
    return std::tuple(diagnostic.code != Code::BadProjectFile, path, range.begin, diagnostic.code,
                      std::string_view(diagnostic.message));
}

} // namespace

std::span<const CodeInfo> allCodes() { return codes; }

const CodeInfo& codeInfo(Code code) { return codes[static_cast<size_t>(code)]; }

std::string_view severityName(Severity severity) {
    return severity == Severity::Error ? "error" : severity == Severity::Warning ? "warning" : "note";
}

bool hasErrors(std::span<const Diagnostic> diagnostics) {
    return std::ranges::any_of(diagnostics, [](const Diagnostic& found) { return found.severity == Severity::Error; });
}

void sortDiagnostics(Diagnostics& diagnostics) {
    std::ranges::stable_sort(diagnostics, {}, orderKey);
    const auto repeats = std::ranges::unique(diagnostics, {}, orderKey);
    diagnostics.erase(repeats.begin(), repeats.end());
}

} // namespace slanglens
