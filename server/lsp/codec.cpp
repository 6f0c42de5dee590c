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

std::string percentEncoded(std::string_view text, std::string_view kept) {
    constexpr std::string_view digits = "0123456789ABCDEF";
    std::string encoded;
    for (const unsigned char byte : text) {
        if (std::isalnum(byte) || kept.find(static_cast<char>(byte)) != none)
            encoded += static_cast<char>(byte);
        else
            append(encoded, '%', digits[byte >> 4], digits[byte & 15]);
    }
    return encoded;
}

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
        const size_t close = text[i] == '`' ? text.find_first_of("`\n", i + 1) : none;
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
    if (!uri.starts_with("file:"))
        return concat('/', percentEncoded(uri, "-._:"));
    uri.remove_prefix(5);
    return percentDecoded(uri.starts_with("//") ? uri.substr(std::min(uri.find('/', 2), uri.size())) : uri);
}

uint32_t Codec::offset(const SourceFile& file, const Json& position) const {
    const uint32_t line = std::min(position.at("line").get<uint32_t>(), file.lineCount());
    const uint32_t column = position.at("character");
    const std::string_view text = file.lineText(line);
    uint32_t bytes = 0;
    for (uint32_t passed = 0; bytes < text.size() && (passed < column || unitsOf(text[bytes]) == 0); ++bytes)
        passed += isUtf8 ? 1 : unitsOf(text[bytes]);
    return file.lineStart(line) + bytes;
}

SourceRange Codec::range(const SourcePointer& file, const Json& range) const {
    const uint32_t begin = offset(*file, range.at("start"));
    return {file, begin, std::max(begin, offset(*file, range.at("end")))};
}

uint32_t Codec::width(std::string_view text) const {
    uint32_t units = 0;
    for (const char byte : text)
        units += isUtf8 ? 1 : unitsOf(byte);
    return units;
}

Json Codec::position(const SourceFile& file, uint32_t offset) const {
    const LineColumn place = file.position(offset);
    Json position;
    position["line"] = place.line;
    position["character"] = width(file.lineText(place.line).substr(0, place.column));
    return position;
}

Json Codec::range(const SourceRange& range) const {
    return {{"start", position(*range.file, range.begin)}, {"end", position(*range.file, range.end)}};
}

std::string Codec::uri(const SourceFile& file) const {
    const auto open = uris.find(file.path());
    return open != uris.end() ? open->second : concat("file://", percentEncoded(ide::pathOnDisk(file), "-._~/"));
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
    Json changes = Json::object();
    for (const TextEdit& edit : edits)
        changes[uri(*edit.range.file)].push_back(textEdit(edit));
    return {{"changes", std::move(changes)}};
}

Json Codec::markup(const ide::Description& description, std::string_view language) const {
    const auto& [code, text] = description;
    return {{"kind", hasMarkdown ? "markdown" : "plaintext"},
            {"value", concat(hasMarkdown && !code.empty() ? fenced(code, language) : code,
                             code.empty() || text.empty() ? "" : "\n\n", hasMarkdown ? escapedMarkdown(text) : text)}};
}

} // namespace slanglens::lsp
