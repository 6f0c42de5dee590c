// Code lenses and code actions.

#include "ide/actions.h"

#include "ide/runnables.h"
#include "lsp/state.h"

#include <algorithm>

namespace slanglens::lsp {
namespace {

Json command(std::string_view title, std::string_view name, Json argument) {
    return {{"title", title}, {"command", name}, {"arguments", Json::array({std::move(argument)})}};
}

Json runCommand(const Query& query, const ide::Runnable& runnable, std::string_view title,
                std::string_view name = "slanglens.run") {
    Json target{{"uri", query.uri()}, {"gradcheck", runnable.task == run::Task::Gradcheck}};
    if (runnable.commentLine)
        target["line"] = *runnable.commentLine;
    else
        target["launch"] = runnable.launch;
    return command(title, name, std::move(target));
}

/// Runs the kernel with more in the command's argument.
Json measureCommand(const Query& query, const ide::Runnable& runnable, std::string_view title, const Json& more) {
    Json json = runCommand(query, runnable, title);
    json["arguments"][0].update(more);
    return json;
}

bool isLive(const Query& query, const ide::Runnable& runnable) {
    const Document* document = query.document();
    return document && document->results.isLive(*document->text, runnable);
}

Json lensesIn(const Query& query, const ide::View& view, const SourceRange& part) {
    Json lenses = Json::array();
    for (const ide::Runnable& runnable : ide::runnables(view, part)) {
        const Json start = query.codec.range({runnable.range.file, runnable.range.begin, runnable.range.begin});
        lenses.push_back({{"range", start}, {"command", runCommand(query, runnable, runnable.title)}});
        if (runnable.isKernel && runnable.commentLine && query.server.usesGpu())
            lenses.push_back(
                {{"range", start}, {"command", measureCommand(query, runnable, "Benchmark", {{"benchmark", true}})}});
        if (isLive(query, runnable))
            lenses.push_back(
                {{"range", start}, {"command", runCommand(query, runnable, "Stop live", "slanglens.toggleLive")}});
    }
    return lenses;
}

std::string codeLenses(const Query& query) {
    const auto list = [&](const ide::View& view, const SourceRange& part) { return lensesIn(query, view, part); };
    return query.server.allowsRuns ? listInParts(query, list) : "[]";
}

Json quickFix(const Query& query, const ide::QuickFix& fix) {
    Json json{
        {"title", fix.title}, {"kind", "quickfix"}, {"diagnostics", Json::array({query.codec.diagnostic(fix.cause)})}};
    if (!fix.edits.empty())
        json["edit"] = query.codec.workspaceEdit(fix.edits);
    else if (fix.macro)
        json["command"] = command(fix.title, "slanglens.addMacro",
                                  {{"uri", query.uri()}, {"name", fix.macro->name}, {"value", fix.macro->value}});
    else
        json["command"] =
            command(fix.title, "slanglens.addSearchPath", {{"uri", query.uri()}, {"folder", fix.searchPath}});
    return json;
}

void addCommand(Json& actions, const Json& invoked, std::string_view kind = "source.run") {
    actions.push_back({{"title", invoked.at("title")}, {"kind", kind}, {"command", invoked}});
}

void addResultActions(const Query& query, const SourceRange& range, std::span<const ide::Runnable> here,
                      const ide::Results& results, Json& actions) {
    workspace::FileStore& files = query.server.session.workspace.files();
    const auto addEdits = [&](std::string_view title, const std::vector<TextEdit>& edits) {
        actions.push_back({{"title", title}, {"kind", "refactor.rewrite"}, {"edit", query.codec.workspaceEdit(edits)}});
    };
    for (const ide::Repeat& repeat : results.repeats(files, range.start().line)) {
        const Json target{{"uri", query.uri()},
                          {"run", repeat.number},
                          {"thread", threadJson(repeat.thread)},
                          {"device", repeat.device}};
        // Editors show this kind beside a finding.
        addCommand(actions, command(repeat.title, "slanglens.runAgain", target), "quickfix");
    }
    addCommand(actions, command("Clear the results", "slanglens.clearResults", nullptr));
    if (const auto edit = results.keepInferredLaunch(range.file, range.start().line))
        addEdits("Write the inferred launch as an @run line", {*edit});
    if (const auto edits = results.keepValues(files, range.file, here); !edits.empty())
        addEdits("Write the result as @expect lines", edits);
}

/// They include what the lenses do, for editors that have none.
void addRunActions(const Query& query, const SourceRange& range, Json& actions) {
    const std::vector<ide::Runnable> here = ide::runnablesAt(query.view(), range.begin);
    for (const ide::Runnable& runnable : here)
        addCommand(actions, runCommand(query, runnable, runnable.fullTitle));
    for (const ide::Runnable& runnable : here) {
        if (runnable.isKernel)
            addCommand(actions, measureCommand(query, runnable, runnable.fullTitle + " and find its costs",
                                               {{"costs", true}, {"device", "cpu"}}));
        if (runnable.isKernel && query.server.usesGpu())
            addCommand(actions,
                       measureCommand(query, runnable, runnable.fullTitle + " as a benchmark", {{"benchmark", true}}));
        if (runnable.task == run::Task::Run && !isLive(query, runnable))
            addCommand(actions,
                       runCommand(query, runnable, runnable.fullTitle + " after each edit", "slanglens.toggleLive"));
    }
    // A run that was told to stop lingers until its thread ends.
    const auto goesOn = [](const auto& entry) { return !entry.second.thread.get_stop_token().stop_requested(); };
    if (std::ranges::any_of(query.server.activities, goesOn))
        addCommand(actions, command("Stop running", "slanglens.stop", nullptr));
    const Document* document = query.document();
    if (document && document->results.liveOrder(*range.file))
        addCommand(actions, command("Stop live", "slanglens.toggleLive", {{"uri", query.uri()}}));
    if (document && !document->results.empty())
        addResultActions(query, range, here, document->results, actions);
}

Json codeActions(const Query& query) {
    const SourceRange range = query.range();
    const Diagnostics diagnostics = diagnosticsOf(query.server, query.path(), query.document());
    Json actions = arrayOf(ide::quickFixes(query.server.session, query.server.symbols, range, diagnostics),
                           [&](const ide::QuickFix& fix) { return quickFix(query, fix); });
    if (query.server.allowsRuns)
        addRunActions(query, range, actions);
    if (const Json& only = lookup(query.params, {"context", "only"}); only.is_array())
        std::erase_if(actions.get_ref<Json::array_t&>(), [&](const Json& action) {
            const std::string kind = action.at("kind").get<std::string>() + '.';
            return std::ranges::none_of(
                only, [&](const Json& wanted) { return kind.starts_with(wanted.get<std::string>() + '.'); });
        });
    if (!query.server.clientLacks("codeAction", {"codeActionLiteralSupport"}))
        return actions;
    Json commands = Json::array();
    for (const Json& action : actions)
        if (action.contains("command"))
            commands.push_back(action.at("command"));
    return commands;
}

constexpr RequestHandler handlers[] = {
    {"textDocument/codeLens", codeLenses, Pace::Slow},
    {"textDocument/codeAction", asText<codeActions>, Pace::Slow},
};

} // namespace

std::span<const RequestHandler> actionHandlers() { return handlers; }

} // namespace slanglens::lsp
