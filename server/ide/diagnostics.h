#pragma once

#include "ide/session.h"

namespace slanglens::ide {

/// The checker's findings and `others`, as an editor shows them for one file. Each is in that file: an error elsewhere
/// is shown on the directive that leads to it.
Diagnostics diagnostics(Session& session, const std::string& path, Diagnostics others = {});

} // namespace slanglens::ide
