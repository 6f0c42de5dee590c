#include "ide/generated.h"

#include "base/text.h"
#include "cuda/log.h"
#include "cuda/names.h"
#include "ide/session.h"
#include "ide/source_text.h"
#include "platform/threads.h"

#include <algorithm>
#include <charconv>

namespace slanglens::ide {
namespace {

constexpr int32_t nowhere = -1;

/// Takes a number, and the blanks after it, off the front.
int32_t takeNumber(std::string_view& text, int base = 10) {
    text = trimmed(text);
    int32_t number = 0;
    const char* end = std::from_chars(text.data(), text.data() + text.size(), number, base).ptr;
    text = trimmed(text.substr(static_cast<size_t>(end - text.data())));
    return number;
}

void addLine(Listing& listing, std::string_view text, int32_t source) {
    append(listing.code, text, '\n');
    // Closing braces, and the `ret` that the last of them gives, only count on from the line before.
    text = trimmed(text);
    listing.lines.push_back(text.empty() || text.starts_with('}') || text == "ret;" ? nowhere : source);
}

Listing listCuda(std::string_view code, const std::string& path) {
    Listing listing;
    bool isInFile = false;
    int32_t next = 0;
    for (std::string_view line : cuda::splitLines(code)) {
        if (!line.starts_with("#line ")) {
            addLine(listing, line, isInFile ? next : nowhere);
            ++next;
            continue;
        }
        line.remove_prefix(line.find(' '));
        next = takeNumber(line) - 1;
        isInFile = line.empty() ? isInFile : line == cuda::stringLiteral(path);
    }
    return listing;
}

/// PTX writes bytes beyond ASCII as three octal digits.
std::string unescaped(std::string_view quoted) {
    std::string text;
    for (size_t i = 1; i < quoted.size() && quoted[i] != '"'; ++i) {
        std::string_view digits = quoted.substr(i + 1, 3);
        const int32_t byte = quoted[i] == '\\' ? takeNumber(digits, 8) : 0;
        i += byte != 0 ? 3 : quoted[i] == '\\';
        text += byte != 0 ? static_cast<char>(byte) : quoted[std::min(i, quoted.size() - 1)];
    }
    return text;
}

/// The number that a `.file` directive gives the path.
int32_t fileNumber(const std::vector<std::string_view>& lines, const std::string& path) {
    for (std::string_view line : lines) {
        if (!trimmed(line).starts_with(".file\t"))
            continue;
        line.remove_prefix(line.find(".file") + 5);
        if (const int32_t number = takeNumber(line); unescaped(line) == path)
            return number;
    }
    return nowhere;
}

Listing listPtx(std::string_view code, const std::string& path) {
    const std::vector<std::string_view> lines = cuda::splitLines(code);
    const int32_t file = fileNumber(lines, path);
    const auto lineAfter = [&](std::string_view text, std::string_view keyword) {
        text.remove_prefix(text.find(keyword) + keyword.size());
        return takeNumber(text) == file ? takeNumber(text) - 1 : nowhere;
    };
    Listing listing;
    int32_t current = nowhere;
    for (const std::string_view line : lines) {
        if (!trimmed(line).starts_with(".loc\t")) {
            current = line.starts_with('}') ? nowhere : current;
            addLine(listing, line, current);
        } else if (const int32_t own = lineAfter(line, ".loc");
                   own != nowhere || line.find("inlined_at") == std::string_view::npos) {
            current = own;
        } else if (const int32_t caller = lineAfter(line, "inlined_at"); caller != nowhere) {
            current = caller;
        }
    }
    return listing;
}

} // namespace

Listing listGenerated(const run::Job& job, run::EmitTarget target) {
    run::Emitted emitted;
    platform::runOnLargeStacks(1, [&] { emitted = run::emit(job, {target}); });
    const auto error = std::ranges::find(emitted.diagnostics, Severity::Error, &Diagnostic::severity);
    if (error != emitted.diagnostics.end())
        throw Refusal(concat("no code can be generated: ", error->message));
    return target == run::EmitTarget::Ptx ? listPtx(emitted.code, job.path) : listCuda(emitted.code, job.path);
}

} // namespace slanglens::ide
