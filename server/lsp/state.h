#pragma once

// What the handlers share. All of it belongs to the server's thread.

#include "ide/highlighting.h"
#include "ide/hints.h"
#include "ide/results.h"
#include "ide/symbols.h"
#include "lsp/codec.h"
#include "lsp/inbox.h"
#include "platform/temporary_folder.h"
#include "run/emit.h"
#include "run/worker.h"

#include <filesystem>
#include <map>
#include <span>
#include <thread>

namespace slanglens::lsp {

using platform::TemporaryFolder;

/// A run, or the generation of code, that has not ended.
struct Activity {
    /// The id of the request that waits for it; null for a live run.
    Json request;
    std::string uri;
    std::unique_ptr<TemporaryFolder> tensors;
    std::jthread thread;
};

struct Document {
    std::string path;
    Json version;
    /// The client's. One file may be open under two names, each with a text of its own.
    SourcePointer text;
    ide::Results results;
    /// The semantic tokens that the client has, and the number under which it knows them.
    ide::FileHighlights highlights;
    uint64_t highlightsId = 0;
    /// The files of the latest run.
    std::unique_ptr<TemporaryFolder> tensors;
    /// Those with higher numbers were edited later, and are checked first.
    uint64_t lastEdit = 0;
    /// Something has changed, here or elsewhere, since its diagnostics were last looked at.
    bool mayBeOutdated = true;
    /// Workspace::revisionOf() when they were published; 0 to have them worked out again whatever it is.
    uint64_t revision = 0;
    Json published;
    /// Of the runs of any file, as the client was last told.
    std::vector<ide::ResultLine> shownResults;
};

struct Settings {
    std::string device = "auto";
    double timeLimitSeconds = run::Job().timeLimitSeconds;
    bool showsLineValues = true;
    ide::HintOptions hints;
};

struct Server {
    std::shared_ptr<Inbox> inbox;
    Json capabilities;
    Codec codec;
    Settings settings;
    /// The `slang` section as it came, since its paths depend on the workspace folders.
    Json slangSettings;
    /// From the initialization options alone, which a workspace cannot set.
    bool allowsRuns = true;
    /// The client shows the device, and draws results and inactive lines itself.
    bool wantsStatus = false;
    bool pullsDiagnostics = false;

    ide::Session session;
    ide::SymbolIndex symbols;
    /// By URI.
    std::map<std::string, Document> documents;
    uint64_t editCount = 0;
    uint64_t highlightsCount = 0;

    run::Worker worker;
    /// By number. They are stopped and joined before the worker goes.
    std::map<uint64_t, Activity> activities;
    uint64_t activityCount = 0;
    /// What "auto" means here; empty until the search for it has ended, or a run has used a GPU.
    std::string defaultDevice;
    std::jthread deviceSearch;

    std::map<Json, std::function<void(const Json&)>> awaitedResponses;
    uint64_t requestCount = 0;

    bool clientHas(std::initializer_list<const char*> capability) const {
        return lookup(capabilities, capability) == true;
    }
    /// The client says what it can do of this feature, and that is not among it.
    bool clientLacks(const char* feature, std::initializer_list<const char*> detail) const {
        const Json& declared = lookup(capabilities, {"textDocument", feature});
        return declared.is_object() && (lookup(declared, detail).is_null() || lookup(declared, detail) == false);
    }
    /// Whether the value is in a list among the client's capabilities.
    bool clientOffers(std::initializer_list<const char*> list, const char* value) const;
    bool hoversInMarkdown() const { return clientOffers({"textDocument", "hover", "contentFormat"}, "markdown"); }
    void ask(std::string_view method, Json params, std::function<void(const Json&)> onResult = {});
    /// Spelled as the workspace spells it. If the document is open, the session then has its text.
    std::string pathOf(const std::string& uri);
    /// The key of the open document that the URI names, however it is encoded; otherwise the argument.
    std::string knownUri(const std::string& uri) const;
    /// Of the runs of every open file.
    std::vector<ide::ResultLine> resultLines(const SourceFile& file);
    void markAllOutdated();
    /// As far as is known: the driver is not loaded only to find out.
    bool usesGpu() const { return (settings.device == "auto" ? defaultDevice : settings.device).starts_with("cuda"); }
};

/// A request about a document, and perhaps a place in it.
struct Query {
    Server& server;
    const Json& params;
    const Codec& codec = server.codec;

