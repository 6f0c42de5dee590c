#pragma once

// Between the server's paths, byte offsets and plain text, and the protocol's URIs, positions and Markdown.

#include "base/diagnostic.h"
#include "ide/hover.h"
#include "lsp/transport.h"

namespace slanglens::lsp {

/// For a URI that names no file, a path of its own where there is none.
std::string pathOfUri(std::string_view uri);

/// In the protocol's columns.
LineColumn readPosition(const Json& position);

/// Nothing in the description can act as Markdown, except for `code spans` in its text.
Json markup(const ide::Description& description, bool isMarkdown, std::string_view language = "slang");

class Codec {
public:
    /// Columns count bytes, and not UTF-16 units.
    bool isUtf8 = false;
    /// An edit names the version of the document that it is for.
    bool hasVersionedEdits = false;
    /// The client's `{uri, version}` for each file that it has open, by path.
    Map<std::string, Json> openFiles;

    /// A position past the end of its line, or of the file, means that end.
    uint32_t offset(const SourceFile& file, LineColumn position) const;
    uint32_t offset(const SourceFile& file, const Json& position) const { return offset(file, readPosition(position)); }
    SourceRange range(const SourcePointer& file, const Json& range) const;
    /// The number of columns that the text takes.
    uint32_t width(std::string_view text) const;

    /// In the protocol's columns.
    LineColumn place(const SourcePointer& file, uint32_t offset) const;
    Json position(const SourcePointer& file, uint32_t offset) const;
    Json range(const SourceRange& range) const;
    /// A file of the library is first written to the cache folder, where any editor can open it.
    std::string uri(const SourceFile& file) const;
    Json location(const SourceRange& range) const;
    Json diagnostic(const Diagnostic& diagnostic) const;
    Json textEdit(const TextEdit& edit) const;
    Json workspaceEdit(const std::vector<TextEdit>& edits) const;

private:
    /// The last place far along a line. Counting from there keeps a file that is one long line from taking forever.
    mutable struct {
        std::weak_ptr<const SourceFile> file;
        uint32_t offset = 0;
        LineColumn place;
    } last_;
};

} // namespace slanglens::lsp
