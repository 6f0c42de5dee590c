#pragma once

// The standard library of stdlib/, embedded in the executable and indexed at build time. A declaration is parsed when
// its name is first asked for, and then lives as long as the process. Safe to call from any thread.

#include "syntax/tree.h"

namespace slanglens::library {

/// The top-level declarations with this name.
syntax::List<syntax::Decl> declarationsNamed(Name name);

/// The extensions whose target is spelled with this leading name: "float", "vector", "TensorView". "Array", "Ptr" and
/// "Tuple" stand for those built-in types, and the empty name for targets that are a generic parameter.
syntax::List<syntax::Decl> extensionsOf(Name target);

/// Every top-level name, sorted.
std::span<const std::string_view> allNames();

/// Every name for which extensionsOf() gives something, sorted.
std::span<const std::string_view> allExtensionTargets();

/// Whether the file is one of the library's. Its path is then "<library>/NAME.slang", and its text has the macros
/// expanded, with a `///` line above every public declaration.
bool isLibraryFile(const SourceFile& file);

} // namespace slanglens::library
