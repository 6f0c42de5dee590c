// Open documents: their text, and their diagnostics.

#include "ide/diagnostics.h"
#include "ide/library_files.h"
#include "ide/source_text.h"
#include "lsp/state.h"

#include <algorithm>
#include <utility>

namespace slanglens::lsp {
namespace {

void noteEdit(Server& server, Document& document, const Json& params) {
    document.version = lookup(params, {"textDocument", "version"});
    document.lastEdit = ++server.editCount;
    document.revision = 0;
    server.markAllOutdated();
}

void publish(const std::string& uri, Document& document, Json diagnostics) {
    Json params{{"uri", uri}, {"diagnostics", std::move(diagnostics)}};
    if (!document.version.is_null())
        params["version"] = document.version;
    if (params != document.published)
        sendNotification("textDocument/publishDiagnostics", document.published = std::move(params));
}

void sendDecorations(Server& server, const std::string& uri, const Document& document) {
    constexpr std::string_view tones[] = {"value", "success", "failure", "stale"};
    const ide::View view = server.session.view(document.path);
    const auto ranges = view.isIncluded() ? std::vector<SourceRange>() : view.root.unit().inactiveRanges();
    const auto toJson = [&](const ide::ResultLine& result) {
        return Json{{"line", result.line},
                    {"label", result.label},
                    {"details", server.codec.markup({result.details}, "text").at("value")},
                    {"tone", tones[static_cast<int>(result.tone)]}};
    };
    sendNotification(
        "slanglens/decorations",
        {{"uri", uri},
         {"inactive", arrayOf(ranges, [&](const SourceRange& range) { return server.codec.range(range); })},
         {"results", arrayOf(document.results.lines(server.session.workspace.files(), *view.file), toJson)},
         {"skipped", document.results.skippedLines(server.session.workspace.files())},
         {"live", document.results.liveOrder(*view.file).has_value()}});
}

void bringUpToDate(Server& server, const std::string& uri, Document& document) {
    ide::Session& session = server.session;
    const auto revision = [&] { return session.revisionOf(document.path); };
    if (ide::isLibraryCopy(document.path) || document.revision == revision())
        return;
    if (!session.view(document.path).root.checkBodies([&] { return !server.inbox->empty(); })) {
        document.mayBeOutdated = true;
        return;
    }
    const auto toJson = [&](const Diagnostic& diagnostic) { return server.codec.diagnostic(diagnostic); };
    if (!server.pullsDiagnostics)
        publish(uri, document, arrayOf(diagnosticsOf(server, document.path, &document), toJson));
    if (server.wantsStatus)
        sendDecorations(server, uri, document);
    if (document.results.isLiveDue(session.workspace.files()))
        runLive(server, uri, document);
    // The client asks again by itself only after an edit of this document.
    if (std::exchange(document.revision, revision()) != 0 && !document.results.empty())
        refreshHints(server);
}

} // namespace

void openDocument(Server& server, const Json& params) {
    const Query query{server, params};
    std::string text = params.at("textDocument").at("text");
    server.session.refresh();
    Document& document = server.documents[query.uri()];
    document.path = query.path();
    document.results = {};
    server.codec.uris[document.path] = query.uri();
    server.session.edit(document.path, std::move(text));
    noteEdit(server, document, params);
}

void changeDocument(Server& server, const Json& params) {
    const Query query{server, params};
    Document* document = query.document();
    if (!document)
        throw ide::Refusal("the document is not open");
    // Changes that come from the end backwards, as editors send many, are all applied in one pass.
    SourcePointer file = query.file();
    std::vector<TextEdit> edits;
    const auto apply = [&] {
        std::ranges::reverse(edits);
        server.session.edit(document->path, ide::applyEdits(*file, std::exchange(edits, {})));
        file = query.file();
    };
    for (const Json& change : params.at("contentChanges")) {
        const auto rangeOf = [&] {
            return change.contains("range") ? server.codec.range(file, change.at("range")) : query.range();
        };
        if (!edits.empty() && rangeOf().end >= edits.back().range.begin)
            apply();
        document->results.follow(edits.emplace_back(rangeOf(), change.at("text")));
    }
    apply();
    noteEdit(server, *document, params);
}

void closeDocument(Server& server, const Json& params) {
    const auto closed = server.documents.extract(Query{server, params}.uri());
    if (!closed)
        return;
    stopLiveRuns(server, closed.key(), closed.mapped());
    const std::string& path = closed.mapped().path;
    // One file may be open under two names.
    const auto twin = std::ranges::find(server.documents, path, [](const auto& entry) { return entry.second.path; });
    if (twin != server.documents.end()) {
        server.codec.uris[path] = twin->first;
    } else {
        server.codec.uris.erase(path);
        server.session.close(path);
    }
    server.markAllOutdated();
    if (!server.pullsDiagnostics)
        sendNotification("textDocument/publishDiagnostics", {{"uri", closed.key()}, {"diagnostics", Json::array()}});
}

void rereadDisk(Server& server, const Json& /*params*/) {
    server.session.refresh();
    server.markAllOutdated();
}

Diagnostics diagnosticsOf(Server& server, const std::string& path, const Document* document) {
    if (ide::isLibraryCopy(path))
        return {};
    workspace::FileStore& files = server.session.workspace.files();
    return ide::diagnostics(server.session, path, document ? document->results.diagnostics(files) : Diagnostics());
}

bool publishNext(Server& server) {
    const auto urgency = [](const auto& entry) { return entry.second.mayBeOutdated ? entry.second.lastEdit : 0; };
    const auto next = std::ranges::max_element(server.documents, {}, urgency);
    if (next == server.documents.end() || !std::exchange(next->second.mayBeOutdated, false))
        return false;
    bringUpToDate(server, next->first, next->second);
    return true;
}

} // namespace slanglens::lsp
