#pragma once

// Readers for the operands of directives. Each reports what is malformed to the host.

#include "syntax/expander.h"

#include <optional>

namespace slanglens::syntax {

/// One directive: its name, and the rest of its line.
struct Directive {
    Token name;
    std::vector<Token> operands;
};

/// The one name that follows #ifdef, #ifndef or #undef; empty if there is none.
Name readMacroName(MacroHost& host, const Directive& directive);

std::optional<Macro> readDefinition(MacroHost& host, const Directive& directive);

/// The parts of `#pragma warning(...)`.
std::vector<WarningPragma> readWarningPragma(MacroHost& host, const Directive& directive);

/// The year of `#language [slang] VERSION`; 0 if it names none.
int readLanguageVersion(MacroHost& host, const Directive& directive);

void rejectOperandsFrom(MacroHost& host, const Directive& directive, size_t first);

} // namespace slanglens::syntax
