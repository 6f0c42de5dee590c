#include "cli/output.h"

#include "base/text.h"
#include "cli/paths.h"
#include "ir/launch.h"
#include "platform/terminal.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace slanglens::cli {
namespace {

constexpr std::string_view replacementCharacter = "\xEF\xBF\xBD";
/// Of a longer line, only this many bytes on each side of the place are shown.
constexpr size_t excerptReach = 120;

bool startsCharacter(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) != 0x80; }

/// Of one character. UTF-8 is ordered as the code points are.
bool isControl(std::string_view character) {
    const auto isIn = [&](std::string_view first, std::string_view last) {
        return first <= character && character <= last;
    };
    if (character.size() == 1)
        return (character[0] < ' ' && character != "\n" && character != "\t") || character == "\x7F";
    // The second set of controls; separators of lines; marks that reverse the direction of writing.
    return isIn("\xC2\x80", "\xC2\x9F") || isIn("\xE2\x80\xA8", "\xE2\x80\xAE") || isIn("\xE2\x81\xA6", "\xE2\x81\xA9");
}

size_t characterStart(std::string_view text, size_t offset) {
    while (offset > 0 && offset < text.size() && !startsCharacter(text[offset]))
        --offset;
    return std::min(offset, text.size());
}

std::string withoutTabs(std::string_view text) { return replaced(printable(text), "\t", "    "); }

struct Style {
    std::string operator()(std::string_view text) const {
        return code.empty() ? std::string(text) : concat("\033[", code, 'm', text, "\033[0m");
    }
    std::string_view code;
};

Style styleOf(Severity severity, bool isColored) {
    return {!isColored ? "" : severity == Severity::Error ? "1;31" : severity == Severity::Warning ? "1;33" : "1;36"};
}

/// The source line, and under it a caret and tildes for the range.
std::string excerpt(const SourceRange& range, const Style& style) {
    const LineColumn start = range.start();
    const std::string_view line = range.file->lineText(start.line);
    if (line.empty())
        return {};
    const size_t begin = std::min<size_t>(start.column, line.size());
    const size_t first = characterStart(line, begin - std::min(begin, excerptReach));
    const size_t last = characterStart(line, begin + excerptReach);
    const size_t end = std::min<size_t>(begin + (range.end - range.begin), last);
    const std::string before = (first > 0 ? "..." : "") + withoutTabs(line.substr(first, begin - first));
    const std::string marked = withoutTabs(line.substr(begin, end - begin));
    const std::string after = withoutTabs(line.substr(end, last - end)) + (last < line.size() ? "..." : "");

    const std::string number = concat(start.line + 1);
    const std::string gutter(std::max<size_t>(number.size(), 4) + 1, ' ');
    const std::string tildes(std::max<size_t>(platform::displayWidth(marked), 1) - 1, '~');
    return concat(gutter.substr(number.size()), number, " | ", before, marked, after, '\n', gutter, " | ",
                  std::string(platform::displayWidth(before), ' '), style('^' + tildes), '\n');
}

std::string located(const SourceRange& range, Severity severity, std::string_view message, bool isColored) {
    const Style style = styleOf(severity, isColored);
    const Place place(range, range.begin);
    const std::string where = range.file ? concat(place.path, ':', place.line, ':', place.column) : "slanglens";
    return concat(printableLine(where), ": ", style(concat(severityName(severity), ':')), ' ',
                  replaced(printable(message), "\n", "\n      > "), '\n', range.file ? excerpt(range, style) : "");
}

std::string escapedForGithub(std::string_view text, std::string_view reserved) {
    std::string escaped;
    for (const char character : text) {
        if (reserved.find(character) == std::string_view::npos)
            escaped += character;
        else
            escaped += percentEscape(character);
    }
    return printable(escaped);
}

/// "x = 3  [0 to 7; 8 threads]"; empty if there is nothing to say.
std::string remarkOn(const run::ProbeReport& probe) {
    if (!probe.isSkipped && probe.text.empty())
        return {};
    return concat(probe.isSkipped ? "skipped" : probe.text, "  [", probe.spread, probe.spread.empty() ? "" : "; ",
                  counted(probe.threadsReached, "thread"), ']');
}

std::string summaryLine(const Outcome& outcome) {
    const auto count = [&](Severity severity) {
        return static_cast<size_t>(std::ranges::count(outcome.diagnostics, severity, &Diagnostic::severity));
    };
    const size_t errors = count(Severity::Error);
    const size_t warnings = count(Severity::Warning);
    return concat(outcome.summary, ": ", errors ? counted(errors, "error") : "no errors",
                  warnings ? ", " + counted(warnings, "warning") : "", '\n');
}

} // namespace

