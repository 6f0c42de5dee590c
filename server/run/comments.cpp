#include "run/comments.h"

#include "run/failure.h"
#include "run/launch_syntax.h"

#include <algorithm>

namespace slanglens::run {
namespace {

constexpr size_t none = std::string_view::npos;

/// The text of each `//` comment, after its slashes and without the blanks around it.
std::vector<SourceRange> lineComments(const SourcePointer& file) {
    const std::string_view text = file->text();
    std::vector<SourceRange> comments;
    for (size_t at = 0; at < text.size(); ++at) {
        if (text[at] != '/' && text[at] != '"')
            continue;
        if (text[at] == '"') {
            for (++at; at < text.size() && text[at] != '"' && text[at] != '\n'; ++at)
                at += text[at] == '\\';
        } else if (text.substr(at, 2) == "/*") {
            at = std::min(text.find("*/", at + 2), text.size()) + 1;
        } else if (text.substr(at, 2) == "//") {
            size_t lineEnd = at;
            while (lineEnd < text.size() && text[lineEnd] != '\r' && text[lineEnd] != '\n')
                ++lineEnd;
            const size_t begin = std::min(text.find_first_not_of("/ \t", at), lineEnd);
            const size_t end = std::max(text.find_last_not_of(" \t", lineEnd - 1) + 1, begin);
            comments.push_back({file, static_cast<uint32_t>(begin), static_cast<uint32_t>(end)});
            at = lineEnd;
        }
    }
    return comments;
}

/// Drops `keyword` from the start of the comment, if it is there.
bool takeKeyword(SourceRange& comment, std::string_view keyword) {
    const std::string_view text = comment.text();
    if (text.substr(0, text.find_first_of(" \t")) != keyword)
        return false;
    comment.begin += static_cast<uint32_t>(std::min(text.find_first_not_of(" \t", keyword.size()), text.size()));
    return true;
}

int bracketsOpenedBy(const SourceRange& comment) {
    int open = 0;
    for (const char character : comment.text())
        open += (character == '(' || character == '[' || character == '{') -
                (character == ')' || character == ']' || character == '}');
    return open;
}

/// Whether `next` is a comment alone on the line after `previous`, and starts nothing of its own.
bool continues(const SourceRange& previous, const SourceRange& next) {
    const SourceRange between{next.file, previous.end, next.begin};
    return next.start().line == between.start().line + 1 && between.text().find_first_not_of("/ \t\r\n") == none &&
           !next.text().starts_with('@');
}

struct Scan {
    std::vector<RunComment> runs;
    Diagnostics strayExpectations;
};

Scan scan(const SourcePointer& file) {
    Scan found;
    if (file->text().find("@run") == none && file->text().find("@expect") == none)
        return found;
    const std::vector<SourceRange> comments = lineComments(file);
    for (size_t i = 0; i < comments.size(); ++i) {
        SourceRange text = comments[i];
        const bool isRun = takeKeyword(text, "@run");
        if (!isRun && !takeKeyword(text, "@expect"))
            continue;
        for (int open = bracketsOpenedBy(text);
             open > 0 && i + 1 < comments.size() && continues(text, comments[i + 1]);) {
            text.end = comments[++i].end;
            open += bracketsOpenedBy(comments[i]);
        }
        if (isRun)
            found.runs.push_back({text});
        else if (found.runs.empty())
            found.strayExpectations.emplace_back(Code::InvalidLaunch, text,
                                                 "this '@expect' has no '@run' line above it");
        else
            found.runs.back().expectations.push_back(text);
    }
    return found;
}

} // namespace

std::string_view RunComment::target() const { return launch.text().substr(0, launch.text().find_first_of("<( \t")); }

std::vector<RunComment> findRunComments(const SourcePointer& file) { return scan(file).runs; }

Diagnostics findStrayExpectations(const SourcePointer& file) { return scan(file).strayExpectations; }

Diagnostics checkRunComments(const SourcePointer& file) {
    const Scan found = scan(file);
    Diagnostics diagnostics = found.strayExpectations;
    const auto tryParsing = [&](auto parse, const SourceRange& text) {
        try {
            parse(text);
        } catch (const Failure& failure) {
            diagnostics.push_back(failure.diagnostics.front());
        }
    };
    for (const RunComment& run : found.runs) {
        tryParsing(parseLaunch, run.launch);
        for (const SourceRange& expectation : run.expectations)
            tryParsing(parseExpectation, expectation);
    }
    for (Diagnostic& diagnostic : diagnostics)
        diagnostic.severity = Severity::Warning;
    return diagnostics;
}

} // namespace slanglens::run
