// The two formats that are JSON: our own, and SARIF 2.1.0.

#include "base/text.h"
#include "cli/output.h"
#include "run/json.h"

#include <algorithm>
#include <cctype>

namespace slanglens::cli {
namespace {

std::string dump(const Json& document) { return document.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n'; }

Json withPlace(const SourceRange& range, Json object) {
    const Place start(range, range.begin);
    const Place end(range, range.end);
    object.update({{"file", start.path},
                   {"line", start.line},
                   {"column", start.column},
                   {"endLine", end.line},
                   {"endColumn", end.column}});
    return object;
}

Json diagnosticObject(const Diagnostic& diagnostic) {
    const auto note = [](const Note& each) { return withPlace(each.range, {{"message", each.message}}); };
    return withPlace(diagnostic.range, {{"severity", severityName(diagnostic.severity)},
                                        {"code", codeInfo(diagnostic.code).name},
                                        {"message", diagnostic.message},
                                        {"notes", arrayOf(diagnostic.notes, note)}});
}

Json threadObject(const run::ThreadPlace& place) { return {{"block", place.block}, {"thread", place.thread}}; }

Json probeObject(const run::ProbeReport& probe) {
    constexpr std::string_view kinds[] = {"value", "condition", "return", "loop", "statement"};
    return withPlace(probe.range, {{"kind", kinds[static_cast<size_t>(probe.kind)]},
                                   {"name", probe.name},
                                   {"text", probe.text},
                                   {"count", probe.count},
                                   {"first", probe.first},
                                   {"last", probe.last},
                                   {"skipped", probe.isSkipped},
                                   {"range", probe.spread},
                                   {"threadsReached", probe.threadsReached}});
}

Json traceObject(const run::Trace& trace) {
    Json object = threadObject(trace.thread);
    object["places"] = arrayOf(trace.probes, probeObject);
    return object;
}

Json culpritObject(const run::Culprit& culprit) {
    Json object = withPlace(culprit.range, threadObject(culprit.thread));
    object["code"] = codeInfo(culprit.code).name;
    return object;
}

Json reportObject(const run::Report& report) {
    const auto printed = [](const run::PrintReport& each) { return withPlace(each.range, {{"text", each.text}}); };
    const auto value = [](const run::ValueReport& each) -> Json {
        return {{"name", each.name},
                {"type", each.type},
                {"text", each.text},
                {"statistics", each.statistics},
                {"changed", each.isChanged}};
    };
    Json object = withPlace(report.anchor, {{"launch", report.launch},
                                            {"inferred", report.isInferred},
                                            {"device", report.device},
                                            {"milliseconds", report.milliseconds},
                                            {"passed", !hasErrors(report.diagnostics)},
                                            {"expectationsMet", report.expectationsMet},
                                            {"printed", arrayOf(report.printed, printed)},
                                            {"values", arrayOf(report.values, value)},
                                            {"culprits", arrayOf(report.culprits, culpritObject)}});
    if (report.trace)
        object["trace"] = traceObject(*report.trace);
    return object;
}

std::string uriOf(const std::string& path) {
    return (path.starts_with('/') ? "file://" : "") + percentEncoded(path, "/-._~");
}

/// In a SARIF message, brackets would make a link and braces a placeholder.
Json sarifMessage(std::string_view text) {
    std::string escaped;
    size_t backslashes = 0;
    for (const char character : printable(text)) {
        // A backslash of the text's own would otherwise undo the one that is added.
        if (character == '[' || character == ']')
            escaped.append(backslashes + 1, '\\');
        backslashes = character == '\\' ? backslashes + 1 : 0;
        escaped.append(character == '{' || character == '}' ? 2 : 1, character);
    }
    return {{"text", escaped}};
}

Json sarifLocation(const SourceRange& range) {
    if (!range.file)
        return Json::object();
    const Place start(range, range.begin);
    const Place end(range, range.end);
    const Json region = {
        {"startLine", start.line}, {"startColumn", start.column}, {"endLine", end.line}, {"endColumn", end.column}};
    return {{"physicalLocation", {{"artifactLocation", {{"uri", uriOf(start.path)}}}, {"region", region}}}};
}

Json sarifResult(const Diagnostic& diagnostic) {
    int id = 0;
    const auto related = [&](const Note& note) {
        Json location = sarifLocation(note.range);
        location.update({{"id", id++}, {"message", sarifMessage(note.message)}});
        return location;
    };
    return {{"ruleId", codeInfo(diagnostic.code).name},
            {"ruleIndex", static_cast<int>(diagnostic.code)},
            {"level", severityName(diagnostic.severity)},
            {"message", sarifMessage(diagnostic.message)},
            {"locations", diagnostic.range.file ? Json::array({sarifLocation(diagnostic.range)}) : Json::array()},
            {"relatedLocations", arrayOf(diagnostic.notes, related)}};
}

Json sarifRule(const CodeInfo& info) {
    return {{"id", info.name},
            {"shortDescription", {{"text", info.summary}}},
            {"defaultConfiguration", {{"level", severityName(info.severity)}}}};
}

} // namespace

std::string asUtf8(std::string_view text) { return Json::parse(dump(text)); }

std::string asJson(const Outcome& outcome) {
    Json document = {{"diagnostics", arrayOf(outcome.diagnostics, diagnosticObject)}};
    if (!outcome.reports.empty())
        document["runs"] = arrayOf(outcome.reports, reportObject);
    for (const auto& [name, text] : outcome.facts)
        document[name] = text;
    for (const auto& [name, json] : outcome.structuredFacts)
        document[name] = Json::parse(json);
    return dump(document);
}

std::string asSarif(const Diagnostics& diagnostics) {
    const Json driver = {{"name", "slanglens"}, {"version", version()}, {"rules", arrayOf(allCodes(), sarifRule)}};
    const Json run = {{"tool", {{"driver", driver}}},
                      {"columnKind", "unicodeCodePoints"},
                      {"results", arrayOf(diagnostics, sarifResult)}};
    return dump({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                 {"version", "2.1.0"},
                 {"runs", Json::array({run})}});
}

} // namespace slanglens::cli
