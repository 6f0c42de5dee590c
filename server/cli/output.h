#pragma once

#include "cli/options.h"

#include <cstdio>

namespace slanglens::cli {

/// What a command has to say.
struct Outcome {
    Diagnostics diagnostics;
    /// Of the launches that ran. Their diagnostics are among the others.
    std::vector<run::Report> reports;
    /// Opens the last line of the text format, before the count of errors: "checked 3 files".
    std::string summary;
    /// More members of the JSON object.
    std::vector<std::pair<std::string, std::string>> facts;
    /// Those whose values are JSON text.
    std::vector<std::pair<std::string, std::string>> structuredFacts;

    void add(const Diagnostics& more) { diagnostics.insert(diagnostics.end(), more.begin(), more.end()); }
};

/// Prints the outcome in the chosen format, and returns the exit status.
int finish(Outcome outcome, const Options& options, std::FILE* stream = stdout);

void print(std::string_view text, std::FILE* stream = stdout);

/// As users count: from 1, and in characters.
struct Place {
    Place(const SourceRange& range, uint32_t offset);

    std::string path;
    uint32_t line = 1;
    uint32_t column = 1;
};

/// Bytes that are not UTF-8 are replaced.
std::string asUtf8(std::string_view text);
/// So are control characters, so that no text of a user's file can steer the terminal or be shown in another order.
std::string printable(std::string_view text);
/// Also keeps it from starting a line of its own, or a command to a CI runner that reads the log.
std::string printableLine(std::string_view text);
std::string asText(const Diagnostic& diagnostic, bool isColored);
/// The lines that have values or were skipped, each with a comment that says so.
std::string asText(const run::Trace& trace);
std::string asGithubAnnotation(const Diagnostic& diagnostic);
std::string asJson(const Outcome& outcome);
std::string asSarif(const Diagnostics& diagnostics);

} // namespace slanglens::cli
