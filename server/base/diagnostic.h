#pragma once

#include "base/source.h"

#include <span>
#include <string>
#include <vector>

namespace slanglens {

enum class Severity : uint8_t { Error, Warning, Note };

enum class Code : uint16_t {
#define CODE(identifier, name, severity, summary) identifier,
#include "base/codes/all.def"
#undef CODE
};

struct CodeInfo {
    Code code;
    std::string_view name;
    Severity severity;
    std::string_view summary;
};

std::span<const CodeInfo> allCodes();
const CodeInfo& codeInfo(Code code);
std::string_view severityName(Severity severity);

/// Another place that explains a diagnostic.
struct Note {
    SourceRange range;
    std::string message;
};

struct TextEdit {
    SourceRange range;
    std::string replacement;
};

struct Fix {
    std::string title;
    std::vector<TextEdit> edits;
};

struct Diagnostic {
    Diagnostic(Code code, SourceRange range, std::string message)
        : code(code), severity(codeInfo(code).severity), range(std::move(range)), message(std::move(message)) {}

    Code code;
    Severity severity;
    SourceRange range;
    /// Plain text, starting in lower case, with no full stop. Code is quoted 'like this'.
    std::string message;
    std::vector<Note> notes;
    std::vector<Fix> fixes;
};

using Diagnostics = std::vector<Diagnostic>;

bool hasErrors(std::span<const Diagnostic> diagnostics);

/// Orders by file and position, and drops repeats.
void sortDiagnostics(Diagnostics& diagnostics);

} // namespace slanglens
