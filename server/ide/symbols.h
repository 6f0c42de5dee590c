#pragma once

#include "ide/session.h"

namespace slanglens::ide {

// clang-format off
enum class Kind : uint8_t {
    Namespace, Struct, Interface, Enum, EnumCase, Extension, TypeAlias, TypeParameter, Function, Method, Constructor,
    Property, Field, Variable, Constant, Parameter, Macro, Keyword, File, Folder,
};
// clang-format on

Kind kindOf(const syntax::Decl& decl, bool isMember);
Kind kindOf(const sema::Decl& decl);

struct Symbol {
    std::string name;
    Kind kind = Kind::Variable;
    /// The types of a function's parameters, or a variable's type, as written.
    std::string detail;
    /// The name of the type or namespace that holds it.
    std::string container;
    SourceRange range;
    SourceRange nameRange;
    std::vector<Symbol> children;
};

/// Without children. It must be written in some file.
Symbol symbolOf(const sema::Decl& decl);
/// The outline of the top-level declarations that begin in the part.
std::vector<Symbol> documentSymbols(const View& view, const SourceRange& part);

/// The outlines of the session's files. Each is made again only when its text changes.
class SymbolIndex {
public:
    /// Symbols at any depth whose names hold the query's letters in order, in any case. The closest come first.
    std::vector<Symbol> search(Session& session, std::string_view query, size_t limit);
    /// The files, other than `except`, that have a top-level declaration of this name.
    std::vector<std::string> filesDeclaring(Session& session, std::string_view name, const std::string& except);

private:
    const std::vector<Symbol>& outlineOf(Session& session, const SourcePointer& file);

    struct Outline {
        SourcePointer file;
        std::vector<Symbol> symbols;
    };
    Map<std::string, Outline> outlines_;
};

} // namespace slanglens::ide
