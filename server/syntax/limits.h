#pragma once

// docs/limits.md states these.

#include <cstdint>

namespace slanglens::syntax::limit {

inline constexpr uint32_t fileMebibytes = 64;
/// Brackets and blocks inside each other.
inline constexpr uint32_t nesting = 250;
/// Levels of the syntax tree, as in a chain of operators or of `else if`. Later layers recurse this deep.
inline constexpr uint32_t treeDepth = 2000;
/// In one expression, outside its brackets.
inline constexpr uint32_t operators = 4 * treeDepth;
/// Tokens handled for one use of a macro, and for all uses in a file.
inline constexpr uint32_t macroTokens = 1'000'000;
inline constexpr uint32_t allMacroTokens = 10'000'000;
inline constexpr uint32_t includeDepth = 200;
inline constexpr uint32_t includes = 20'000;
/// Preprocessing stops after this many errors.
inline constexpr uint32_t errors = 200;

} // namespace slanglens::syntax::limit
