#pragma once

#include "base/diagnostic.h"
#include "syntax/tree.h"

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace slanglens::syntax {

struct MacroDefinition {
    std::string name;
    std::string value;
    bool operator==(const MacroDefinition&) const = default;
};

struct ParseOptions {
    std::vector<MacroDefinition> macros;
    /// Finds the file of an `#include`, or gives null. One file always has one path. `problem` is the message for a
    /// file that is not found, which it may replace.
    std::function<SourcePointer(std::string_view spelling, const SourceFile& from, std::string& problem)> findInclude;
};

/// What an edit changed.
struct Change {
    /// Some declaration was replaced, so everything that points into the old tree must go.
    bool declarations = false;
    /// Otherwise, the bodies whose tokens changed. Everything that points into their old trees must go.
    std::vector<const Body*> bodies;
};

struct Include {
    /// The path in the directive, with its quotes.
    SourceRange range;
    SourcePointer file;
};

struct MacroInfo {
    Name name;
    /// Its name in the #define; empty for a macro of the command line or of the compiler.
    SourceRange range;
    /// As "#define SQUARE(x) ((x) * (x))".
    std::string definition;
};

class Parse;

/// A file, with the files it `#include`s, preprocessed and parsed.
class Unit {
public:
    Unit(SourcePointer file, ParseOptions options);
    ~Unit();

    /// Takes a new version of the main file. Only the fragments that it touches are preprocessed and parsed again.
    Change update(SourcePointer file);
    /// The same, for when a file that it includes, or looked for, has changed. All of it is preprocessed again.
    Change updateIncludes(SourcePointer file);

    const SourcePointer& file() const;
    const std::vector<SourcePointer>& includedFiles() const;
    List<Decl> declarations() const;
    /// The top-level declarations that touch bytes [begin, end] of the main file.
    std::vector<const Decl*> declarationsIn(uint32_t begin, uint32_t end) const;
    /// From `#language slang 2026`; 0 if the file does not say.
    int languageVersion() const;
    /// An include is missing or a directive is broken, so a name that is not defined may be no new mistake.
    bool lacksText() const;
    /// Of the preprocessor and the parser. Parses every body that is not yet parsed.
    Diagnostics diagnostics() const;
    /// The outermost function body around `offset` of the main file, or null.
    const Body* bodyAt(uint32_t offset) const;

    /// Every active #include that was found, those in included files too.
    std::vector<Include> includes() const;
    /// The whole lines of the main file that conditions leave out.
    std::vector<SourceRange> inactiveRanges() const;
    /// The macros that are defined at `offset` of the main file.
    std::vector<MacroInfo> macrosAt(uint32_t offset) const;
    std::optional<MacroInfo> findMacro(Name name, uint32_t offset) const;

private:
    std::unique_ptr<Parse> parse_;
};

} // namespace slanglens::syntax
