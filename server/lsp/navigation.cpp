// Requests that lead from one place to others.

#include "ide/hierarchy.h"
#include "ide/references.h"
#include "ide/rename.h"
#include "lsp/kinds.h"
#include "lsp/state.h"

namespace slanglens::lsp {
namespace {

constexpr size_t maxWorkspaceSymbols = 256;

Json locationOrNull(const Query& query, const SourceRange& range) {
    return range.file ? query.codec.location(range) : Json();
}

Json locations(const Query& query, const std::vector<SourceRange>& ranges) {
    return arrayOf(ranges, [&](const SourceRange& range) { return query.codec.location(range); });
}

Json definition(const Query& query) { return locationOrNull(query, ide::definition(query.view(), query.offset())); }

Json typeDefinition(const Query& query) {
    return locationOrNull(query, ide::typeDefinition(query.view(), query.offset()));
}

Json implementations(const Query& query) {
    return locations(query, ide::implementations(query.server.session, query.path(), query.offset()));
}

Json references(const Query& query) {
    const bool withDeclarations = lookup(query.params, {"context", "includeDeclaration"}) == true;
    return locations(query, ide::references(query.server.session, query.path(), query.offset(), withDeclarations));
}

Json highlights(const Query& query) {
    return arrayOf(ide::highlights(query.view(), query.offset()),
                   [&](const SourceRange& range) { return Json{{"range", query.codec.range(range)}}; });
}

Json prepareRename(const Query& query) { return query.codec.range(ide::prepareRename(query.view(), query.offset())); }

Json rename(const Query& query) {
    // A file that is not open is edited as it is on disk now.
    rereadDisk(query.server, {});
    const std::string name = query.params.at("newName");
    return query.codec.workspaceEdit(ide::rename(query.server.session, query.path(), query.offset(), name));
}

Json nestedSymbol(const Codec& codec, const ide::Symbol& symbol) {
    Json json{{"name", symbol.name},
              {"detail", symbol.detail},
              {"kind", numbersOf(symbol.kind).symbol},
              {"range", codec.range(symbol.range)},
              {"selectionRange", codec.range(symbol.nameRange)}};
    for (const ide::Symbol& child : symbol.children)
        json["children"].push_back(nestedSymbol(codec, child));
    return json;
}

Json flatSymbol(const Codec& codec, const ide::Symbol& symbol) {
    return {{"name", symbol.name},
            {"kind", numbersOf(symbol.kind).symbol},
            {"containerName", symbol.container},
            {"location", codec.location(symbol.nameRange)}};
}

void flatten(const Codec& codec, const std::vector<ide::Symbol>& symbols, Json& flat) {
    for (const ide::Symbol& symbol : symbols) {
        flat.push_back(flatSymbol(codec, symbol));
        flatten(codec, symbol.children, flat);
    }
}

Json documentSymbols(const Query& query) {
    const std::vector<ide::Symbol> symbols = ide::documentSymbols(query.view());
    if (query.server.clientHas({"textDocument", "documentSymbol", "hierarchicalDocumentSymbolSupport"}))
        return arrayOf(symbols, [&](const ide::Symbol& symbol) { return nestedSymbol(query.codec, symbol); });
    Json flat = Json::array();
    flatten(query.codec, symbols, flat);
    return flat;
}

Json workspaceSymbols(const Query& query) {
    const std::string wanted = query.params.at("query");
    return arrayOf(query.server.symbols.search(query.server.session, wanted, maxWorkspaceSymbols),
                   [&](const ide::Symbol& symbol) { return flatSymbol(query.codec, symbol); });
}

Json item(const Codec& codec, const ide::Symbol& symbol) {
    Json json = nestedSymbol(codec, symbol);
    json["uri"] = codec.uri(*symbol.nameRange.file);
    return json;
}

Json items(const Query& query, const std::vector<ide::Symbol>& symbols) {
    return arrayOf(symbols, [&](const ide::Symbol& symbol) { return item(query.codec, symbol); });
}

template <auto find>
Json prepareHierarchy(const Query& query) {
    const std::optional<ide::Symbol> symbol = find(query.view(), query.offset());
    return symbol ? items(query, {*symbol}) : Json();
}

/// Makes a request about a hierarchy's item one about the place of its name.
template <Json (*answer)(const Query&)>
Json atItem(const Query& query) {
    const Json& item = query.params.at("item");
    const Json place{{"textDocument", {{"uri", item.at("uri")}}}, {"position", item.at("selectionRange").at("start")}};
    return answer({query.server, place});
}

Json calls(const Query& query, const std::vector<ide::Calls>& found, const char* end) {
    return arrayOf(found, [&](const ide::Calls& entry) {
        const Json sites = arrayOf(entry.sites, [&](const SourceRange& site) { return query.codec.range(site); });
        return Json{{end, item(query.codec, entry.function)}, {"fromRanges", sites}};
    });
}

Json incomingCalls(const Query& query) {
    return calls(query, ide::incomingCalls(query.server.session, query.path(), query.offset()), "from");
}

Json outgoingCalls(const Query& query) { return calls(query, ide::outgoingCalls(query.view(), query.offset()), "to"); }

Json supertypes(const Query& query) { return items(query, ide::supertypes(query.view(), query.offset())); }

Json subtypes(const Query& query) {
    return items(query, ide::subtypes(query.server.session, query.path(), query.offset()));
}

constexpr RequestHandler handlers[] = {
    {"textDocument/definition", definition},
    {"textDocument/typeDefinition", typeDefinition},
    {"textDocument/prepareRename", prepareRename},
    {"textDocument/documentSymbol", documentSymbols},
    {"textDocument/prepareCallHierarchy", prepareHierarchy<ide::functionAt>},
    {"textDocument/prepareTypeHierarchy", prepareHierarchy<ide::typeAt>},
    {"callHierarchy/outgoingCalls", atItem<outgoingCalls>},
    {"typeHierarchy/supertypes", atItem<supertypes>},
    {"textDocument/documentHighlight", highlights, true},
    {"textDocument/implementation", implementations, true},
    {"textDocument/references", references, true},
    {"textDocument/rename", rename, true},
    {"workspace/symbol", workspaceSymbols, true},
    {"callHierarchy/incomingCalls", atItem<incomingCalls>, true},
    {"typeHierarchy/subtypes", atItem<subtypes>, true},
};

} // namespace

std::span<const RequestHandler> navigationHandlers() { return handlers; }

} // namespace slanglens::lsp
