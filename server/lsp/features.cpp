// Requests that help to read and write one document.

#include "base/text.h"
#include "ide/actions.h"
#include "ide/completion.h"
#include "ide/directives.h"
#include "ide/formatting.h"
#include "ide/highlighting.h"
#include "ide/runnables.h"
#include "ide/signatures.h"
#include "ide/source_text.h"
#include "ide/structure.h"
#include "lsp/kinds.h"
#include "lsp/state.h"

#include <algorithm>
#include <utility>

namespace slanglens::lsp {
namespace {

Json hover(const Query& query) {
    std::optional<ide::Hover> found = ide::hover(query.view(), query.offset());
    const Document* document = query.document();
    const std::string values =
        document ? document->results.describeStatement(query.server.session.workspace.files(), query.offset()) : "";
    if (!values.empty()) {
        found = found.value_or(ide::Hover{ide::wordAt(query.file(), query.offset())});
        append(found->description.text, found->description.text.empty() ? "" : "\n\n", values);
    }
    if (!found)
        return nullptr;
    return {{"contents", query.codec.markup(found->description)}, {"range", query.codec.range(found->range)}};
}

void describeItem(const Codec& codec, const ide::Description& description, Json& item) {
    if (!description.code.empty())
        item["detail"] = description.code;
    if (!description.text.empty())
        item["documentation"] = codec.markup({"", description.text});
}

Json completion(const Query& query) {
    const auto trigger = lookup(query.params, {"context", "triggerCharacter"}).is_string() ? ide::Trigger::Character
                                                                                           : ide::Trigger::Request;
    const auto candidates = ide::complete(query.server.session, query.path(), query.offset(), trigger);
    return arrayOf(candidates, [&](const ide::Candidate& candidate) {
        Json item;
        item["label"] = candidate.name;
        item["kind"] = numbersOf(candidate.kind).completion;
        item["sortText"] = static_cast<char>('0' + candidate.rank) + candidate.name;
        describeItem(query.codec, candidate.description, item);
        if (candidate.isUndescribed)
            item["data"] = "library";
        return item;
    });
}

Json resolveCompletion(const Query& query) {
    Json item = query.params;
    if (lookup(item, {"data"}) == "library")
        describeItem(query.codec, ide::describeLibraryName(Name(item.at("label").get<std::string>())), item);
    return item;
}

Json signatureHelp(const Query& query) {
    const ide::SignatureHelp help = ide::signatureHelp(query.server.session, query.path(), query.offset());
    if (help.signatures.empty())
        return nullptr;
    const auto toJson = [&](const ide::Signature& signature) {
        const auto column = [&](size_t at) {
            return query.codec.width(std::string_view(signature.label).substr(0, at));
        };
        const auto parameter = [&](std::pair<size_t, size_t> place) {
            return Json{{"label", {column(place.first), column(place.second)}}};
        };
        return Json{{"label", signature.label},
                    {"documentation", query.codec.markup({"", signature.documentation})},
                    {"parameters", arrayOf(signature.parameters, parameter)}};
    };
    return {{"signatures", arrayOf(help.signatures, toJson)},
            {"activeSignature", help.activeSignature},
            {"activeParameter", help.activeParameter}};
}

Json inlayHints(const Query& query) {
    const SourceRange range = query.range();
    const auto toJson = [&](const ide::Hint& hint) {
        const bool isParameter = hint.kind == ide::Hint::Kind::Parameter;
        return Json{{"position", query.codec.position(*range.file, hint.offset)},
                    {"label", hint.label},
                    {"kind", isParameter ? 2 : 1},
                    {"paddingLeft", hint.kind == ide::Hint::Kind::Tensor},
                    {"paddingRight", isParameter}};
    };
    Json hints = arrayOf(ide::inlayHints(query.view(), range.begin, range.end, query.server.settings.hints), toJson);
    const Document* document = query.document();
    if (!document || query.server.wantsStatus)
        return hints;
    for (const ide::ResultLine& result : document->results.lines(query.server.session.workspace.files(), *range.file))
        if (const uint32_t end = ide::lineEnd(*range.file, result.line); ide::touches(range, range.file, end))
            hints.push_back({{"position", query.codec.position(*range.file, end)},
                             {"label", result.label},
                             {"tooltip", query.codec.markup({result.details}, "text")},
                             {"paddingLeft", true}});
    return hints;
}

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
    return document && document->results.isLive(*query.file(), runnable);
}

Json codeLenses(const Query& query) {
    if (!query.server.allowsRuns)
        return Json::array();
    Json lenses = Json::array();
    for (const ide::Runnable& runnable : ide::runnables(query.view())) {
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
    Json actions = arrayOf(ide::quickFixes(query.server.session, range, diagnostics),
                           [&](const ide::QuickFix& fix) { return quickFix(query, fix); });
    if (query.server.allowsRuns)
        addRunActions(query, range, actions);
    if (const Json& only = lookup(query.params, {"context", "only"}); only.is_array())
        std::erase_if(actions.get_ref<Json::array_t&>(), [&](const Json& action) {
            const std::string kind = action.at("kind");
            return std::ranges::none_of(
                only, [&](const Json& wanted) { return kind.starts_with(wanted.get<std::string>()); });
        });
    return actions;
}

Json semanticTokens(const Query& query) {
    const SourceRange range = query.range();
    std::vector<uint32_t> data;
    LineColumn previous;
    for (const ide::Highlight& token : ide::highlight(query.view(), range.begin, range.end)) {
        LineColumn start = token.range.start();
        start.column = query.codec.width(range.file->lineText(start.line).substr(0, start.column));
        const uint32_t modifiers = token.isDeclaration | token.isReadOnly << 1 | token.isLibrary << 2;
        data.insert(data.end(),
                    {start.line - previous.line, start.column - (start.line == previous.line ? previous.column : 0),
                     query.codec.width(token.range.text()), static_cast<uint32_t>(numbersOf(token.kind).token),
                     modifiers});
        previous = start;
    }
    return {{"data", data}};
}

Json formatting(const Query& query) {
    const Json& options = query.params.at("options");
    const auto edits =
        ide::formattingEdits(query.range(), options.at("tabSize"), !options.at("insertSpaces").get<bool>());
    return arrayOf(edits, [&](const TextEdit& edit) { return query.codec.textEdit(edit); });
}

Json foldingRanges(const Query& query) {
    return arrayOf(ide::folds(*query.file()), [](const ide::Fold& fold) {
        Json json{{"startLine", fold.firstLine}, {"endLine", fold.lastLine}};
        if (fold.isComment)
            json["kind"] = "comment";
        return json;
    });
}

Json selectionRanges(const Query& query) {
    const ide::View view = query.view();
    return arrayOf(query.params.at("positions"), [&](const Json& position) {
        Json inner;
        for (const SourceRange& range : ide::enclosingRanges(view, query.codec.offset(*view.file, position))) {
            Json outer = std::exchange(inner, {{"range", query.codec.range(range)}});
            if (!outer.is_null())
                inner["parent"] = std::move(outer);
        }
        return inner;
    });
}

Json documentLinks(const Query& query) {
    return arrayOf(ide::fileLinks(query.view()), [&](const ide::FileLink& link) {
        return Json{{"range", query.codec.range(link.range)}, {"target", query.codec.uri(*link.target)}};
    });
}

Json pullDiagnostics(const Query& query) {
    const Diagnostics found = diagnosticsOf(query.server, query.path(), query.document());
    return {{"kind", "full"},
            {"items", arrayOf(found, [&](const Diagnostic& one) { return query.codec.diagnostic(one); })}};
}

constexpr RequestHandler handlers[] = {
    {"textDocument/hover", hover},
    {"textDocument/completion", completion},
    {"completionItem/resolve", resolveCompletion},
    {"textDocument/signatureHelp", signatureHelp},
    {"textDocument/selectionRange", selectionRanges},
    {"textDocument/documentLink", documentLinks},
    {"textDocument/inlayHint", inlayHints, true},
    {"textDocument/codeLens", codeLenses, true},
    {"textDocument/codeAction", codeActions, true},
    {"textDocument/semanticTokens/full", semanticTokens, true},
    {"textDocument/semanticTokens/range", semanticTokens, true},
    {"textDocument/formatting", formatting, true},
    {"textDocument/rangeFormatting", formatting, true},
    {"textDocument/foldingRange", foldingRanges, true},
    {"textDocument/diagnostic", pullDiagnostics, true},
};

} // namespace

std::span<const RequestHandler> featureHandlers() { return handlers; }

} // namespace slanglens::lsp
