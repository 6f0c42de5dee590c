#include "lsp/state.h"

#include "ide/source_text.h"

#include <algorithm>

namespace slanglens::lsp {

bool Server::clientOffers(std::initializer_list<const char*> list, const char* value) const {
    return std::ranges::any_of(lookup(capabilities, list), [&](const Json& offer) { return offer == value; });
}

std::string Server::knownUri(const std::string& uri) const {
    if (!documents.contains(uri))
        for (const auto& [known, document] : documents)
            if (pathOfUri(known) == pathOfUri(uri))
                return known;
    return uri;
}

std::string Server::pathOf(const std::string& uri) {
    const auto open = documents.find(knownUri(uri));
    if (open == documents.end())
        return session.workspace.files().get(pathOfUri(uri)).path;
    Document& document = open->second;
    if (session.text(document.path) != document.text) {
        session.edit(document.path, document.text->text());
        document.text = session.text(document.path);
    }
    codec.openFiles[document.path] = {{"uri", open->first}, {"version", document.version}};
    return document.path;
}

std::vector<ide::ResultLine> Server::resultLines(const SourceFile& file) {
    std::vector<ide::ResultLine> lines;
    for (const auto& [uri, document] : documents)
        std::ranges::move(document.results.lines(session.workspace.files(), file), std::back_inserter(lines));
    return lines;
}

void Server::ask(std::string_view method, Json params, std::function<void(const Json&)> onResult) {
    const Json id = ++requestCount;
    if (onResult)
        awaitedResponses[id] = std::move(onResult);
    sendRequest(id, method, std::move(params));
}

void Server::markAllOutdated() {
    for (auto& [uri, document] : documents)
        document.mayBeOutdated = true;
}

SourceRange Query::range() const {
    const SourcePointer text = file();
    return params.contains("range") ? codec.range(text, params.at("range")) : ide::wholeOf(text);
}

Document* Query::document() const {
    const auto found = server.documents.find(uri());
    return found == server.documents.end() ? nullptr : &found->second;
}

std::string listInParts(const Query& query, const std::function<Json(const ide::View&, const SourceRange&)>& list) {
    ArrayText text;
    query.server.session.forEachPart(
        query.range(), [&](const ide::View& view, const SourceRange& part) { text.add(list(view, part)); });
    return text.take();
}

} // namespace slanglens::lsp
