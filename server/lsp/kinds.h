#pragma once

#include "ide/symbols.h"

namespace slanglens::lsp {

inline constexpr std::string_view tokenTypes[] = {"namespace",     "type",      "struct",   "interface", "enum",
                                                  "typeParameter", "parameter", "variable", "property",  "enumMember",
                                                  "function",      "method",    "macro"};
/// In the order of their bits.
inline constexpr std::string_view tokenModifiers[] = {"declaration", "readonly", "defaultLibrary"};

/// The protocol has three numberings of the kinds of things.
struct KindNumbers {
    int symbol;
    int completion;
    /// An index into tokenTypes.
    int token;
};

constexpr KindNumbers numbersOf(ide::Kind kind) {
    using enum ide::Kind;
    switch (kind) {
    case Namespace: return {3, 9, 0};
    case Struct: return {23, 22, 2};
    case Interface: return {11, 8, 3};
    case Enum: return {10, 13, 4};
    case EnumCase: return {22, 20, 9};
    case Extension:
    case TypeAlias: return {5, 7, 1};
    case TypeParameter: return {26, 25, 5};
    case Function: return {12, 3, 10};
    case Method: return {6, 2, 11};
    case Constructor: return {9, 4, 11};
    case Property: return {7, 10, 8};
    case Field: return {8, 5, 8};
    case Variable: return {13, 6, 7};
    case Parameter: return {13, 6, 6};
    case Constant: return {14, 21, 7};
    case Macro: return {14, 21, 12};
    case Keyword: return {20, 14, 1};
    case File: return {1, 17, 0};
    case Folder: return {4, 19, 0};
    }
    return {};
}

} // namespace slanglens::lsp