    std::string uri() const { return server.knownUri(params.at("textDocument").at("uri")); }
    std::string path() const { return server.pathOf(uri()); }
    ide::View view() const { return server.session.view(path()); }
    /// Throws a Refusal if it cannot be read.
    SourcePointer file() const { return server.session.text(path()); }
    uint32_t offset() const { return codec.offset(*file(), params.at("position")); }
    /// The whole file, if the request has none.
    SourceRange range() const;
    /// Null if the client does not have it open.
    Document* document() const;
};

struct RequestHandler {
    std::string_view method;
    /// Gives the result as JSON text.
    std::string (*answer)(const Query& query);
    Pace pace = Pace::Quick;
};

/// For an answer that is short, or made in one go.
template <Json (*answer)(const Query&)>
std::string asText(const Query& query) {
    return textOf(answer(query));
}

/// The array of all that `list` gives for the parts of the request's range.
std::string listInParts(const Query& query, const std::function<Json(const ide::View&, const SourceRange&)>& list);

/// The array of what `convert` makes of each element, with pauses.
template <class Element, class Convert>
std::string listWithPauses(const Query& query, const std::vector<Element>& elements, Convert convert) {
    constexpr size_t step = 256;
    constexpr size_t bytesPerElement = 100;
    ArrayText text;
    for (size_t done = 0; done < elements.size(); done += step) {
        query.server.session.pause(elements.size() * bytesPerElement);
        text.add(arrayOf(std::span(elements).subspan(done, std::min(step, elements.size() - done)), convert));
    }
    return text.take();
}

// actions.cpp, features.cpp, navigation.cpp and tokens.cpp
std::span<const RequestHandler> actionHandlers();
std::span<const RequestHandler> featureHandlers();
std::span<const RequestHandler> navigationHandlers();
std::span<const RequestHandler> tokenHandlers();

// capabilities.cpp
Json initialize(Server& server, const Json& params);
void initialized(Server& server, const Json& params);
void changeConfiguration(Server& server, const Json& params);
void changeFolders(Server& server, const Json& params);

// documents.cpp
void openDocument(Server& server, const Json& params);
void changeDocument(Server& server, const Json& params);
void closeDocument(Server& server, const Json& params);
void rereadDisk(Server& server, const Json& params);

// diagnostics.cpp
Diagnostics diagnosticsOf(Server& server, const std::string& path, const Document* document);
/// Brings one document's diagnostics up to date, unless a pressing message arrives first. Returns false if none needed
/// it.
bool publishNext(Server& server);
/// Has a client that pulls diagnostics do so again.
void refreshDiagnostics(Server& server);

// commands.cpp
inline constexpr std::string_view commandNames[] = {
    "slanglens.run",  "slanglens.runAgain", "slanglens.lastRun",      "slanglens.listRuns", "slanglens.toggleLive",
    "slanglens.emit", "slanglens.stop",     "slanglens.clearResults", "slanglens.addMacro", "slanglens.addSearchPath"};
/// Sends the response itself, for a run when that ends.
void executeCommand(Server& server, const Json& id, const Json& params);
void announceDevice(Server& server);
void refreshLenses(Server& server);
void refreshHints(Server& server);

// runs.cpp
/// These two answer the request when the work ends.
void startRun(Server& server, const Json& id, const std::string& uri, const ide::Order& order);
void startListing(Server& server, const Json& id, const std::string& uri, run::EmitTarget target);
/// Runs the live launch, if there is one and its files have no errors, in place of a live run that has not ended.
void runLive(Server& server, const std::string& uri, Document& document);
void stopLiveRuns(Server& server, const std::string& uri, Document& document);
void cancelRun(Server& server, const Json& params);
void stopAllRuns(Server& server);
void showResults(Server& server, Document& document);
Json describeRun(Server& server, const std::string& uri, const run::Report& report);
Json threadJson(const run::ThreadPlace& place);

} // namespace slanglens::lsp
