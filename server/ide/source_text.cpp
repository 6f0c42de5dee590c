#include "ide/source_text.h"

#include "base/text.h"

#include <algorithm>
#include <cctype>
#include <cstring>

namespace slanglens::ide {

SourceRange wordAt(const SourcePointer& file, uint32_t offset) {
    const std::string& text = file->text();
    SourceRange word{file, offset, offset};
    while (word.begin > 0 && isNameCharacter(text[word.begin - 1]))
        --word.begin;
    while (word.end < text.size() && isNameCharacter(text[word.end]))
        ++word.end;
    return word;
}

size_t findWord(std::string_view text, std::string_view word, size_t from) {
    while (from < text.size()) {
        // Several times as quick as string_view::find, which stops at each first letter.
        const void* found = memmem(text.data() + from, text.size() - from, word.data(), word.size());
        if (!found)
            break;
        const size_t begin = static_cast<const char*>(found) - text.data();
        const size_t end = begin + word.size();
        if ((begin == 0 || !isNameCharacter(text[begin - 1])) && (end == text.size() || !isNameCharacter(text[end])))
            return begin;
        from = begin + 1;
    }
    return std::string_view::npos;
}

bool holdsInOrder(std::string_view name, std::string_view letters) {
    const auto lower = [](char letter) { return letter >= 'A' && letter <= 'Z' ? letter | 0x20 : letter; };
    size_t matched = 0;
    for (size_t at = 0; at < name.size() && matched < letters.size(); ++at)
        matched += lower(name[at]) == lower(letters[matched]);
    return matched == letters.size();
}

SourceRange wholeOf(const SourcePointer& file) { return {file, 0, static_cast<uint32_t>(file->text().size())}; }

bool touches(const SourceRange& one, const SourceRange& other) {
    return one.file == other.file && one.begin <= other.end && other.begin <= one.end;
}

bool beginsIn(const SourceRange& range, const SourceRange& part) {
    return range.file == part.file && part.begin <= range.begin &&
           (range.begin < part.end || part.end == part.file->text().size());
}

bool touches(const SourceRange& range, const SourcePointer& file, uint32_t offset) {
    return range.file == file && range.begin <= offset && offset <= range.end;
}

std::string describePlace(const SourceRange& range) { return concat(range.file->path(), ':', range.start().line + 1); }

std::string_view textBefore(const SourceRange& range) {
    return range.file->lineText(range.start().line).substr(0, range.start().column);
}

uint32_t lineEnd(const SourceFile& file, uint32_t line) {
    return file.lineStart(line) + static_cast<uint32_t>(file.lineText(line).size());
}

uint32_t firstAttributeLine(const SourceFile& file, uint32_t line) {
    const auto isAttributes = [](std::string_view text) {
        return text.starts_with("__generic") || (text.starts_with('[') && text.ends_with(']'));
    };
    while (line > 0 && isAttributes(trimmed(file.lineText(line - 1))))
        --line;
    return line;
}

TextEdit insertLine(const SourcePointer& file, uint32_t line, std::string_view text) {
    const std::string_view below = file->lineText(line);
    const std::string_view indentation = below.substr(0, below.find_first_not_of(" \t"));
    const std::string_view ending = file->text()[lineEnd(*file, 0)] == '\r' ? "\r\n" : "\n";
    const std::string_view opening = line >= file->lineCount() ? ending : "";
    return {{file, file->lineStart(line), file->lineStart(line)}, concat(opening, indentation, text, ending)};
}

std::string applyEdits(const SourceFile& file, std::vector<TextEdit> edits) {
    std::ranges::stable_sort(edits, {}, [](const TextEdit& edit) { return edit.range.begin; });
    const std::string_view old = file.text();
    std::string text;
    text.reserve(old.size() + (edits.empty() ? 0 : edits[0].replacement.size()));
    uint32_t copied = 0;
    for (const TextEdit& edit : edits) {
        append(text, old.substr(copied, edit.range.begin - copied), edit.replacement);
        copied = edit.range.end;
    }
    text += old.substr(copied);
    return text;
}

std::string documentationOf(const syntax::Decl* decl) {
    const SourceFile comment("", decl ? syntax::documentation(decl->span) : "");
    std::string text;
    for (uint32_t line = 0; line < comment.lineCount(); ++line) {
        const std::string_view words = trimmed(comment.lineText(line));
        if (!words.starts_with("@run") && !words.starts_with("@expect") && !words.starts_with("slanglens: "))
            append(text, comment.lineText(line), '\n');
    }
    return std::string(trimmed(text));
}

} // namespace slanglens::ide
