#pragma once

#include "ide/symbols.h"

namespace slanglens::ide {

/// A name, to be coloured by what it means.
struct Highlight {
    SourceRange range;
    Kind kind = Kind::Variable;
    bool isDeclaration = false;
    bool isReadOnly = false;
    bool isLibrary = false;
};

/// In order, and without overlaps.
std::vector<Highlight> highlight(const View& view, uint32_t begin, uint32_t end);

} // namespace slanglens::ide