Place::Place(const SourceRange& range, uint32_t offset) {
    if (!range.file)
        return;
    path = displayPath(range.file->path());
    const LineColumn position = range.file->position(offset);
    const std::string_view before =
        std::string_view(range.file->text()).substr(offset - position.column, position.column);
    line += position.line;
    column += static_cast<uint32_t>(std::ranges::count_if(before, [](char byte) { return startsCharacter(byte); }));
}

void print(std::string_view text, std::FILE* stream) { std::fwrite(text.data(), 1, text.size(), stream); }

std::string printable(std::string_view text) {
    const bool isAscii = std::ranges::all_of(text, [](char byte) { return static_cast<unsigned char>(byte) < 0x80; });
    const std::string valid = isAscii ? std::string(text) : asUtf8(text);
    std::string safe;
    for (size_t start = 0, end = 1; start < valid.size(); start = end++) {
        while (end < valid.size() && !startsCharacter(valid[end]))
            ++end;
        const std::string_view character = std::string_view(valid).substr(start, end - start);
        safe += isControl(character) ? replacementCharacter : character;
    }
    return safe;
}

std::string printableLine(std::string_view text) {
    return replaced(replaced(printable(text), "\n", replacementCharacter), "##[", "## [");
}

std::string asText(const Diagnostic& diagnostic, bool isColored) {
    std::string text = located(diagnostic.range, diagnostic.severity,
                               concat(diagnostic.message, " [", codeInfo(diagnostic.code).name, ']'), isColored);
    for (const Note& note : diagnostic.notes)
        text += located(note.range, Severity::Note, note.message, isColored);
    return text;
}

std::string asText(const run::Trace& trace) {
    constexpr size_t numberWidth = 5;
    constexpr size_t remarkColumn = 60;
    std::string text = concat("values in ", ir::describeThread(trace.thread), ", [and over all threads]\n");
    const SourceFile* file = nullptr;
    uint32_t shownLine = 0;
    for (const run::ProbeReport& probe : trace.probes) {
        const std::string remark = remarkOn(probe);
        if (remark.empty())
            continue;
        if (std::exchange(file, probe.range.file.get()) != probe.range.file.get()) {
            append(text, printableLine(displayPath(file->path())), ":\n");
            shownLine = 0;
        }
        const uint32_t line = file->position(probe.range.end).line + 1;
        const bool isRepeat = std::exchange(shownLine, line) == line;
        const std::string number = isRepeat ? "" : concat(line);
        const std::string code = isRepeat ? "" : withoutTabs(file->lineText(line - 1));
        append(text, std::string(numberWidth - std::min(number.size(), numberWidth), ' '), number, " | ", code,
               std::string(remarkColumn - std::min(platform::displayWidth(code), remarkColumn), ' '), "  // ", remark,
               '\n');
    }
    return text;
}

std::string asGithubAnnotation(const Diagnostic& diagnostic) {
    const Place start(diagnostic.range, diagnostic.range.begin);
    const Place end(diagnostic.range, diagnostic.range.end);
    std::string text =
        concat("::", diagnostic.severity == Severity::Note ? "notice" : severityName(diagnostic.severity), ' ');
    if (diagnostic.range.file) {
        append(text, "file=", escapedForGithub(start.path, "%\r\n:,"), ",line=", start.line, ",endLine=", end.line,
               ',');
        if (start.line == end.line)
            append(text, "col=", start.column, ",endColumn=", end.column, ',');
    }
    return concat(text, "title=", codeInfo(diagnostic.code).name, "::", escapedForGithub(diagnostic.message, "%\r\n"),
                  '\n');
}

int finish(Outcome outcome, const Options& options, std::FILE* stream) {
    sortDiagnostics(outcome.diagnostics);
    for (Diagnostic& diagnostic : outcome.diagnostics)
        if (options.warningsAreErrors && diagnostic.severity == Severity::Warning)
            diagnostic.severity = Severity::Error;

    if (options.format == Format::Json) {
        print(asJson(outcome), stream);
    } else if (options.format == Format::Sarif) {
        print(asSarif(outcome.diagnostics), stream);
    } else {
        const bool isColored = stream == stdout && !std::getenv("NO_COLOR") && platform::isOutputTerminal();
        for (const Diagnostic& diagnostic : outcome.diagnostics)
            print(options.format == Format::Github ? asGithubAnnotation(diagnostic) : asText(diagnostic, isColored),
                  stream);
        if (!outcome.summary.empty())
            print(summaryLine(outcome), stream);
    }
    return hasErrors(outcome.diagnostics) ? ErrorsFound : Success;
}

} // namespace slanglens::cli
