#pragma once

#include "base/diagnostic.h"
#include "syntax/unit.h"

#include <optional>
#include <string>
#include <vector>

namespace slanglens::workspace {

/// What decides how a file is read: -D and -I.
struct Options {
    std::vector<syntax::MacroDefinition> macros;
    std::vector<std::string> searchPaths;

    /// Adds `stronger`, whose macros replace these and whose paths are searched first.
    void overlay(const Options& stronger);
    bool operator==(const Options&) const = default;
};

/// "NAME" or "NAME=VALUE", as after -D.
syntax::MacroDefinition parseMacro(std::string_view definition);

inline constexpr std::string_view projectFileName = "slanglens.toml";

/// The contents of a slanglens.toml.
struct Project {
    struct Level {
        Code code;
        /// None if it is turned off.
        std::optional<Severity> severity;
    };
    struct FileRule {
        std::string pattern;
        Options options;
    };

    SourcePointer file;
    Options options;
    std::vector<FileRule> rules;
    std::vector<Level> levels;
    Diagnostics mistakes;

    Options optionsFor(const std::string& path) const;
};

Project parseProject(const SourcePointer& file);

} // namespace slanglens::workspace
