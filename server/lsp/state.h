#pragma once

// What the handlers share. All of it belongs to the server's thread.

#include "ide/hints.h"
#include "ide/results.h"
#include "ide/symbols.h"
#include "lsp/codec.h"
#include "run/worker.h"

#include <map>
#include <span>
#include <thread>

namespace slanglens::lsp {

struct Document {
    std::string path;
    Json version;
    ide::Results results;
    /// Those with higher numbers were edited later, and are checked first.
    uint64_t lastEdit = 0;
    /// Something has changed, here or elsewhere, since its diagnostics were last looked at.
    bool mayBeOutdated = true;
    /// Workspace::revisionOf() when they were published; 0 to have them worked out again whatever it is.
    uint64_t revision = 0;
    Json published;
};

struct Settings {
    std::string device = "auto";
    double timeLimitSeconds = run::Job().timeLimitSeconds;
    ide::HintOptions hints;
};

struct Server {
    std::shared_ptr<Inbox> inbox;
    Json capabilities;
    Codec codec;
    Settings settings;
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

    run::Worker worker;
    /// By the id of the request that started them. They are stopped and joined before the worker goes.
    std::map<Json, std::jthread> runs;
    uint64_t runCount = 0;
    /// What "auto" means here; empty until the search for it has ended.
    std::string defaultDevice;
    std::jthread deviceSearch;

    std::map<Json, std::function<void(const Json&)>> awaitedResponses;
    uint64_t requestCount = 0;

    bool clientHas(std::initializer_list<const char*> capability) const {
        return lookup(capabilities, capability) == true;
    }
    void ask(std::string_view method, Json params, std::function<void(const Json&)> onResult = {});
    /// Spelled as the workspace spells it.
    std::string pathOf(const std::string& uri) { return session.workspace.files().get(pathOfUri(uri)).path; }
    void markAllOutdated();
};

/// A request about a document, and perhaps a place in it.
struct Query {
    Server& server;
    const Json& params;
    const Codec& codec = server.codec;

    std::string uri() const { return params.at("textDocument").at("uri"); }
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
    Json (*answer)(const Query& query);
    /// It may go through a whole file or workspace, so other requests overtake it.
    bool isSlow = false;
};

// features.cpp and navigation.cpp
std::span<const RequestHandler> featureHandlers();
std::span<const RequestHandler> navigationHandlers();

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
Diagnostics diagnosticsOf(Server& server, const std::string& path, const Document* document);
/// Brings one document's diagnostics up to date, unless a message arrives first. Returns false if none needed it.
bool publishNext(Server& server);

// commands.cpp
inline constexpr std::string_view commandNames[] = {"slanglens.run", "slanglens.stop", "slanglens.clearResults",
                                                    "slanglens.addMacro", "slanglens.addSearchPath"};
/// Sends the response itself, for a run when that ends.
void executeCommand(Server& server, const Json& id, const Json& params);
void cancelRun(Server& server, const Json& params);
void announceDevice(Server& server);
void refreshHints(Server& server);

} // namespace slanglens::lsp
