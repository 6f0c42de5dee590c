#pragma once

// Changes to the slanglens.toml of a file. If it has none, one is made in its workspace folder, or else beside it.
// Each throws a Refusal, and changes nothing, if the file cannot be written or would not be valid.

#include "ide/session.h"

namespace slanglens::ide {

void addMacro(Session& session, const std::string& path, const syntax::MacroDefinition& macro);
void addSearchPath(Session& session, const std::string& path, const std::string& folder);

} // namespace slanglens::ide
