// What the client is told of each open document without asking.

#include "ide/diagnostics.h"

#include "ide/library_files.h"
#include "lsp/state.h"

#include <algorithm>
#include <utility>

namespace slanglens::lsp {
namespace {

void publish(Server& server, const std::string& uri, Document& document) {
    const auto toJson = [&](const Diagnostic& diagnostic) { return server.codec.diagnostic(diagnostic); };
    Json params{{"uri", uri}, {"diagnostics", arrayOf(diagnosticsOf(server, document.path, &document), toJson)}};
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
                    {"details", markup({result.details}, true, "text").at("value")},
                    {"tone", tones[static_cast<int>(result.tone)]}};
    };
    std::vector<uint32_t> skipped;
    for (const auto& [other, runner] : server.documents)
        std::ranges::copy(runner.results.skippedLines(server.session.workspace.files(), *view.file),
                          std::back_inserter(skipped));
    sendNotification(
        "slanglens/decorations",
        {{"uri", uri},
         {"inactive", arrayOf(ranges, [&](const SourceRange& range) { return server.codec.range(range); })},
         {"results", arrayOf(document.shownResults, toJson)},
         {"skipped", skipped},
         {"live", document.results.liveOrder(*view.file).has_value()}});
}

void bringUpToDate(Server& server, const std::string& uri, Document& document) {
    ide::Session& session = server.session;
    if (ide::isLibraryCopy(server.pathOf(uri)))
        return;
    std::vector<ide::ResultLine> results = server.resultLines(*document.text);
    const bool hasOtherResults = results != document.shownResults;
    if (document.revision == session.revisionOf(document.path) && !hasOtherResults)
        return;
    if (!session.view(document.path).root.checkBodies([&] { return server.inbox->isPressing(); })) {
        document.mayBeOutdated = true;
        return;
    }
    document.shownResults = std::move(results);
    if (!server.pullsDiagnostics)
        publish(server, uri, document);
    if (server.wantsStatus)
        sendDecorations(server, uri, document);
    if (document.results.isLiveDue(session.workspace.files()))
        runLive(server, uri, document);
    // The client asks again by itself only after an edit of this document.
    if (std::exchange(document.revision, session.revisionOf(document.path)) != 0 && hasOtherResults)
        refreshHints(server);
}

} // namespace

Diagnostics diagnosticsOf(Server& server, const std::string& path, const Document* document) {
    if (ide::isLibraryCopy(path))
        return {};
    server.session.checkBodies(path);
    workspace::FileStore& files = server.session.workspace.files();
    return ide::diagnostics(server.session, path, document ? document->results.diagnostics(files) : Diagnostics());
}

bool publishNext(Server& server) {
    const auto urgency = [](const auto& entry) { return entry.second.mayBeOutdated ? entry.second.lastEdit : 0; };
    const auto next = std::ranges::max_element(server.documents, {}, urgency);
    if (next == server.documents.end() || !std::exchange(next->second.mayBeOutdated, false))
        return false;
    bringUpToDate(server, next->first, next->second);
    // Of a file that is open under two names, other files see the text that was edited last.
    for (const auto& [uri, twin] : server.documents)
        if (twin.path == next->second.path && twin.lastEdit > next->second.lastEdit)
            server.pathOf(uri);
    return true;
}

void refreshDiagnostics(Server& server) {
    if (server.pullsDiagnostics && server.clientHas({"workspace", "diagnostics", "refreshSupport"}))
        server.ask("workspace/diagnostic/refresh", nullptr);
}

} // namespace slanglens::lsp
