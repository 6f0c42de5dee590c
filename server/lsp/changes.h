#pragma once

#include "lsp/codec.h"

namespace slanglens::lsp {

/// Reads the `contentChanges` of a didChange, each of which is in terms of the text that those before it leave.
/// `apply` gets edits of one text, in order and apart, and returns the text after them. Changes that run through the
/// file in one direction, as those of formatting or of many cursors do, come in one call.
void readChanges(const Codec& codec, SourcePointer file, const Json& changes,
                 const std::function<SourcePointer(const std::vector<TextEdit>&)>& apply);

} // namespace slanglens::lsp
