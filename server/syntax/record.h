#pragma once

// What preprocessing leaves behind besides tokens.

#include "base/diagnostic.h"
#include "base/map.h"
#include "syntax/span.h"
#include "syntax/token.h"

#include <deque>

namespace slanglens::syntax {

/// Bytes of one of a unit's files.
struct Place {
    uint16_t file = 0;
    uint32_t begin = 0;
    uint32_t end = 0;
    bool operator==(const Place&) const = default;
};

inline Place placeOf(const Token& token) { return {token.file, token.begin, token.end}; }

/// A diagnostic whose text may still move.
struct Problem {
    Code code;
    Place place;
    std::string message;
    /// slangc's number for a warning, by which `#pragma warning` knows it.
    uint32_t number = 0;
    bool operator==(const Problem&) const = default;
};

/// When something takes effect: the offset in the main file of its directive, or of the #include that leads to it.
using Moment = uint32_t;
inline constexpr Moment never = UINT32_MAX;

struct Macro {
    Name name;
    bool takesArguments = false;
    bool isVariadic = false;
    /// Of the command line or of the compiler, so that it has no place.
    bool isPredefined = false;
    std::vector<Name> parameters;
    std::vector<Token> body;
    Place place;
    Moment from = 0;
    Moment until = never;
    /// The earlier definition of this name.
    Macro* previous = nullptr;
};

/// Every definition that a macro ever had, so that preprocessing can resume anywhere.
class MacroTable {
public:
    void define(Macro macro);
    /// False if the macro is not defined.
    bool undefine(Name name, Moment moment);
    const Macro* find(Name name, Moment moment) const {
        const auto found = latest_.find(name.id());
        const Macro* macro = found == latest_.end() ? nullptr : found->second;
        while (macro && macro->from > moment)
            macro = macro->previous;
        return macro && moment < macro->until ? macro : nullptr;
    }
    std::deque<Macro>& all() { return macros_; }
    const std::deque<Macro>& all() const { return macros_; }

private:
    std::deque<Macro> macros_;
    Map<uint32_t, Macro*> latest_;
};

enum class WarningAction : uint8_t { Default, Disable, Error, Suppress, Push, Pop };

struct WarningPragma {
    WarningAction action = WarningAction::Default;
    uint32_t number = 0;
    Place place;
    Moment moment = 0;
};

struct Inclusion {
    /// The file's name in the directive.
    Place place;
    uint16_t target = 0;
    Moment moment = 0;
    /// How many of the warning pragmas came before.
    size_t pragmasBefore = 0;
};

struct Record {
    std::vector<SourcePointer> files;
    MacroTable macros;
    /// Where the tokens of macros' bodies are written.
    std::vector<Place> spellings;
    std::vector<Problem> problems;
    std::vector<Inclusion> inclusions;
    std::vector<WarningPragma> warningPragmas;
    /// The lines of the main file that conditions leave out, in order.
    std::vector<Place> inactive;
    int languageVersion = 0;
    /// `__LINE__` was used, so tokens depend on how many lines precede them.
    bool countsLines = false;

    bool has(Code code) const;
    bool lacksText() const {
        return has(Code::IncludeNotFound) || has(Code::InvalidDirective) || has(Code::SourceLimit);
    }

    SourceRange rangeOf(Place place) const { return {files[place.file], place.begin, place.end}; }

    /// Moves what lies after a splice of the main file. Nothing may touch the splice.
    void shift(Splice splice);

    WarningLevel warningLevel(uint32_t number, Place place) const;
};

} // namespace slanglens::syntax
