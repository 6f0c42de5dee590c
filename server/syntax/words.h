#pragma once

// Slang reserves no word: each is a keyword only where the tokens around it fit.

#include "syntax/tree.h"

namespace slanglens::syntax {

enum class WordRole : uint8_t {
    Keyword,           ///< wherever the grammar allows one
    KeywordBeforeName, ///< `let`, `is`
    KeywordBeforeParen,
    KeywordBeforeBrace,
    PackKeyword,  ///< `expand`, `each`: before a name, or before `(` near the other of the two
    Modifier,     ///< before a name or an attribute
    NameModifier, ///< also a common name of a variable: only before a name
    TypeModifier, ///< also a common name of a type: only before a type and a name
    CallModifier, ///< `layout(...)`

};

struct Word {
    std::string_view text;
    WordRole role = WordRole::Keyword;
    Modifiers modifiers;
};

/// Null for a plain name.
const Word* findWord(Name name);

/// Whether it is written in capitals, as macros are.
bool isMacroLike(std::string_view name);

/// `unsigned` and other words that C puts before a type, and Slang does not.
bool isWordOfC(std::string_view name);

/// The modifier that `name` misspells, if any.
std::string nearestModifier(std::string_view name);

/// Whether it spells a scalar, vector or matrix type of the language, as `float3x3`.
bool isBuiltinTypeName(std::string_view name);

} // namespace slanglens::syntax
