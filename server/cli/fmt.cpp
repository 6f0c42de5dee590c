#include "base/text.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/paths.h"
#include "platform/files.h"
#include "platform/threads.h"

#include <algorithm>
#include <atomic>
#include <thread>

namespace slanglens::cli {
namespace {

/// Says whether the file's text differs from its formatted text. It works on bytes, so that nothing else changes.
bool formatFile(const std::string& path, const Options& options, Diagnostics& diagnostics) {
    std::string problem;
    std::optional<std::string> bytes = platform::readFile(path, problem);
    if (bytes && bytes->find('\0') != std::string::npos)
        problem = "it is UTF-16 or not text; save it as UTF-8 to format it";
    const auto file = std::make_shared<SourceFile>(path, std::move(bytes).value_or(""));
    if (!problem.empty()) {
        diagnostics.emplace_back(Code::UnreadableFile, SourceRange{}, concat("cannot format '", path, "': ", problem));
        return false;
    }
    const std::string formatted = syntax::format(file->text(), options.style);
    if (formatted == file->text())
        return false;
    const std::string_view piece = formatted;
    if (options.onlyChecksFormat) {
        const auto at =
            static_cast<uint32_t>(std::ranges::mismatch(file->text(), formatted).in1 - file->text().begin());
        diagnostics.emplace_back(Code::Unformatted, SourceRange{file, at, at},
                                 "'slanglens fmt' would change this file, first here");
    } else if (problem = platform::replaceFile(path, {&piece, 1}); !problem.empty()) {
        diagnostics.emplace_back(Code::UnwritableFile, SourceRange{}, concat("cannot write '", path, "': ", problem));
        return false;
    }
    return true;
}

} // namespace

int fmt(const Options& options) {
    Outcome outcome;
    const std::vector<InputFile> inputs = findInputs(options.paths, outcome.diagnostics);
    std::vector<Diagnostics> problems(inputs.size());
    std::atomic<size_t> next = 0;
    std::atomic<size_t> changed = 0;
    platform::runOnLargeStacks(
        std::min<unsigned>(static_cast<unsigned>(inputs.size()), std::thread::hardware_concurrency()), [&] {
            for (size_t i = 0; (i = next++) < inputs.size();)
                changed += formatFile(inputs[i].path, options, problems[i]);
        });
    for (const Diagnostics& each : problems)
        outcome.add(each);
    outcome.summary = concat(options.onlyChecksFormat ? "would change " : "changed ", changed.load(), " of ",
                             counted(inputs.size(), "file"));
    return finish(std::move(outcome), options);
}

} // namespace slanglens::cli
