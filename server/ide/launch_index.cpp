#include "ide/launch_index.h"

#include "ide/source_text.h"

#include <algorithm>
#include <array>

namespace slanglens::ide {
namespace {

SourceRange linesAround(const SourcePointer& file, uint32_t begin, uint32_t end, uint32_t margin) {
    const uint32_t first = std::max(file->position(begin).line, margin) - margin;
    return {file, file->lineStart(first), file->lineStart(file->position(end).line + 1 + margin)};
}

/// Whether the lines may start a launch, or decide what later lines are comments.
bool mayMatter(const SourceRange& lines) {
    return std::ranges::any_of(std::array{"@", "/*", "*/", "\\"},
                               [&](const char* mark) { return lines.text().find(mark) != std::string_view::npos; });
}

void forEachRange(LaunchIndex& index, const auto& visit) {
    for (run::RunComment& comment : index.comments) {
        visit(comment.launch);
        std::ranges::for_each(comment.expectations, visit);
    }
    for (Diagnostics* diagnostics : {&index.mistakes, &index.missingNames})
        for (Diagnostic& diagnostic : *diagnostics)
            visit(diagnostic.range);
}

bool isHarmless(LaunchIndex& index, const SourcePointer& newFile, Splice splice) {
    if (mayMatter(linesAround(index.file, splice.begin, splice.oldEnd, 0)) ||
        mayMatter(linesAround(newFile, splice.begin, splice.newEnd, 0)))
        return false;
    // A launch may go on in the next line.
    const SourceRange near = linesAround(index.file, splice.begin, splice.oldEnd, 1);
    bool isTouched = false;
    forEachRange(index, [&](const SourceRange& range) { isTouched |= touches(range, near); });
    return !isTouched;
}

} // namespace

void LaunchIndex::follow(const SourcePointer& newFile) {
    if (newFile == file)
        return;
    const Splice splice = file ? findSplice(file->text(), newFile->text()) : Splice();
    if (!file || !isHarmless(*this, newFile, splice)) {
        *this = {newFile, run::findRunComments(newFile), run::checkRunComments(newFile)};
        return;
    }
    forEachRange(*this, [&](SourceRange& range) {
        const uint32_t distance = range.begin >= splice.oldEnd ? splice.distance() : 0;
        range = {newFile, range.begin + distance, range.end + distance};
    });
    file = newFile;
}

} // namespace slanglens::ide
