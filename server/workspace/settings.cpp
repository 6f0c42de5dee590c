#include "workspace/settings.h"

#include "base/text.h"
#include "platform/files.h"
#include "workspace/files.h"

#include <algorithm>
#include <filesystem>

#define TOML_EXCEPTIONS 0
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

namespace slanglens::workspace {
namespace {

class ProjectReader {
public:
    explicit ProjectReader(Project& project) : project_(project) {}

    void read() {
        const toml::parse_result parsed = toml::parse(project_.file->text());
        if (!parsed)
            return reject(parsed.error().source(), concat("this is not TOML: ", parsed.error().description()));
        for (const auto& [key, value] : parsed.table()) {
            if (key == "lints")
                readLints(value);
            else if (key == "files")
                readRules(value);
            else if (!readOption(key, value, project_.options))
                reject(key.source(), unknownSetting(key, "'search-paths', 'macros', 'lints' and 'files'"));
        }
    }

private:
    static std::string unknownSetting(const toml::key& key, std::string_view known) {
        return concat("unknown setting '", key.str(), "'; the settings here are ", known);
    }

    uint32_t offsetOf(toml::source_position position) const {
        const uint32_t line = std::max(position.line, 1U) - 1;
        const size_t column = std::min<size_t>(std::max(position.column, 1U) - 1, project_.file->lineText(line).size());
        return project_.file->lineStart(line) + static_cast<uint32_t>(column);
    }

    void reject(const toml::source_region& place, std::string message) {
        const SourceRange range{project_.file, offsetOf(place.begin), offsetOf(place.end)};
        project_.mistakes.emplace_back(Code::BadProjectFile, range, std::move(message));
    }

    const toml::table& tableOf(const toml::node& node) {
        static const toml::table empty;
        if (!node.is_table())
            reject(node.source(), "expected a table");
        return node.is_table() ? *node.as_table() : empty;
    }

    bool readOption(const toml::key& key, const toml::node& value, Options& options) {
        if (key == "search-paths")
            readPaths(value, options);
        else if (key == "macros")
            readMacros(value, options);
        else
            return false;
        return true;
    }

    void readPaths(const toml::node& node, Options& options) {
        const toml::array* paths = node.as_array();
        if (!paths || !(paths->empty() || paths->is_homogeneous<std::string>()))
            return reject(node.source(), "expected a list of folders, such as [\"lib\"]");
        const std::filesystem::path folder = folderOf(project_.file->path());
        for (const toml::node& path : *paths)
            options.searchPaths.push_back((folder / path.as_string()->get()).string());
    }

    void readMacros(const toml::node& node, Options& options) {
        for (const auto& [key, value] : tableOf(node)) {
            const std::string name(key.str());
            if (value.is_string())
                options.macros.push_back({name, value.as_string()->get()});
            else if (value.is_integer() || value.is_boolean())
                options.macros.push_back({name, concat(value.value_or<int64_t>(0))});
            else
                reject(value.source(), "a macro's value is a whole number, true, false, or text in quotes");
        }
    }

    void readRules(const toml::node& node) {
        for (const auto& [pattern, settings] : tableOf(node)) {
            Project::FileRule& rule = project_.rules.emplace_back(std::string(pattern.str()));
            for (const auto& [key, value] : tableOf(settings))
                if (!readOption(key, value, rule.options))
                    reject(key.source(), unknownSetting(key, "'search-paths' and 'macros'"));
        }
        // A longer pattern says more, so it wins.
        std::ranges::stable_sort(project_.rules, {}, [](const Project::FileRule& rule) { return rule.pattern.size(); });
    }

    void readLints(const toml::node& node) {
        for (const auto& [key, value] : tableOf(node)) {
            const std::optional<Code> code = lintNamed(key);
            const std::string_view level = value.value_or(std::string_view());
            if (level != "off" && level != "warning" && level != "error")
                reject(value.source(), "a level is \"off\", \"warning\" or \"error\"");
            else if (code && level == "off")
                project_.levels.push_back({*code, std::nullopt});
            else if (code)
                project_.levels.push_back({*code, level == "error" ? Severity::Error : Severity::Warning});
        }
    }

    std::optional<Code> lintNamed(const toml::key& key) {
        NearestWord nearest(key.str());
        for (const CodeInfo& info : allCodes()) {
            if (info.severity == Severity::Error)
                continue;
            if (info.name == key.str())
                return info.code;
            nearest.consider(info.name);
        }
        reject(key.source(), concat("'", key.str(), "' is not the code of a warning", nearest.hint()));
        return std::nullopt;
    }

    Project& project_;
};

} // namespace

void Options::overlay(const Options& stronger) {
    for (const syntax::MacroDefinition& macro : stronger.macros) {
        std::erase_if(macros, [&](const syntax::MacroDefinition& old) { return old.name == macro.name; });
        macros.push_back(macro);
    }
    searchPaths.insert(searchPaths.begin(), stronger.searchPaths.begin(), stronger.searchPaths.end());
}

syntax::MacroDefinition parseMacro(std::string_view definition) {
    const size_t equals = definition.find('=');
    const std::string_view value = equals == std::string_view::npos ? "" : definition.substr(equals + 1);
    return {std::string(definition.substr(0, equals)), std::string(value)};
}

Options Project::optionsFor(const std::string& path) const {
    Options result = options;
    for (const FileRule& rule : rules) {
        const std::string relative = std::filesystem::path(path).lexically_relative(folderOf(file->path())).string();
        if (platform::matchesPattern(rule.pattern, relative))
            result.overlay(rule.options);
    }
    return result;
}

Project parseProject(const SourcePointer& file) {
    Project project{file};
    ProjectReader(project).read();
    return project;
}

} // namespace slanglens::workspace
