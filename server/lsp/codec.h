#pragma once

// Between the server's paths, byte offsets and plain text, and the protocol's URIs, positions and Markdown.

#include "base/diagnostic.h"
#include "ide/hover.h"
#include "lsp/transport.h"

namespace slanglens::lsp {

/// For a URI that names no file, a path of its own where there is none.
std::string pathOfUri(std::string_view uri);

class Codec {
public:
    /// Columns count bytes, and not UTF-16 units.
    bool isUtf8 = false;
    bool hasMarkdown = false;
    /// The client's own spelling for each file that it has open, by path.
    Map<std::string, std::string> uris;

    /// A position past the end of its line, or of the file, means that end.
    uint32_t offset(const SourceFile& file, const Json& position) const;
    SourceRange range(const SourcePointer& file, const Json& range) const;
    /// The number of columns that the text takes.
    uint32_t width(std::string_view text) const;

    Json position(const SourceFile& file, uint32_t offset) const;
    Json range(const SourceRange& range) const;
    /// A file of the library is first written to the cache folder, where any editor can open it.
    std::string uri(const SourceFile& file) const;
    Json location(const SourceRange& range) const;
    Json diagnostic(const Diagnostic& diagnostic) const;
    Json textEdit(const TextEdit& edit) const;
    Json workspaceEdit(const std::vector<TextEdit>& edits) const;
    /// Nothing in the description can act as Markdown, except for `code spans` in its text.
    Json markup(const ide::Description& description, std::string_view language = "slang") const;
};

} // namespace slanglens::lsp
