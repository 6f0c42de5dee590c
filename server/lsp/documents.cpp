// The text of open documents.

#include "ide/source_text.h"
#include "lsp/changes.h"
#include "lsp/state.h"

#include <algorithm>
#include <ranges>

namespace slanglens::lsp {
namespace {

void noteEdit(Server& server, Document& document, const Json& params) {
    document.version = lookup(params, {"textDocument", "version"});
    document.lastEdit = ++server.editCount;
    document.revision = 0;
    server.markAllOutdated();
}

void setText(Server& server, Document& document, std::string text) {
    server.session.edit(document.path, std::move(text));
    document.text = server.session.text(document.path);
}

} // namespace

void openDocument(Server& server, const Json& params) {
    const Query query{server, params};
    std::string text = params.at("textDocument").at("text");
    server.session.refresh();
    const std::string path = query.path();
    Document& document = server.documents[query.uri()] = {path};
    setText(server, document, std::move(text));
    noteEdit(server, document, params);
    // Another file may lead into this one before anything is asked of it.
    server.pathOf(query.uri());
}

void changeDocument(Server& server, const Json& params) {
    const Query query{server, params};
    Document* document = query.document();
    if (!document)
        throw ide::Refusal("the document is not open");
    noteEdit(server, *document, params);
    readChanges(server.codec, query.file(), params.at("contentChanges"), [&](const std::vector<TextEdit>& edits) {
        for (auto& [uri, runner] : server.documents)
            for (const TextEdit& edit : std::views::reverse(edits))
                runner.results.follow(edit);
        setText(server, *document, ide::applyEdits(*document->text, edits));
        return document->text;
    });
}

void closeDocument(Server& server, const Json& params) {
    const auto closed = server.documents.extract(Query{server, params}.uri());
    if (!closed)
        return;
    stopLiveRuns(server, closed.key(), closed.mapped());
    const std::string& path = closed.mapped().path;
    const auto twin = std::ranges::find(server.documents, path, [](const auto& entry) { return entry.second.path; });
    if (twin != server.documents.end()) {
        server.pathOf(twin->first);
    } else {
        server.codec.openFiles.erase(path);
        server.session.close(path);
    }
    server.markAllOutdated();
    if (!server.pullsDiagnostics)
        sendNotification("textDocument/publishDiagnostics", {{"uri", closed.key()}, {"diagnostics", Json::array()}});
}

void rereadDisk(Server& server, const Json& /*params*/) {
    server.session.refresh();
    server.markAllOutdated();
    refreshDiagnostics(server);
}

} // namespace slanglens::lsp
