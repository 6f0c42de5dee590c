// Requests that help to read and write one document.

#include "base/text.h"
#include "ide/completion.h"
#include "ide/directives.h"
#include "ide/formatting.h"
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
    std::string values;
    for (const auto& [uri, runner] : query.server.documents)
        values +=
            runner.results.describeStatement(query.server.session.workspace.files(), *query.file(), query.offset());
    if (!values.empty()) {
        found = found.value_or(ide::Hover{ide::wordAt(query.file(), query.offset())});
        append(found->description.text, found->description.text.empty() ? "" : "\n\n", values);
    }
    if (!found)
        return nullptr;
    return {{"contents", markup(found->description, query.server.hoversInMarkdown())},
            {"range", query.codec.range(found->range)}};
}

bool completesInMarkdown(const Server& server) {
    return server.clientOffers({"textDocument", "completion", "completionItem", "documentationFormat"}, "markdown");
}

void describeItem(const Server& server, const ide::Description& description, Json& item) {
    if (!description.code.empty())
        item["detail"] = description.code;
    if (!description.text.empty())
        item["documentation"] = markup({"", description.text}, completesInMarkdown(server));
}

Json completion(const Query& query) {
    const auto trigger = lookup(query.params, {"context", "triggerCharacter"}).is_string() ? ide::Trigger::Character
                                                                                           : ide::Trigger::Request;
    const auto [candidates, isPartial] = ide::complete(query.server.session, query.path(), query.offset(), trigger);
    Json items = arrayOf(candidates, [&](const ide::Candidate& candidate) {
        Json item;
        item["label"] = candidate.name;
        item["kind"] = numbersOf(candidate.kind).completion;
        item["sortText"] = static_cast<char>('0' + candidate.rank) + candidate.name;
        describeItem(query.server, candidate.description, item);
        if (candidate.isUndescribed)
            item["data"] = "library";
        return item;
    });
    if (!isPartial)
        return items;
    return {{"isIncomplete", true}, {"items", std::move(items)}};
}

Json resolveCompletion(const Query& query) {
    Json item = query.params;
    if (lookup(item, {"data"}) == "library")
        describeItem(query.server, ide::describeLibraryName(Name(item.at("label").get<std::string>())), item);
    return item;
}

Json signatureHelp(const Query& query) {
    const ide::SignatureHelp help = ide::signatureHelp(query.server.session, query.path(), query.offset());
    if (help.signatures.empty())
        return nullptr;
    const bool isMarkdown = query.server.clientOffers(
        {"textDocument", "signatureHelp", "signatureInformation", "documentationFormat"}, "markdown");
    const bool lacksOffsets = query.server.clientLacks(
        "signatureHelp", {"signatureInformation", "parameterInformation", "labelOffsetSupport"});
    const auto toJson = [&](const ide::Signature& signature) {
        const auto column = [&](size_t at) {
            return query.codec.width(std::string_view(signature.label).substr(0, at));
        };
        const auto parameter = [&](std::pair<size_t, size_t> place) {
            if (lacksOffsets)
                return Json{{"label", signature.label.substr(place.first, place.second - place.first)}};
            return Json{{"label", {column(place.first), column(place.second)}}};
        };
        return Json{{"label", signature.label},
                    {"documentation", markup({"", signature.documentation}, isMarkdown)},
                    {"parameters", arrayOf(signature.parameters, parameter)}};
    };
    return {{"signatures", arrayOf(help.signatures, toJson)},
            {"activeSignature", help.activeSignature},
            {"activeParameter", help.activeParameter}};
}

std::string inlayHints(const Query& query) {
    const SourceRange range = query.range();
    const auto toJson = [&](const ide::Hint& hint) {
        const bool isParameter = hint.kind == ide::Hint::Kind::Parameter;
        return Json{{"position", query.codec.position(range.file, hint.offset)},
                    {"label", hint.label},
                    {"kind", isParameter ? 2 : 1},
                    {"paddingLeft", hint.kind == ide::Hint::Kind::Tensor},
                    {"paddingRight", isParameter}};
    };
    const auto results =
        query.server.wantsStatus ? std::vector<ide::ResultLine>() : query.server.resultLines(*range.file);
    return listInParts(query, [&](const ide::View& view, const SourceRange& part) {
        const bool isLast = part.end == range.end;
        Json hints =
            arrayOf(ide::inlayHints(view, part.begin, part.end - !isLast, query.server.settings.hints), toJson);
        for (const ide::ResultLine& result : isLast ? std::span(results) : std::span<const ide::ResultLine>())
            if (const uint32_t end = ide::lineEnd(*range.file, result.line); ide::touches(range, range.file, end))
                hints.push_back({{"position", query.codec.position(range.file, end)},
                                 {"label", result.label},
                                 {"tooltip", markup({result.details}, query.server.hoversInMarkdown(), "text")},
                                 {"paddingLeft", true}});
        return hints;
    });
}

std::string formatting(const Query& query) {
    const Json& options = query.params.at("options");
    const uint32_t tabSize = options.at("tabSize");
    const auto edits = ide::formattingEdits(query.range(), tabSize, !options.at("insertSpaces").get<bool>());
    return listWithPauses(query, edits, [&](const TextEdit& edit) { return query.codec.textEdit(edit); });
}

std::string foldingRanges(const Query& query) {
    return listWithPauses(query, ide::folds(query.server.session, query.path()), [](const ide::Fold& fold) {
        Json json;
        json["startLine"] = fold.firstLine;
        json["endLine"] = fold.lastLine;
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
    {"textDocument/hover", asText<hover>},
    {"textDocument/completion", asText<completion>},
    {"completionItem/resolve", asText<resolveCompletion>},
    {"textDocument/signatureHelp", asText<signatureHelp>},
    {"textDocument/selectionRange", asText<selectionRanges>},
    {"textDocument/documentLink", asText<documentLinks>},
    {"textDocument/inlayHint", inlayHints, Pace::Slow},
    {"textDocument/formatting", formatting, Pace::Slow},
    {"textDocument/rangeFormatting", formatting, Pace::Slow},
    {"textDocument/foldingRange", foldingRanges, Pace::Slow},
    {"textDocument/diagnostic", asText<pullDiagnostics>, Pace::Slow},
};

} // namespace

std::span<const RequestHandler> featureHandlers() { return handlers; }

} // namespace slanglens::lsp
