#include "ide/symbols.h"

#include "base/text.h"
#include "ide/source_text.h"

#include <algorithm>
#include <utility>

namespace slanglens::ide {
namespace {

using syntax::DeclKind;

Kind classify(DeclKind kind, syntax::Modifiers modifiers, bool isMember) {
    switch (kind) {
    case DeclKind::Namespace:
    case DeclKind::Module: return Kind::Namespace;
    case DeclKind::Struct:
    case DeclKind::ConstantBuffer: return Kind::Struct;
    case DeclKind::Interface: return Kind::Interface;
    case DeclKind::Enum: return Kind::Enum;
    case DeclKind::EnumCase: return Kind::EnumCase;
    case DeclKind::Extension: return Kind::Extension;
    case DeclKind::TypeAlias:
    case DeclKind::AssociatedType: return Kind::TypeAlias;
    case DeclKind::TypeParameter: return Kind::TypeParameter;
    case DeclKind::ValueParameter: return Kind::Constant;
    case DeclKind::Function: return isMember ? Kind::Method : Kind::Function;
    case DeclKind::Constructor: return Kind::Constructor;
    case DeclKind::Subscript:
    case DeclKind::Property:
    case DeclKind::Accessor: return Kind::Property;
    case DeclKind::Parameter: return Kind::Parameter;
    default: break;
    }
    if (modifiers.has(syntax::Modifier::Const) && modifiers.has(syntax::Modifier::Static))
        return Kind::Constant;
    return isMember ? Kind::Field : Kind::Variable;
}

bool holdsMembers(DeclKind kind) {
    return kind == DeclKind::Struct || kind == DeclKind::Interface || kind == DeclKind::Extension ||
           kind == DeclKind::Enum;
}

bool isInOutline(const syntax::Decl& decl) {
    switch (decl.kind) {
    case DeclKind::Error:
    case DeclKind::Module:
    case DeclKind::Implementing:
    case DeclKind::Import:
    case DeclKind::Include:
    case DeclKind::Accessor: return false;
    default: return decl.kind == DeclKind::Extension || decl.name;
    }
}

std::string typeText(const syntax::Decl* decl) { return decl->type ? syntax::spell(decl->type->span) : ""; }

Symbol describe(const syntax::Decl& decl, bool isMember, std::string container) {
    Symbol symbol{std::string(decl.name.text()), kindOf(decl, isMember),    typeText(&decl),
                  std::move(container),          syntax::locate(decl.span), syntax::locate(decl.nameSpan)};
    if (decl.kind == DeclKind::Extension)
        symbol.name = concat("extension ", std::exchange(symbol.detail, ""));
    else if (symbol.name.starts_with('$'))
        symbol.name = "(unnamed)";
    else if (decl.kind == DeclKind::Function || decl.kind == DeclKind::Constructor)
        symbol.detail = concat('(', join(decl.parameters, ", ", typeText), ')');
    // Macros can put a name outside its declaration, which editors reject.
    if (symbol.range.file != symbol.nameRange.file || symbol.nameRange.begin < symbol.range.begin ||
        symbol.nameRange.end > symbol.range.end)
        symbol.range = symbol.nameRange;
    return symbol;
}

std::vector<Symbol> outline(syntax::List<syntax::Decl> decls, const SourcePointer& file, bool areMembers = false,
                            const std::string& container = {}) {
    std::vector<Symbol> symbols;
    for (const syntax::Decl* decl : decls) {
        if (!isInOutline(*decl) || syntax::locate(decl->nameSpan).file != file)
            continue;
        Symbol& symbol = symbols.emplace_back(describe(*decl, areMembers, container));
        symbol.children = outline(decl->members, file, holdsMembers(decl->kind), symbol.name);
    }
    return symbols;
}

void addMatches(const std::vector<Symbol>& symbols, std::string_view query, std::vector<const Symbol*>& found) {
    for (const Symbol& symbol : symbols) {
        if (holdsInOrder(symbol.name, query))
            found.push_back(&symbol);
        addMatches(symbol.children, query, found);
    }
}

} // namespace

Kind kindOf(const syntax::Decl& decl, bool isMember) { return classify(decl.kind, decl.modifiers, isMember); }

Kind kindOf(const sema::Decl& decl) {
    return classify(decl.kind, decl.modifiers, decl.parent && holdsMembers(decl.parent->kind));
}

Symbol symbolOf(const sema::Decl& decl) {
    return describe(*decl.syntax, holdsMembers(decl.parent->kind), std::string(decl.parent->name.text()));
}

std::vector<Symbol> documentSymbols(const View& view, const SourceRange& part) {
    std::vector<const syntax::Decl*> decls = view.declarationsIn(part.begin, part.end);
    std::erase_if(decls, [&](const syntax::Decl* decl) { return !beginsIn(syntax::locate(decl->nameSpan), part); });
    return outline(decls, view.file);
}

const std::vector<Symbol>& SymbolIndex::outlineOf(Session& session, const SourcePointer& file) {
    Outline& known = outlines_[file->path()];
    if (known.file == file)
        return known.symbols;
    // An open file is parsed already, and is the one that keeps changing.
    if (session.workspace.files().get(file->path()).isBuffer)
        return (known = {file, documentSymbols(session.view(file->path()), wholeOf(file))}).symbols;
    const syntax::Unit unit(file, {session.workspace.options().macros, [](auto&&...) { return nullptr; }});
    return (known = {file, outline(unit.declarations(), file)}).symbols;
}

std::vector<std::string> SymbolIndex::filesDeclaring(Session& session, std::string_view name,
                                                     const std::string& except) {
    std::vector<std::string> paths;
    session.forEachSourceWith(name, [&](const SourcePointer& file) {
        if (file->path() != except && std::ranges::count(outlineOf(session, file), name, &Symbol::name) > 0)
            paths.push_back(file->path());
    });
    return paths;
}

std::vector<Symbol> SymbolIndex::search(Session& session, std::string_view query, size_t limit) {
    Set<std::string> paths;
    session.forEachSourceWith("", [&](const SourcePointer& file) {
        outlineOf(session, file);
        paths.insert(file->path());
    });
    std::erase_if(outlines_, [&](const auto& entry) { return !paths.contains(entry.first); });
    std::vector<const Symbol*> found;
    for (const std::string& path : paths)
        addMatches(outlines_.at(path).symbols, query, found);
    std::ranges::stable_sort(found, {}, [&](const Symbol* symbol) {
        return std::pair(!symbol->name.starts_with(query), symbol->name.size());
    });
    std::vector<Symbol> best;
    for (size_t i = 0; i < std::min(limit, found.size()); ++i)
        best.push_back(*found[i]);
    return best;
}

} // namespace slanglens::ide
