// The handshake, and settings.

#include "base/text.h"
#include "lsp/kinds.h"
#include "lsp/state.h"

#include <algorithm>
#include <filesystem>

namespace slanglens::lsp {
namespace {

/// A setting that is null, missing or of another type keeps its default.
template <class Value>
void readSetting(const Json& setting, Value& value) {
    if (setting.is_number() ? Json(value).is_number() : setting.type() == Json(value).type())
        value = setting.get<Value>();
}

std::vector<std::string> stringsOf(const Json& setting) {
    std::vector<std::string> strings;
    for (const Json& element : setting)
        if (element.is_string())
            strings.push_back(element);
    return strings;
}

/// slangd's settings.
workspace::Options readOptions(const Json& slang, const std::vector<std::string>& folders) {
    workspace::Options options;
    for (const std::string& macro : stringsOf(lookup(slang, {"predefinedMacros"})))
        options.macros.push_back(workspace::parseMacro(macro));
    constexpr std::string_view variable = "${workspaceFolder}";
    const std::filesystem::path base = folders.empty() ? "." : folders.front();
    for (std::string path : stringsOf(lookup(slang, {"additionalSearchPaths"}))) {
        if (path.starts_with(variable))
            path.replace(0, variable.size(), ".");
        options.searchPaths.push_back((base / path).string());
    }
    return options;
}

/// A section that is null leaves its settings as they are.
void applySettings(Server& server, const Json& slang, const Json& slanglens) {
    if (slang.is_object())
        server.slangSettings = slang;
    server.session.workspace.setOptions(readOptions(server.slangSettings, server.session.folders));
    if (slanglens.is_object()) {
        Settings settings;
        readSetting(lookup(slanglens, {"device"}), settings.device);
        readSetting(lookup(slanglens, {"timeLimit"}), settings.timeLimitSeconds);
        settings.timeLimitSeconds = settings.timeLimitSeconds > 0
                                        ? std::min(settings.timeLimitSeconds, run::longestTimeLimitSeconds)
                                        : Settings().timeLimitSeconds;
        readSetting(lookup(slanglens, {"lineValues"}), settings.showsLineValues);
        readSetting(lookup(slanglens, {"inlayHints", "types"}), settings.hints.types);
        readSetting(lookup(slanglens, {"inlayHints", "parameters"}), settings.hints.parameters);
        readSetting(lookup(slanglens, {"inlayHints", "tensors"}), settings.hints.tensors);
        server.settings = settings;
    }
    server.markAllOutdated();
}

void applySettings(Server& server, const Json& sections) {
    applySettings(server, lookup(sections, {"slang"}), lookup(sections, {"slanglens"}));
}

void showSettings(Server& server) {
    announceDevice(server);
    refreshHints(server);
    refreshDiagnostics(server);
}

void fetchSettings(Server& server) {
    if (!server.clientHas({"workspace", "configuration"}))
        return showSettings(server);
    const Json items = Json::array({{{"section", "slang"}}, {{"section", "slanglens"}}});
    server.ask("workspace/configuration", {{"items", items}}, [&server](const Json& sections) {
        if (sections.is_array() && sections.size() == 2)
            applySettings(server, sections[0], sections[1]);
        showSettings(server);
    });
}

void registerFor(Server& server, std::string_view method, Json options) {
    const Json registration{{"id", method}, {"method", method}, {"registerOptions", std::move(options)}};
    server.ask("client/registerCapability", {{"registrations", Json::array({registration})}});
}

Json serverCapabilities(const Server& server) {
    const Json legend{{"tokenTypes", tokenTypes}, {"tokenModifiers", tokenModifiers}};
    Json capabilities{
        {"positionEncoding", server.codec.isUtf8 ? "utf-8" : "utf-16"},
        {"textDocumentSync", {{"openClose", true}, {"change", 2}, {"save", true}}},
        {"completionProvider", {{"triggerCharacters", {".", ":", "[", "\"", "/", "@"}}, {"resolveProvider", true}}},
        {"signatureHelpProvider", {{"triggerCharacters", Json::array({"(", ","})}}},
        {"renameProvider",
         server.clientLacks("rename", {"prepareSupport"}) ? Json(true) : Json{{"prepareProvider", true}}},
        {"codeLensProvider", Json::object()},
        {"documentLinkProvider", Json::object()},
        {"semanticTokensProvider", {{"legend", legend}, {"full", {{"delta", true}}}, {"range", true}}},
        {"executeCommandProvider", {{"commands", commandNames}}},
        {"workspace", {{"workspaceFolders", {{"supported", true}, {"changeNotifications", true}}}}},
    };
    for (const char* feature :
         {"hover", "definition", "typeDefinition", "implementation", "references", "documentHighlight",
          "documentSymbol", "workspaceSymbol", "codeAction", "inlayHint", "documentFormatting",
          "documentRangeFormatting", "foldingRange", "selectionRange", "callHierarchy", "typeHierarchy"})
        capabilities[concat(feature, "Provider")] = true;
    if (server.pullsDiagnostics)
        capabilities["diagnosticProvider"] = {{"interFileDependencies", true}, {"workspaceDiagnostics", false}};
    return capabilities;
}

void addFolders(Server& server, const Json& folders) {
    for (const Json& folder : folders)
        server.session.folders.push_back(pathOfUri(folder.at("uri").get<std::string>()));
}

} // namespace

Json initialize(Server& server, const Json& params) {
    server.capabilities = lookup(params, {"capabilities"});
    server.codec.isUtf8 = server.clientOffers({"general", "positionEncodings"}, "utf-8");
    server.codec.hasVersionedEdits = server.clientHas({"workspace", "workspaceEdit", "documentChanges"});
    // A client that can do both would show each diagnostic twice, and pushing is the quicker.
    const Json& text = lookup(server.capabilities, {"textDocument"});
    server.pullsDiagnostics = text.contains("diagnostic") && !text.contains("publishDiagnostics");

    addFolders(server, lookup(params, {"workspaceFolders"}));
    if (const Json& root = lookup(params, {"rootUri"}); server.session.folders.empty() && root.is_string())
        server.session.folders.push_back(pathOfUri(root.get<std::string>()));
    if (const Json& root = lookup(params, {"rootPath"}); server.session.folders.empty() && root.is_string())
        server.session.folders.push_back(root);

    const Json& options = lookup(params, {"initializationOptions"});
    readSetting(lookup(options, {"allowRuns"}), server.allowsRuns);
    readSetting(lookup(options, {"statusNotifications"}), server.wantsStatus);
    applySettings(server, options);
    return {{"capabilities", serverCapabilities(server)},
            {"serverInfo", {{"name", "slanglens"}, {"version", SLANGLENS_VERSION}}}};
}

void initialized(Server& server, const Json& /*params*/) {
    if (server.clientHas({"workspace", "didChangeWatchedFiles", "dynamicRegistration"})) {
        // Of a folder that is removed or renamed, a client reports only the folder itself.
        constexpr int deletions = 4;
        const Json watchers = Json::array({{{"globPattern", "**/*.{slang,slangh,slangi,hlsl,hlsli,h,cuh,inc}"}},
                                           {{"globPattern", "**/*"}, {"kind", deletions}},
                                           {{"globPattern", concat("**/", workspace::projectFileName)}}});
        registerFor(server, "workspace/didChangeWatchedFiles", {{"watchers", watchers}});
    }
    if (server.clientHas({"workspace", "didChangeConfiguration", "dynamicRegistration"}))
        registerFor(server, "workspace/didChangeConfiguration", Json::object());
    fetchSettings(server);
}

void changeConfiguration(Server& server, const Json& params) {
    applySettings(server, lookup(params, {"settings"}));
    fetchSettings(server);
}

void changeFolders(Server& server, const Json& params) {
    for (const Json& folder : lookup(params, {"event", "removed"}))
        std::erase(server.session.folders, pathOfUri(folder.at("uri").get<std::string>()));
    addFolders(server, lookup(params, {"event", "added"}));
    applySettings(server, nullptr);
    rereadDisk(server, params);
}

} // namespace slanglens::lsp
