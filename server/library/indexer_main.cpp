// library_indexer OUTPUT.cpp FILE.slang...
// Writes the tables of index.h. A syntax error fails the build.

#include "base/text.h"
#include "library/index.h"
#include "syntax/outline.h"

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <map>
#include <stdexcept>

namespace slanglens::library {
namespace {

using syntax::Decl;
using syntax::DeclKind;
using Entries = std::map<std::string, std::vector<Piece>>;

bool isDoc(std::string_view line) { return trimmed(line).starts_with("///"); }

/// The file with its includes in place. Plain comments go, as most explain macros that are about to.
std::string readSource(const std::filesystem::path& path) {
    std::ifstream in(path);
    if (!in)
        throw std::runtime_error(concat("cannot read ", path.string()));
    constexpr std::string_view include = "#include \"";
    std::string text;
    for (std::string line; std::getline(in, line);) {
        if (line.starts_with(include))
            text += readSource(path.parent_path() / line.substr(include.size(), line.size() - include.size() - 1));
        else if (isDoc(line) || !trimmed(line).starts_with("//"))
            append(text, line, '\n');
    }
    return text;
}

void requireNone(const Diagnostics& diagnostics) {
    if (diagnostics.empty())
        return;
    throw std::runtime_error(join(diagnostics, "\n", [](const Diagnostic& problem) {
        const SourceFile& file = *problem.range.file;
        return concat(file.path(), ": ", problem.message, "\n    ", file.lineText(problem.range.start().line));
    }));
}

std::vector<syntax::OutlineEntry> outlineOf(const SourcePointer& file) {
    Diagnostics diagnostics;
    auto entries = syntax::outline(file, diagnostics);
    requireNone(diagnostics);
    return entries;
}

bool isInternal(const Decl& decl) {
    return decl.name.text().starts_with("__") && decl.kind != DeclKind::Constructor && decl.kind != DeclKind::Subscript;
}

/// Gives the doc line above a macro's use to each declaration that the macro made.
class DocSpreader {
public:
    explicit DocSpreader(const SourceFile& file) : file_(file) {}

    void visit(syntax::List<Decl> declarations, std::string_view outerDoc) {
        std::string_view doc = outerDoc;
        for (const Decl* decl : declarations) {
            const uint32_t line = syntax::locate(decl->span).start().line;
            const std::string_view above = line > 0 ? trimmed(file_.lineText(line - 1)) : "";
            if (isDoc(above))
                doc = above;
            else if (above.empty())
                doc = outerDoc;
            if (isInternal(*decl))
                continue;
            if (!isDoc(above) && !doc.empty())
                added_.emplace(line, doc);
            if (decl->kind == DeclKind::Struct || decl->kind == DeclKind::Interface ||
                decl->kind == DeclKind::Extension)
                visit(decl->members, doc);
        }
    }

    /// The file with the docs added, and no two blank lines in a row.
    std::string text() const {
        std::string out;
        for (uint32_t line = 0; line < file_.lineCount(); line++) {
            const std::string_view content = file_.lineText(line);
            if (const auto doc = added_.find(line); doc != added_.end())
                append(out, content.substr(0, content.size() - trimmed(content).size()), doc->second, '\n');
            if (!trimmed(content).empty())
                append(out, content, '\n');
            else if (!out.empty() && !out.ends_with("\n\n"))
                out += '\n';
        }
        return out;
    }

private:
    const SourceFile& file_;
    std::map<uint32_t, std::string_view> added_;
};

SourcePointer prepare(const std::filesystem::path& path) {
    const auto sourceWith = [&](std::string text) {
        return std::make_shared<const SourceFile>("<library>/" + path.filename().string(), std::move(text));
    };
    Diagnostics diagnostics;
    const SourcePointer expanded = sourceWith(syntax::expandMacros(sourceWith(readSource(path)), diagnostics));
    requireNone(diagnostics);

    std::vector<const Decl*> declarations;
    for (const syntax::OutlineEntry& entry : outlineOf(expanded))
        declarations.insert(declarations.end(), entry.declarations.begin(), entry.declarations.end());
    DocSpreader spreader(*expanded);
    spreader.visit(declarations, {});
    return sourceWith(spreader.text());
}

std::string_view targetOf(const Decl& extension) {
    const syntax::Expr* target = extension.type;
    while (target->kind != syntax::ExprKind::Name)
        target = target->left;
    for (const Decl* parameter : extension.genericParameters)
        if (parameter->name == target->name)
            return {};
    return target->name.text();
}

std::string tableSource(std::string_view table, const Entries& entries) {
    std::string names;
    std::string starts = "0,";
    std::string pieces;
    size_t count = 0;
    for (const auto& [name, itsPieces] : entries) {
        append(names, '"', name, "\",\n");
        count += itsPieces.size();
        append(starts, count, ',');
        for (const Piece& piece : itsPieces)
            append(pieces, '{', piece.file, ',', piece.begin, ',', piece.end, "},\n");
    }
    return concat("constexpr std::string_view ", table, "Names[] = {\n", names, "};\n", //
                  "constexpr uint32_t ", table, "Starts[] = {", starts, "};\n",         //
                  "constexpr Piece ", table, "Pieces[] = {\n", pieces, "};\n",          //
                  "constinit const Table ", table, "Table{", table, "Names, ", table, "Starts, ", table, "Pieces};\n");
}

std::string indexSource(std::span<char*> paths) {
    std::string files;
    Entries declarations;
    Entries extensions;
    for (uint32_t index = 0; index < paths.size(); index++) {
        const SourcePointer file = prepare(paths[index]);
        append(files, "{\"", file->path(), "\", {R\"slang(", file->text(), ")slang\", ", file->text().size(), "}},\n");
        for (const syntax::OutlineEntry& entry : outlineOf(file)) {
            if (entry.declarations.size() != 1)
                throw std::runtime_error(concat(file->path(), ": declare one name at a time, at byte ", entry.begin));
            const Decl& decl = *entry.declarations.front();
            auto& pieces = decl.kind == DeclKind::Extension ? extensions[std::string(targetOf(decl))]
                                                            : declarations[std::string(decl.name.text())];
            pieces.push_back({index, entry.begin, entry.end});
        }
    }
    return concat("#include \"library/index.h\"\nnamespace slanglens::library {\nconstexpr IndexedFile files[] = {\n",
                  files, "};\nconstinit const std::span<const IndexedFile> indexedFiles = files;\n",
                  tableSource("declaration", declarations), tableSource("extension", extensions), "}\n");
}

} // namespace
} // namespace slanglens::library

int main(int count, char** arguments) try {
    if (count < 3)
        throw std::runtime_error("usage: library_indexer OUTPUT.cpp FILE.slang...");
    const std::string source = slanglens::library::indexSource({arguments + 2, arguments + count});
    std::ofstream out(arguments[1]);
    out.exceptions(std::ios::failbit | std::ios::badbit);
    out << source << std::flush;
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
