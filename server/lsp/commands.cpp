// The commands that lenses and actions invoke. Nothing else starts a run, or makes one live.

#include "base/text.h"
#include "ide/project_edits.h"
#include "ide/runnables.h"
#include "lsp/state.h"
#include "run/comments.h"

#include <algorithm>
#include <utility>

namespace slanglens::lsp {
namespace {

Document& documentOf(Server& server, const Json& target) {
    const auto found = server.documents.find(target.at("uri"));
    if (found == server.documents.end())
        throw ide::Refusal("only a file that is open can be run");
    server.pathOf(found->first);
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

void requireTrust(Server& server) {
    if (!server.allowsRuns)
        throw ide::Refusal("running is off, since this workspace is not trusted");
    rereadDisk(server, {});
}

void runOrder(Server& server, const Json& id, const Json& target, ide::Order order) {
    if (std::ranges::any_of(server.activities, [&](const auto& entry) { return entry.second.request == id; }))
        throw ide::Refusal("a run with this request's id has not ended");
    if (target.value("benchmark", false))
        order.runnable.task = run::Task::Bench;
    order.measuresCosts = target.value("costs", order.measuresCosts);
    order.device = target.value("device", order.device);
    if (const Json& place = lookup(target, {"thread"}); !place.is_null())
        order.thread = {place.at("block"), place.at("thread")};
    startRun(server, id, target.at("uri"), order);
}

void runTarget(Server& server, const Json& id, const Json& target) {
    requireTrust(server);
    runOrder(server, id, target, {runnableOf(server.session.view(documentOf(server, target).path), target)});
}

void runAgain(Server& server, const Json& id, const Json& target) {
    requireTrust(server);
    const Document& document = documentOf(server, target);
    const auto number = target.contains("run") ? std::optional(target.at("run").get<uint64_t>()) : std::nullopt;
    runOrder(server, id, target, document.results.orderOf(*server.session.text(document.path), number));
}

Json lastRun(Server& server, const Json& target) {
    const auto open = server.documents.find(target.at("uri"));
    const run::Report* report = open == server.documents.end() ? nullptr : open->second.results.latestReport();
    if (!report)
        return nullptr;
    Json json = describeRun(server, open->first, *report);
    json["stale"] = open->second.results.isLatestStale(server.session.workspace.files());
    return json;
}

Json listRuns(Server& server, const Json& target) {
    const SourcePointer file = server.session.text(server.pathOf(target.at("uri")));
    return arrayOf(run::findRunComments(file), [&](const run::RunComment& comment) {
        return Json{{"line", comment.launch.start().line},
                    {"range", server.codec.range(comment.launch)},
                    {"name", comment.target()},
                    {"launch", comment.launch.text()},
                    {"expectations", comment.expectations.size()}};
    });
}

void emit(Server& server, const Json& id, const Json& target) {
    requireTrust(server);
    const std::string language = target.value("target", "cuda");
    if (language != "cuda" && language != "ptx")
        throw ide::Refusal(concat("the target is 'cuda' or 'ptx', not '", language, "'"));
    startListing(server, id, target.at("uri"), language == "ptx" ? run::EmitTarget::Ptx : run::EmitTarget::Cuda);
}

Json toggleLive(Server& server, const Json& target) {
    requireTrust(server);
    Document& document = documentOf(server, target);
    ide::Results& results = document.results;
    const ide::View view = server.session.view(document.path);
    std::optional<ide::Order> order = results.liveOrder(*view.file);
    if (target.contains("line") || target.contains("launch") || target.contains("cursorLine"))
        order = {runnableOf(view, target)};
    else if (!order)
        order = results.orderOf(*view.file);
    const bool isLive = !results.isLive(*view.file, order->runnable);
    if (isLive)
        results.makeLive(view, *order);
    else
        results.endLive();
    runLive(server, target.at("uri"), document);
    showResults(server, document);
    refreshLenses(server);
    return {{"live", isLive}};
}

void clearResults(Server& server) {
    for (auto& [uri, document] : server.documents) {
        stopLiveRuns(server, uri, document);
        document.results = {};
        document.tensors.reset();
        showResults(server, document);
    }
    refreshLenses(server);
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
    const auto argument = [&]() -> const Json& { return params.at("arguments").at(0); };
    if (command == "slanglens.run")
        return runTarget(server, id, argument());
    if (command == "slanglens.runAgain")
        return runAgain(server, id, argument());
    if (command == "slanglens.emit")
        return emit(server, id, argument());
    if (command == "slanglens.lastRun")
        return sendResult(id, lastRun(server, argument()));
    if (command == "slanglens.listRuns")
        return sendResult(id, listRuns(server, argument()));
    if (command == "slanglens.toggleLive")
        return sendResult(id, toggleLive(server, argument()));
    if (command == "slanglens.stop") {
        stopAllRuns(server);
    } else if (command == "slanglens.clearResults") {
        clearResults(server);
    } else if (command == "slanglens.addMacro" || command == "slanglens.addSearchPath") {
        editProject(server, command, argument());
    } else {
        throw ide::Refusal(concat("there is no command '", command, "'"));
    }
    sendResult(id, nullptr);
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
            refreshLenses(server);
        }}});
    });
}

void refreshLenses(Server& server) {
    if (server.clientHas({"workspace", "codeLens", "refreshSupport"}))
        server.ask("workspace/codeLens/refresh", nullptr);
}

void refreshHints(Server& server) {
    if (server.clientHas({"workspace", "inlayHint", "refreshSupport"}))
        server.ask("workspace/inlayHint/refresh", nullptr);
}

} // namespace slanglens::lsp
