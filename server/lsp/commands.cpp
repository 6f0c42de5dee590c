// The commands that lenses and actions invoke. Nothing else starts a run.

#include "base/text.h"
#include "ide/project_edits.h"
#include "ide/runnables.h"
#include "lsp/state.h"

#include <utility>

namespace slanglens::lsp {
namespace {

Document& documentOf(Server& server, const Json& target) {
    const auto found = server.documents.find(target.at("uri"));
    if (found == server.documents.end())
        throw ide::Refusal("only a file that is open can be run");
    return found->second;
}

ide::Runnable runnableOf(const ide::View& view, const Json& target) {
    if (target.contains("cursorLine")) {
        const auto found = ide::runnablesAt(view, view.file->lineStart(target.at("cursorLine")));
        if (found.empty())
            throw ide::Refusal("there is nothing to run here: put the cursor in a function, or on an '@run' line");
        return found.front();
    }
    ide::Runnable runnable;
    runnable.task = target.value("gradcheck", false) ? run::Task::Gradcheck : run::Task::Run;
    runnable.launch = target.value("launch", "");
    if (target.contains("line"))
        runnable.commentLine = target.at("line").get<uint32_t>();
    return runnable;
}

run::Job jobOf(Server& server, const ide::View& view, const ide::Runnable& runnable) {
    run::Job job;
    job.task = runnable.task;
    job.commentLine = runnable.commentLine;
    job.launch = runnable.launch;
    job.path = view.file->path();
    for (const auto& [uri, document] : server.documents)
        job.unsaved.push_back(server.session.text(document.path));
    job.macros = server.session.workspace.options().macros;
    job.searchPaths = server.session.workspace.options().searchPaths;
    job.device = server.settings.device;
    job.timeLimitSeconds = server.settings.timeLimitSeconds;
    return job;
}

void showResults(Server& server, Document& document) {
    document.revision = 0;
    document.mayBeOutdated = true;
    refreshHints(server);
    if (server.pullsDiagnostics && server.clientHas({"workspace", "diagnostics", "refreshSupport"}))
        server.ask("workspace/diagnostic/refresh", nullptr);
}

void finishRun(Server& server, const Json& id, const std::string& uri, uint64_t number, const run::Report& report) {
    server.runs.erase(id);
    if (const auto open = server.documents.find(uri); open != server.documents.end()) {
        open->second.results.finish(number, report);
        showResults(server, open->second);
    }
    sendResult(id, {{"device", report.device}, {"launch", report.launch}, {"text", ide::reportText(report)}});
}

void startRun(Server& server, const Json& id, const Json& target) {
    if (!server.allowsRuns)
        throw ide::Refusal("running is off, since this workspace is not trusted");
    if (server.runs.contains(id))
        throw ide::Refusal("a run with this request's id has not ended");
    rereadDisk(server, {});
    Document& document = documentOf(server, target);
    const ide::View view = server.session.view(document.path);
    run::Job job = jobOf(server, view, runnableOf(view, target));
    const uint64_t number = ++server.runCount;
    document.results.start(number, view);
    const std::string uri = target.at("uri");
    server.runs[id] = std::jthread([&server, id, uri, number, job = std::move(job)](const std::stop_token& cancel) {
        const run::Report report = server.worker.run(job, cancel);
        server.inbox->post(
            {{.task = [&server, id, uri, number, report] { finishRun(server, id, uri, number, report); }}});
    });
}

void editProject(Server& server, const std::string& command, const Json& argument) {
    const std::string path = server.pathOf(argument.at("uri"));
    if (command == "slanglens.addMacro")
        ide::addMacro(server.session, path, {argument.at("name"), argument.at("value")});
    else
        ide::addSearchPath(server.session, path, argument.at("folder"));
    rereadDisk(server, {});
}

} // namespace

void executeCommand(Server& server, const Json& id, const Json& params) {
    const std::string command = params.at("command");
    if (command == "slanglens.run")
        return startRun(server, id, params.at("arguments").at(0));
    if (command == "slanglens.stop") {
        for (auto& [request, run] : server.runs)
            run.request_stop();
    } else if (command == "slanglens.clearResults") {
        for (auto& [uri, document] : server.documents)
            if (!std::exchange(document.results, {}).empty())
                showResults(server, document);
    } else if (command == "slanglens.addMacro" || command == "slanglens.addSearchPath") {
        editProject(server, command, params.at("arguments").at(0));
    } else {
        throw ide::Refusal(concat("there is no command '", command, "'"));
    }
    sendResult(id, nullptr);
}

void cancelRun(Server& server, const Json& params) {
    if (const auto run = server.runs.find(lookup(params, {"id"})); run != server.runs.end())
        run->second.request_stop();
}

void announceDevice(Server& server) {
    if (!server.wantsStatus || !server.allowsRuns)
        return;
    const std::string& name = server.settings.device == "auto" ? server.defaultDevice : server.settings.device;
    if (!name.empty())
        return sendNotification("slanglens/device", {{"name", name}});
    if (server.deviceSearch.joinable())
        return;
    server.deviceSearch = std::jthread([&server] {
        server.inbox->post({{.task = [&server, found = run::defaultDeviceName()] {
            server.defaultDevice = found;
            announceDevice(server);
        }}});
    });
}

void refreshHints(Server& server) {
    if (server.clientHas({"workspace", "inlayHint", "refreshSupport"}))
        server.ask("workspace/inlayHint/refresh", nullptr);
}

} // namespace slanglens::lsp
