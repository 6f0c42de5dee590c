#pragma once

#include "ide/session.h"

namespace slanglens::ide {

/// The name at the offset. Throws a Refusal if it is not one that can be renamed.
SourceRange prepareRename(const View& view, uint32_t offset);

/// The edits are tried first. Throws a Refusal if they would add an error, or change what any name means.
std::vector<TextEdit> rename(Session& session, const std::string& path, uint32_t offset, const std::string& newName);

} // namespace slanglens::ide
