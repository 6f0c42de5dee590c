#pragma once

#include "syntax/unit.h"

namespace slanglens::syntax {

SourcePointer source(std::string text, std::string path = "test.slang");

/// Trees as S-expressions. With `withPlaces`, each node also shows where it lies.
std::string dump(List<Decl> declarations, bool withPlaces = false);

/// A line for each: "line:column code: message".
std::string dump(const Diagnostics& diagnostics);

std::string treeOf(std::string text);
std::string diagnosticsOf(std::string text);

} // namespace slanglens::syntax
