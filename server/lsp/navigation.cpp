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

std::string locations(const Query& query, const std::vector<SourceRange>& ranges) {
    return listWithPauses(query, ranges, [&](const SourceRange& range) { return query.codec.location(range); });
}

Json definition(const Query& query) { return locationOrNull(query, ide::definition(query.view(), query.offset())); }

Json typeDefinition(const Query& query) {
    return locationOrNull(query, ide::typeDefinition(query.view(), query.offset()));
}

std::string implementations(const Query& query) {
    return locations(query, ide::implementations(query.server.session, query.path(), query.offset()));
}

std::string references(const Query& query) {
    const bool withDeclarations = lookup(query.params, {"context", "includeDeclaration"}) == true;
    return locations(query, ide::references(query.server.session, query.path(), query.offset(), withDeclarations));
}

std::string highlights(const Query& query) {
    return listWithPauses(query, ide::highlights(query.server.session, query.path(), query.offset()),
                          [&](const SourceRange& range) { return Json{{"range", query.codec.range(range)}}; });
}

Json prepareRename(const Query& query) { return query.codec.range(ide::prepareRename(query.view(), query.offset())); }

Json rename(const Query& query) {
    // A file that is not open is edited as it is on disk now.
    query.server.session.refresh();
    query.server.markAllOutdated();
    const std::string name = query.params.at("newName");
    return query.codec.workspaceEdit(ide::rename(query.server.session, query.path(), query.offset(), name));
}

Json nestedSymbol(const Codec& codec, const ide::Symbol& symbol) {
    Json json;
    json["name"] = symbol.name;
    json["detail"] = symbol.detail;
    json["kind"] = numbersOf(symbol.kind).symbol;
    json["range"] = codec.range(symbol.range);
    json["selectionRange"] = codec.range(symbol.nameRange);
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

std::string documentSymbols(const Query& query) {
    return listInParts(query, [&](const ide::View& view, const SourceRange& part) {
        const std::vector<ide::Symbol> symbols = ide::documentSymbols(view, part);
        if (query.server.clientHas({"textDocument", "documentSymbol", "hierarchicalDocumentSymbolSupport"}))
            return arrayOf(symbols, [&](const ide::Symbol& symbol) { return nestedSymbol(query.codec, symbol); });
        Json flat = Json::array();
        flatten(query.codec, symbols, flat);
        return flat;
    });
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
std::string atItem(const Query& query) {
    const Json& item = query.params.at("item");
    const Json place{{"textDocument", {{"uri", item.at("uri")}}}, {"position", item.at("selectionRange").at("start")}};
    return asText<answer>({query.server, place});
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
    {"textDocument/definition", asText<definition>},
    {"textDocument/typeDefinition", asText<typeDefinition>},
    {"textDocument/prepareRename", asText<prepareRename>},
    {"textDocument/prepareCallHierarchy", asText<prepareHierarchy<ide::functionAt>>},
    {"textDocument/prepareTypeHierarchy", asText<prepareHierarchy<ide::typeAt>>},
    {"callHierarchy/outgoingCalls", atItem<outgoingCalls>},
    {"typeHierarchy/supertypes", atItem<supertypes>},
    {"textDocument/documentSymbol", documentSymbols, Pace::Slow},
    {"textDocument/documentHighlight", highlights, Pace::Slow},
    {"textDocument/implementation", implementations, Pace::Slow},
    {"textDocument/references", references, Pace::Slow},
    {"textDocument/rename", asText<rename>, Pace::Slow},
    {"workspace/symbol", asText<workspaceSymbols>, Pace::Slow},
    {"callHierarchy/incomingCalls", atItem<incomingCalls>, Pace::Slow},
    {"typeHierarchy/subtypes", atItem<subtypes>, Pace::Slow},
};

} // namespace

std::span<const RequestHandler> navigationHandlers() { return handlers; }

} // namespace slanglens::lsp
