#include "lsp/codec.h"

#include "base/text.h"
#include "ide/library_files.h"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace slanglens::lsp {
namespace {

constexpr size_t none = std::string_view::npos;

/// The UTF-16 units of the character that this byte starts; 0 inside a character.
uint32_t unitsOf(unsigned char byte) { return (byte & 0xC0) == 0x80 ? 0 : byte >= 0xF0 ? 2 : 1; }

std::string percentDecoded(std::string_view text) {
    std::string decoded;
    for (size_t i = 0; i < text.size(); ++i) {
        unsigned char byte = 0;
        const char* digits = text.data() + i + 1;
        const bool isEscape =
            text[i] == '%' && i + 2 < text.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
        decoded += isEscape ? static_cast<char>(byte) : text[i];
        i += isEscape ? 2 : 0;
    }
    return decoded;
}

std::string escapedMarkdown(std::string_view text) {
    std::string escaped;
    for (size_t i = 0; i < text.size(); ++i) {
        const size_t close = text[i] == '`' ? text.find_first_of("`\r\n", i + 1) : none;
        if (close != none && close > i + 1 && text[close] == '`' && text.substr(close, 2) != "``" &&
            !escaped.ends_with('`')) {
            escaped += text.substr(i, close + 1 - i);
            i = close;
            continue;
        }
        if (std::string_view("\\`*_[]<>#|~&$=").find(text[i]) != none)
            escaped += '\\';
        escaped += text[i];
    }
    return escaped;
}

std::string fenced(std::string_view code, std::string_view language) {
    std::string fence = "```";
    while (code.find(fence) != none)
        fence += '`';
    return concat(fence, language, '\n', code, '\n', fence);
}

} // namespace

std::string pathOfUri(std::string_view uri) {
    if (!std::ranges::equal(uri.substr(0, 5), std::string_view("file:"), {}, [](char letter) { return letter | 0x20; }))
        return concat('/', percentEncoded(uri, "-._:"));
    uri.remove_prefix(5);
    return percentDecoded(uri.starts_with("//") ? uri.substr(std::min(uri.find('/', 2), uri.size())) : uri);
}

LineColumn readPosition(const Json& position) {
    const auto read = [&](const char* key) {
        return static_cast<uint32_t>(std::clamp<double>(position.at(key).get<double>(), 0, INT32_MAX));
    };
    return {read("line"), read("character")};
}

uint32_t Codec::offset(const SourceFile& file, LineColumn position) const {
    const uint32_t line = std::min(position.line, file.lineCount());
    const uint32_t column = position.column;
    const std::string_view text = file.lineText(line);
    uint32_t bytes = 0;
    for (uint32_t passed = 0; bytes < text.size() && (passed < column || unitsOf(text[bytes]) == 0); ++bytes)
        passed += isUtf8 ? 1 : unitsOf(text[bytes]);
    return file.lineStart(line) + bytes;
}

SourceRange Codec::range(const SourcePointer& file, const Json& range) const {
    const uint32_t begin = offset(*file, range.at("start"));
    const uint32_t end = offset(*file, range.at("end"));
    return {file, std::min(begin, end), std::max(begin, end)};
}

uint32_t Codec::width(std::string_view text) const {
    uint32_t units = 0;
    for (const char byte : text)
        units += isUtf8 ? 1 : unitsOf(byte);
    return units;
}

LineColumn Codec::place(const SourcePointer& file, uint32_t offset) const {
    constexpr uint32_t farColumn = 256;
    const auto [line, bytes] = file->position(offset);
    const std::string_view text = file->lineText(line).substr(0, bytes);
    if (bytes < farColumn)
        return {line, width(text)};
    offset -= bytes - static_cast<uint32_t>(text.size());
    if (last_.file.lock() != file || last_.place.line != line)
        last_ = {file, file->lineStart(line), {line, 0}};
    const uint32_t between =
        width(SourceRange{file, std::min(offset, last_.offset), std::max(offset, last_.offset)}.text());
    last_.place.column += offset > last_.offset ? between : -between;
    last_.offset = offset;
    return last_.place;
}

// Lists hold many thousands of these, and a list in braces would first be built as an array.
Json Codec::position(const SourcePointer& file, uint32_t offset) const {
    const auto [line, column] = place(file, offset);
    Json position;
    position["line"] = line;
    position["character"] = column;
    return position;
}

Json Codec::range(const SourceRange& range) const {
    Json json;
    json["start"] = position(range.file, range.begin);
    json["end"] = position(range.file, range.end);
    return json;
}

std::string Codec::uri(const SourceFile& file) const {
    const auto open = openFiles.find(file.path());
    return open != openFiles.end() ? open->second.at("uri").get<std::string>()
                                   : concat("file://", percentEncoded(ide::pathOnDisk(file), "-._~/"));
}

Json Codec::location(const SourceRange& place) const { return {{"uri", uri(*place.file)}, {"range", range(place)}}; }

Json Codec::diagnostic(const Diagnostic& diagnostic) const {
    Json json{{"range", range(diagnostic.range)},
              {"severity", static_cast<int>(diagnostic.severity) + 1},
              {"code", codeInfo(diagnostic.code).name},
              {"source", "slanglens"},
              {"message", diagnostic.message}};
    for (const Note& note : diagnostic.notes) {
        const SourceRange& place = note.range.file ? note.range : diagnostic.range;
        json["relatedInformation"].push_back({{"location", location(place)}, {"message", note.message}});
    }
    return json;
}

Json Codec::textEdit(const TextEdit& edit) const {
    return {{"range", range(edit.range)}, {"newText", edit.replacement}};
}

Json Codec::workspaceEdit(const std::vector<TextEdit>& edits) const {
    Map<const SourceFile*, Json> byFile;
    for (const TextEdit& edit : edits)
        byFile[edit.range.file.get()].push_back(textEdit(edit));
    Json changes = hasVersionedEdits ? Json::array() : Json::object();
    for (auto& [file, list] : byFile) {
        const auto open = openFiles.find(file->path());
        const Json document = open != openFiles.end() ? open->second : Json{{"uri", uri(*file)}, {"version", nullptr}};
        if (hasVersionedEdits)
            changes.push_back({{"textDocument", document}, {"edits", std::move(list)}});
        else
            changes[uri(*file)] = std::move(list);
    }
    return {{hasVersionedEdits ? "documentChanges" : "changes", std::move(changes)}};
}

Json markup(const ide::Description& description, bool isMarkdown, std::string_view language) {
    const auto& [code, text] = description;
    return {{"kind", isMarkdown ? "markdown" : "plaintext"},
            {"value", concat(isMarkdown && !code.empty() ? fenced(code, language) : code,
                             code.empty() || text.empty() ? "" : "\n\n", isMarkdown ? escapedMarkdown(text) : text)}};
}

} // namespace slanglens::lsp
