// Runs and other work that goes on while the server answers, and what the client is told of them.

#include "base/text.h"
#include "ide/generated.h"
#include "ide/report_text.h"
#include "lsp/state.h"

#include <algorithm>
#include <utility>

namespace slanglens::lsp {
namespace {

run::Job jobOf(Server& server, const std::string& path) {
    run::Job job;
    job.path = path;
    for (const auto& [uri, document] : server.documents)
        job.unsaved.push_back(server.session.text(document.path));
    job.macros = server.session.workspace.options().macros;
    job.searchPaths = server.session.workspace.options().searchPaths;
    job.device = server.settings.device;
    job.timeLimitSeconds = server.settings.timeLimitSeconds;
    return job;
}

Json tensorsOf(const run::Report& report) {
    Json tensors = Json::array();
    for (const auto& value : report.values) {
        if (value.files.values.empty())
            continue;
        Json tensor{{"name", value.name},
                    {"type", value.type},
                    {"statistics", value.statistics},
                    {"line", value.declaration.file ? value.declaration.start().line : 0},
                    {"path", value.files.values}};
        if (!value.files.unwritten.empty())
            tensor["unwrittenPath"] = value.files.unwritten;
        if (!value.files.expected.empty())
            tensor["expectedPath"] = value.files.expected;
        tensors.push_back(std::move(tensor));
    }
    return tensors;
}

void finishRun(Server& server, uint64_t number, const run::Report& report) {
    Activity ended = std::move(server.activities.extract(number).mapped());
    if (!server.wantsStatus && !server.usesGpu() && report.device.starts_with("cuda")) {
        server.defaultDevice = report.device;
        refreshLenses(server);
    }
    const auto open = server.documents.find(ended.uri);
    if (open != server.documents.end() && open->second.results.finish(number, report)) {
        for (auto& [uri, other] : server.documents)
            other.results.giveWayTo(open->second.results);
        open->second.tensors = std::move(ended.tensors);
        showResults(server, open->second);
        if (server.wantsStatus)
            sendNotification("slanglens/ran", {{"uri", ended.uri}});
    }
    if (!ended.request.is_null())
        sendResult(ended.request, describeRun(server, ended.uri, report));
}

} // namespace

void startRun(Server& server, const Json& id, const std::string& uri, const ide::Order& order) {
    Document& document = server.documents.at(uri);
    run::Job job = jobOf(server, document.path);
    job.task = order.runnable.task;
    job.commentLine = order.runnable.commentLine;
    job.launch = order.runnable.launch;
    job.thread = order.thread;
    job.wantsValues = server.settings.showsLineValues;
    job.measureCosts = order.measuresCosts;
    if (!order.device.empty())
        job.device = order.device;

    const uint64_t number = ++server.activityCount;
    document.results.start(number, server.session.view(document.path), order);
    Activity& activity = server.activities[number];
    activity.request = id;
    activity.uri = uri;
    if (server.wantsStatus) {
        activity.tensors = std::make_unique<TemporaryFolder>();
        job.viewFolder = activity.tensors->path.string();
    }
    activity.thread = std::jthread([&server, number, job = std::move(job)](const std::stop_token& cancel) {
        const run::Report report = server.worker.run(job, cancel);
        server.inbox->post({{.task = [&server, number, report] { finishRun(server, number, report); }}});
    });
}

void stopLiveRuns(Server& server, const std::string& uri, Document& document) {
    for (auto& [number, activity] : server.activities)
        if (activity.request.is_null() && activity.uri == uri) {
            activity.thread.request_stop();
            document.results.abandon(number);
        }
}

void stopAllRuns(Server& server) {
    for (auto& [number, activity] : server.activities)
        activity.thread.request_stop();
}

void runLive(Server& server, const std::string& uri, Document& document) {
    const ide::View view = server.session.view(document.path);
    const std::optional<ide::Order> order = document.results.liveOrder(*view.file);
    if (order && hasErrors(view.root.diagnostics()))
        return;
    stopLiveRuns(server, uri, document);
    if (order)
        startRun(server, nullptr, uri, *order);
}

void startListing(Server& server, const Json& id, const std::string& uri, run::EmitTarget target) {
    run::Job job = jobOf(server, server.pathOf(uri));
    const uint64_t number = ++server.activityCount;
    server.activities[number].request = id;
    server.activities[number].thread = std::jthread([&server, id, number, target, job = std::move(job)] {
        std::function<void()> answer;
        try {
            answer = [id, listing = ide::listGenerated(job, target)] {
                sendResult(id, {{"code", listing.code}, {"lines", listing.lines}});
            };
        } catch (const std::exception& error) {
            answer = [id, message = std::string(error.what())] { sendError(id, ErrorCode::RequestFailed, message); };
        }
        server.inbox->post({{.task = [&server, number, answer] {
            server.activities.erase(number);
            answer();
        }}});
    });
}

void cancelRun(Server& server, const Json& params) {
    for (auto& [number, activity] : server.activities)
        if (!activity.request.is_null() && activity.request == lookup(params, {"id"}))
            activity.thread.request_stop();
}

Json describeRun(Server& server, const std::string& uri, const run::Report& report) {
    const auto toJson = [&](Diagnostic finding) {
        if (!finding.range.file)
            finding.range.file = std::make_shared<SourceFile>(server.pathOf(uri), "");
        Json json = server.codec.diagnostic(finding);
        json["uri"] = server.codec.uri(*finding.range.file);
        return json;
    };
    Json json{{"device", report.device},
              {"launch", report.launch},
              {"text", ide::reportText(report)},
              {"passed", !report.isCancelled && !hasErrors(report.diagnostics)},
              {"cancelled", report.isCancelled},
              {"milliseconds", report.milliseconds},
              {"findings", arrayOf(report.diagnostics, toJson)},
              {"tensors", tensorsOf(report)}};
    if (report.trace) {
        json["grid"] = report.trace->gridSize;
        json["block"] = report.trace->blockSize;
        json["thread"] = threadJson(report.trace->thread);
    }
    return json;
}

Json threadJson(const run::ThreadPlace& place) { return {{"block", place.block}, {"thread", place.thread}}; }

void showResults(Server& server, Document& document) {
    document.revision = 0;
    server.markAllOutdated();
    refreshHints(server);
    refreshDiagnostics(server);
}

} // namespace slanglens::lsp
